//! OpenAI's Responses.

use super::{Call, StreamState, into_map, list, logprobs, take, text, tool_call, usage};
use crate::model::{Media, Message, Output, Reply, Stop, ToolCall, ToolResult};
use llm_core::__private::{Object, object};
use serde_json::{Value, json};

pub fn body(call: &Call<'_>) -> Object {
    let request = call.request;
    // JSON mode looks for the word in the input, and not in the instructions.
    let reminder =
        (request.output == Output::Json).then(|| json!({"role": "system", "content": "Reply in JSON."}));
    let system = call.marked_system("input_text").filter(|_| call.quirks.needs_developer_message);
    let system = system.map(|content| json!({"role": "developer", "content": content}));
    let input =
        Value::from_iter(system.into_iter().chain(reminder).chain(call.marked_items("input_text", items)));
    // Without `store: false`, OpenAI keeps the exchange for 30 days.
    let mut body = object! {"model": call.model, "store": false, "input": input};
    body.set_some("instructions", call.system().filter(|_| !call.quirks.needs_developer_message));
    call.cache_options(&mut body);
    match &request.output {
        Output::Text => {}
        Output::Json => body.set("text", json!({"format": {"type": "json_object"}})),
        Output::Schema { name, schema, strict } => {
            let (schema, strict) = call.fitted(schema, *strict);
            let format =
                object! {"type": "json_schema", "name": name.as_str(), "schema": schema, "strict": strict};
            body.set("text", object! {"format": format});
        }
    }
    let tools = call.tools(|tool| {
        let (parameters, strict) = call.fitted(&tool.parameters, tool.strict);
        object! {
            "type": "function",
            "name": tool.name.as_str(),
            "description": tool.description.as_str(),
            "parameters": parameters,
            "strict": strict,
        }
    });
    body.set_some("tools", tools);
    let named = |name: &str| json!({"type": "function", "name": name});
    body.set_some("tool_choice", call.tool_choice(["none", "required"], |mode| mode.into(), named));
    call.sampling(&mut body, ["max_output_tokens", "top_p"]);
    body.set_some("reasoning", call.reasoning.map(|reasoning| json!({"effort": reasoning.effort()})));
    body.set_some("include", call.logprobs.then(|| json!(["message.output_text.logprobs"])));
    body.set_some("stream", call.stream.then_some(true));
    body
}

fn items(message: &Message) -> Vec<Value> {
    match message {
        Message::User { text, media } if media.is_empty() => vec![json!({"role": "user", "content": text})],
        Message::User { text, media } => {
            let text = (!text.is_empty()).then(|| json!({"type": "input_text", "text": text}));
            vec![json!({"role": "user", "content": Value::from_iter(media.iter().map(part).chain(text))})]
        }
        Message::Assistant { echo: Some(echo), .. } => list(echo).to_vec(),
        Message::Assistant { text, tool_calls, .. } => {
            let call = |ToolCall { id, name, arguments }: &ToolCall| {
                json!({
                    "type": "function_call",
                    "call_id": id,
                    "name": name,
                    "arguments": arguments,
                })
            };
            // llama.cpp needs the type here.
            let turn = || json!({"type": "message", "role": "assistant", "content": text});
            let text = (!text.is_empty()).then(turn);
            text.into_iter().chain(tool_calls.iter().map(call)).collect()
        }
        Message::ToolResults(results) => {
            let output = |ToolResult { id, content, .. }: &ToolResult| json!({"type": "function_call_output", "call_id": id, "output": content});
            results.iter().map(output).collect()
        }
    }
}

fn part(media: &Media) -> Value {
    match media.is_pdf() {
        true => json!({"type": "input_file", "filename": "document.pdf", "file_data": media.data_url()}),
        false => json!({"type": "input_image", "image_url": media.data_url(), "detail": "auto"}),
    }
}

pub fn merge(streamed: &mut StreamState<'_>, mut event: Value) {
    let index = event["output_index"].as_u64().unwrap_or(0);
    let of_item = |key| streamed.parts.get(&index).and_then(|item| item.get(key)).map_or("", text).to_owned();
    match text(&event["type"]) {
        "response.output_item.added" | "response.output_item.done" => {
            streamed.parts.insert(index, into_map(take(&mut event, "/item")));
        }
        "response.output_text.delta" if of_item("phase") != "commentary" => {
            streamed.show(None, text(&event["delta"]))
        }
        "response.function_call_arguments.delta" => {
            streamed.show(Some(&of_item("name")), text(&event["delta"]))
        }
        "response.completed" | "response.incomplete" | "response.failed" => {
            streamed.body = into_map(take(&mut event, "/response"));
            // Some servers leave out of the last event what they have already sent.
            if streamed.body.get("output").is_none_or(|output| list(output).is_empty()) {
                let items = std::mem::take(&mut streamed.parts).into_values();
                streamed.body.insert("output".into(), items.collect());
            }
            streamed.finished = true;
            streamed.closed = true;
        }
        _ => {}
    }
}

pub fn read(mut body: Value) -> Option<Reply> {
    let output = body.get_mut("output")?.take();
    let answers =
        list(&output).iter().filter(|item| item["type"] == "message" && item["phase"] != "commentary");
    let parts = answers.flat_map(|message| list(&message["content"]));
    let refusal = parts.clone().find(|part| part["type"] == "refusal");
    let stop = match (text(&body["status"]), text(&body["incomplete_details"]["reason"])) {
        _ if let Some(refusal) = refusal => Stop::Refusal(text(&refusal["refusal"]).into()),
        (_, "content_filter") => Stop::Refusal("a content filter stopped the reply".into()),
        (_, "max_output_tokens") => Stop::Length,
        ("completed" | "", _) => Stop::End,
        (status, reason) => Stop::Failed(format!("{status} {reason}").trim_end().into()),
    };
    let calls = list(&output).iter().filter(|item| item["type"] == "function_call");
    let tool_calls = calls.map(|call| tool_call(&call["call_id"], call, "arguments")).collect();
    let parts = parts.filter(|part| part["type"] == "output_text");
    let text: String = parts.clone().map(|part| text(&part["text"])).collect();
    let tokens = logprobs::align(&text, parts.flat_map(|part| list(&part["logprobs"])));
    let cached = "input_tokens_details.cached_tokens";
    let written = "input_tokens_details.cache_write_tokens";
    let reasoning = "output_tokens_details.reasoning_tokens";
    let usage = usage(&body["usage"], ["input_tokens", "output_tokens", cached, written, reasoning]);
    Some(Reply { text, tool_calls, stop, usage, echo: Some(output), tokens, ..Reply::default() })
}
