//! OpenAI's Chat Completions.

use super::{Call, StreamState, append_delta, into_map, list, logprobs, name, take, text, tool_call, usage};
use crate::model::{Media, Message, Output, Reply, Stop, ToolCall, ToolResult, ToolSpec};
use llm_core::__private::{Object, object};
use serde_json::{Map, Value, json};

/// What servers want back with a turn that called tools.
const ECHOED: &str = "role content tool_calls reasoning reasoning_content reasoning_details extra_content";

pub fn body(call: &Call<'_>) -> Object {
    let request = call.request;
    let system = call.marked_system("text").map(|content| json!({"role": "system", "content": content}));
    let mut messages = Vec::from_iter(system.into_iter().chain(call.marked_items("text", message)));
    for message in messages.iter_mut().filter(|_| call.quirks.needs_reasoning_content) {
        if let Value::Object(turn) = message
            && turn.get("role").is_some_and(|role| role == "assistant")
        {
            turn.entry("reasoning_content").or_insert("".into());
        }
    }
    let mut body = object! {"model": call.model, "messages": messages};
    call.cache_options(&mut body);
    match &request.output {
        Output::Text => {}
        Output::Json => body.set("response_format", object! {"type": "json_object"}),
        Output::Schema { name, schema, strict } => {
            let (schema, strict) = call.fitted(schema, *strict);
            let strict = strict || call.quirks.always_strict;
            let format = object! {"name": name.as_str(), "schema": schema, "strict": strict};
            body.set("response_format", object! {"type": "json_schema", "json_schema": format});
        }
    }
    body.set_some("tools", call.tools(|spec| tool(call, spec)));
    let named = |name: &str| json!({"type": "function", "function": {"name": name}});
    body.set_some("tool_choice", call.tool_choice(["none", "required"], |mode| mode.into(), named));
    call.sampling(&mut body, [call.quirks.max_tokens_key, "top_p"]);
    body.set_some("presence_penalty", call.quirks.penalises_repeats.then_some(0));
    let reasoning = into_map(call.reasoning.map(call.quirks.reasoning).unwrap_or_default());
    reasoning.into_iter().for_each(|(key, value)| body.set(key, value));
    if call.logprobs {
        body.set("logprobs", true);
        // Left out, llama.cpp works out 20 alternatives for each token, and for 0 it gives no probabilities at all.
        body.set("top_logprobs", 1);
    }
    if call.stream {
        body.set("stream", true);
        body.set("stream_options", object! {"include_usage": true});
    }
    body
}

pub fn tool(call: &Call<'_>, tool: &ToolSpec) -> Object {
    let (parameters, strict) = call.fitted(&tool.parameters, tool.strict);
    let mut function = object! {
        "name": tool.name.as_str(),
        "description": tool.description.as_str(),
        "parameters": parameters,
    };
    function.set_some("strict", strict.then_some(true));
    object! {"type": "function", "function": function}
}

fn message(message: &Message) -> Vec<Value> {
    let message = match message {
        Message::User { text, media } if media.is_empty() => json!({"role": "user", "content": text}),
        Message::User { text, media } => {
            let text = (!text.is_empty()).then(|| json!({"type": "text", "text": text}));
            json!({"role": "user", "content": Value::from_iter(media.iter().map(part).chain(text))})
        }
        Message::Assistant { echo: Some(echo), .. } => echo.clone(),
        Message::Assistant { text, tool_calls, .. } => {
            let call = |ToolCall { id, name, arguments }: &ToolCall| {
                json!({
                    "id": id,
                    "type": "function",
                    "function": {"name": name, "arguments": arguments},
                })
            };
            let mut message = json!({"role": "assistant", "content": text});
            if !tool_calls.is_empty() {
                message["tool_calls"] = tool_calls.iter().map(call).collect();
            }
            message
        }
        Message::ToolResults(results) => {
            let result = |ToolResult { id, content, .. }: &ToolResult| json!({"role": "tool", "tool_call_id": id, "content": content});
            return results.iter().map(result).collect();
        }
    };
    vec![message]
}

fn part(media: &Media) -> Value {
    match media.is_pdf() {
        true => json!({"type": "file", "file": {"filename": "document.pdf", "file_data": media.data_url()}}),
        false => json!({"type": "image_url", "image_url": {"url": media.data_url()}}),
    }
}

pub fn merge(streamed: &mut StreamState<'_>, mut event: Value) {
    streamed.keep_latest(&mut event, ["usage", "system_fingerprint", "model", "id"]);
    append_delta(&mut streamed.body, "logprobs", take(&mut event, "/choices/0/logprobs"));
    let mut delta = into_map(take(&mut event, "/choices/0/delta"));
    delta.remove("role");
    for (position, piece) in list(&delta.remove("tool_calls").unwrap_or_default()).iter().enumerate() {
        let index = piece["index"].as_u64().unwrap_or(position as u64);
        let next = streamed.parts.len() as u64;
        let slot = streamed.slots.entry(index).or_insert(next);
        // Gemini gives every call the same index, so a new id with a name starts a new call.
        let known = streamed.parts.get(slot).and_then(|call| call.get("id"));
        if name(&piece["id"]).and(name(&piece["function"]["name"])).is_some() && known != Some(&piece["id"]) {
            *slot = next;
        }
        let call = streamed.parts.entry(*slot).or_default();
        merge_call(call, piece);
        let name = call.get("function").map(|function| text(&function["name"]).to_owned());
        streamed.show(Some(&name.unwrap_or_default()), text(&piece["function"]["arguments"]));
    }
    streamed.show(None, delta.get("content").map_or("", text));
    let finish_reason = take(&mut event, "/choices/0/finish_reason");
    append_delta(&mut streamed.body, "message", delta.into());
    if !text(&finish_reason).is_empty() {
        streamed.finished = true;
        streamed.body.insert("finish_reason".into(), finish_reason);
        let calls: Vec<Value> = std::mem::take(&mut streamed.parts).into_values().map(Value::from).collect();
        append_delta(&mut streamed.body, "message", json!({"tool_calls": calls}));
    }
}

/// Only the arguments come in pieces. Some servers repeat the id and the name, or blank them.
fn merge_call(call: &mut Map<String, Value>, piece: &Value) {
    if call.is_empty() {
        call.extend(into_map(piece.clone()).into_iter().filter(|(key, _)| key != "index"));
        call.insert("type".into(), "function".into());
    } else {
        append_delta(call, "function", json!({"arguments": piece["function"]["arguments"]}));
    }
}

/// OpenRouter streams a block of reasoning in pieces with one index, and wants it back whole.
fn join_detail(piece: &mut Value, whole: &mut Value) -> bool {
    let is_same = piece["index"].is_u64() && ["index", "type"].iter().all(|key| piece[key] == whole[key]);
    if !is_same || !piece["data"].is_null() {
        return false;
    }
    let Value::Object(whole) = whole else { return false };
    for (key, value) in into_map(piece.take()) {
        if key == "text" || key == "summary" || whole.get(&key).is_none_or(|old| text(old).is_empty()) {
            append_delta(whole, &key, value);
        }
    }
    true
}

pub fn read(mut body: Value) -> Option<Reply> {
    let cached = "prompt_tokens_details.cached_tokens";
    let written = "prompt_tokens_details.cache_write_tokens";
    let reasoning = "completion_tokens_details.reasoning_tokens";
    let usage = usage(&body["usage"], ["prompt_tokens", "completion_tokens", cached, written, reasoning]);
    // A merged stream has its one choice at the top.
    let choice = if body.get("choices").is_some() { body.get_mut("choices")?.get_mut(0)? } else { &mut body };
    let mut message = choice.get_mut("message")?.take();
    if let Some(Value::Array(details)) = message.get_mut("reasoning_details") {
        details.dedup_by(join_detail);
    }
    let stop = match (text(&choice["finish_reason"]).to_lowercase().as_str(), text(&message["refusal"])) {
        ("" | "stop" | "tool_calls" | "function_call", "") => Stop::End,
        ("eos" | "eos_token" | "end_turn" | "stop_sequence" | "tool_use", "") => Stop::End,
        ("content_filter" | "sensitive", "") => Stop::Refusal("a content filter stopped the reply".into()),
        ("length" | "max_tokens" | "model_length" | "model_context_window_exceeded", "") => Stop::Length,
        (reason, "") => Stop::Failed(reason.into()),
        (_, refusal) => Stop::Refusal(refusal.into()),
    };
    let text: String = match &message["content"] {
        Value::Array(parts) => {
            parts.iter().filter(|part| part["type"] == "text").map(|part| text(&part["text"])).collect()
        }
        content => text(content).into(),
    };
    let call = |call: &Value| tool_call(&call["id"], &call["function"], "arguments");
    let tool_calls: Vec<_> = list(&message["tool_calls"]).iter().map(call).collect();
    let echoed = into_map(message).into_iter().filter(|(key, _)| ECHOED.split(' ').any(|known| known == key));
    let echo =
        (!tool_calls.is_empty()).then(|| echoed.chain([("role".into(), "assistant".into())]).collect());
    let tokens = logprobs::align(&text, list(&choice["logprobs"]["content"]));
    Some(Reply { text, tool_calls, stop, usage, echo, tokens, ..Reply::default() })
}
