//! Gemini's `generateContent`.

use super::{Call, StreamState, append_delta, arguments, list, logprobs, take, text, tool_call, usage};
use crate::model::{Media, Message, Output, Reply, Stop, ToolCall, ToolResult};
use llm_core::__private::{Json, Object, object};
use serde_json::{Value, json};

const BLOCKED: &str = "SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII ESCALATION \
    PUP_LIMITED_DISABLED MODEL_ARMOR IMAGE_";
/// `skip_thought_signature_validator` in Base64: it stands for the signature of a call that another model made.
const FOREIGN_SIGNATURE: &str = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=";

pub fn body(call: &Call<'_>) -> Object {
    let request = call.request;
    let mut body = object! {"contents": Value::from_iter(request.messages.iter().map(content))};
    body.set_some("systemInstruction", call.system().map(|system| json!({"parts": [{"text": system}]})));
    let mut config = Object::default();
    config.set_some("responseMimeType", (request.output != Output::Text).then_some("application/json"));
    if let Output::Schema { schema: output, .. } = &request.output {
        config.set("responseJsonSchema", call.fitted(output, false).0);
    }
    call.sampling(&mut config, ["maxOutputTokens", "topP"]);
    let level = call.reasoning.map(|reasoning| reasoning.effort().replace("none", "minimal").to_uppercase());
    config.set_some("thinkingConfig", level.map(|level| json!({"thinkingLevel": level})));
    config.set_some("responseLogprobs", call.logprobs.then_some(true));
    body.set("generationConfig", config);
    let tools = call.tools(|tool| {
        object! {
            "name": tool.name.as_str(),
            "description": tool.description.as_str(),
            "parametersJsonSchema": call.fitted(&tool.parameters, false).0,
        }
    });
    body.set_some("tools", tools.map(|tools| Json::from_iter([object! {"functionDeclarations": tools}])));
    let choice = call.tool_choice(["NONE", "ANY"], |mode| mode.into(), |_| "ANY".into());
    body.set_some("toolConfig", choice.map(|mode| json!({"functionCallingConfig": {"mode": mode}})));
    body
}

fn content(message: &Message) -> Value {
    let text_part = |text: &str| (!text.is_empty()).then(|| json!({"text": text}));
    let (role, parts) = match message {
        Message::User { text, media } => {
            let part = |media: &Media| {
                json!({
                    "inlineData": {"mimeType": media.media_type(), "data": media.base64()},
                })
            };
            ("user", media.iter().map(part).chain(text_part(text)).collect())
        }
        Message::Assistant { echo: Some(echo), .. } => ("model", echo.clone()),
        Message::Assistant { text, tool_calls, .. } => {
            let call = |call: &ToolCall| {
                json!({
                    "functionCall": with_id(&call.id, json!({"name": call.name, "args": arguments(call)})),
                    "thoughtSignature": FOREIGN_SIGNATURE,
                })
            };
            ("model", text_part(text).into_iter().chain(tool_calls.iter().map(call)).collect())
        }
        Message::ToolResults(results) => ("user", results.iter().map(result).collect()),
    };
    json!({"role": role, "parts": parts})
}

fn result(result: &ToolResult) -> Value {
    let response = json!({if result.is_error { "error" } else { "output" }: result.content});
    json!({"functionResponse": with_id(&result.id, json!({"name": result.name, "response": response}))})
}

fn with_id(id: &str, mut object: Value) -> Value {
    if let Some(object) = object.as_object_mut().filter(|_| !id.is_empty()) {
        object.insert("id".into(), id.into());
    }
    object
}

pub fn merge(streamed: &mut StreamState<'_>, mut event: Value) {
    let mut candidate = take(&mut event, "/candidates/0");
    for part in list(&candidate["content"]["parts"]).iter().filter(|part| part["thought"] != true) {
        let call = part.get("functionCall").map(|call| tool_call(&call["id"], call, "args"));
        call.iter().for_each(|call| streamed.show(Some(&call.name), &call.arguments));
        streamed.show(None, text(&part["text"]));
    }
    streamed.keep_latest(&mut event, ["modelVersion", "responseId"]);
    append_delta(&mut streamed.body, "logprobsResult", take(&mut candidate, "/logprobsResult"));
    let finish_reason = take(&mut candidate, "/finishReason");
    streamed.finished |= !finish_reason.is_null() || !event["promptFeedback"]["blockReason"].is_null();
    append_delta(&mut streamed.body, "content", json!({"parts": take(&mut candidate, "/content/parts")}));
    streamed.body.extend((!finish_reason.is_null()).then(|| ("finishReason".into(), finish_reason)));
    for key in ["usageMetadata", "promptFeedback"] {
        append_delta(&mut streamed.body, key, event.get_mut(key).map(Value::take).unwrap_or_default());
    }
}

pub fn read(body: Value) -> Option<Reply> {
    // A merged stream has its one candidate at the top.
    let candidate = body["candidates"].get(0).unwrap_or(&body);
    let is_blocked = |reason: &str| BLOCKED.split(' ').any(|blocked| reason.starts_with(blocked));
    let stop = match (text(&body["promptFeedback"]["blockReason"]), text(&candidate["finishReason"])) {
        ("", "") => return None,
        ("", "STOP") => Stop::End,
        ("", "MAX_TOKENS" | "CONTINUATION") => Stop::Length,
        ("", reason) if !is_blocked(reason) => Stop::Failed(reason.into()),
        ("", reason) | (reason, _) => Stop::Refusal(format!("blocked: {reason}")),
    };
    let parts = &candidate["content"]["parts"];
    let calls = list(parts).iter().filter_map(|part| part.get("functionCall"));
    let tool_calls = calls.map(|call| tool_call(&call["id"], call, "args")).collect();
    let answers = list(parts).iter().filter(|part| part["thought"] != true);
    let text: String = answers.map(|part| text(&part["text"])).collect();
    let tokens = logprobs::align(&text, list(&candidate["logprobsResult"]["chosenCandidates"]));
    let input = "promptTokenCount+toolUsePromptTokenCount";
    let cached = "cachedContentTokenCount";
    let output = "candidatesTokenCount+thoughtsTokenCount";
    let reasoning = "thoughtsTokenCount";
    let usage = usage(&body["usageMetadata"], [input, output, cached, "", reasoning]);
    Some(Reply { text, tool_calls, stop, usage, echo: Some(parts.clone()), tokens, ..Reply::default() })
}
