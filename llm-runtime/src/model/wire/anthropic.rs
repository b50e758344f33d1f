//! Anthropic's Messages.

use super::{
    Call, StreamState, append_delta, arguments, into_map, list, raw_arguments, take, text, tool_call, usage,
};
use crate::model::{Media, Message, Output, Reasoning, Reply, Stop, ToolCall};
use llm_core::__private::{Object, object};
use serde_json::{Map, Value, json};

pub fn body(call: &Call<'_>) -> Object {
    let request = call.request;
    let messages = call.marked_items("text", |turn| vec![message(turn)]);
    let mut body = object! {"model": call.model, "messages": messages};
    let mut config = Object::default();
    body.set_some("system", call.marked_system("text"));
    // There is no JSON mode, so the prompt has to do.
    if let Output::Schema { schema, .. } = &request.output {
        config.set("format", object! {"type": "json_schema", "schema": call.fitted(schema, false).0});
    }
    match call.reasoning {
        None => {}
        Some(Reasoning::Off) => body.set("thinking", json!({"type": "disabled"})),
        Some(reasoning) if call.thinks_on_budget => {
            let budget = thinking_budget(reasoning, call.max_tokens);
            body.set("thinking", json!({"type": "enabled", "budget_tokens": budget}));
        }
        Some(reasoning) => {
            body.set("thinking", json!({"type": "adaptive"}));
            config.set("effort", reasoning.effort());
        }
    }
    body.set_some("output_config", (!config.0.is_empty()).then_some(config));
    // Tools are not strict, since strict ones share the output schema's small allowance of optional fields.
    let tools = call.tools(|tool| {
        object! {
            "name": tool.name.as_str(),
            "description": tool.description.as_str(),
            "input_schema": call.fitted(&tool.parameters, false).0,
        }
    });
    body.set_some("tools", tools);
    let named = |name: &str| json!({"type": "tool", "name": name});
    body.set_some("tool_choice", call.tool_choice(["none", "any"], |mode| json!({"type": mode}), named));
    call.sampling(&mut body, ["max_tokens", "top_p"]);
    body.set_some("stream", call.stream.then_some(true));
    body
}

/// Half of the limit stays for the answer. The service takes no budget below 1,024.
fn thinking_budget(reasoning: Reasoning, max_tokens: Option<u32>) -> u32 {
    let wanted = match reasoning {
        Reasoning::Off | Reasoning::Low => 1_024,
        Reasoning::Medium => 8_192,
        Reasoning::High => 16_384,
    };
    wanted.min(max_tokens.unwrap_or(u32::MAX) / 2).max(1_024)
}

fn message(message: &Message) -> Value {
    // An empty text block is refused.
    let text_block = |text: &str| (!text.trim().is_empty()).then(|| json!({"type": "text", "text": text}));
    let (role, content) = match message {
        Message::User { text, media } => ("user", media.iter().map(part).chain(text_block(text)).collect()),
        Message::Assistant { echo: Some(echo), .. } => ("assistant", echo.clone()),
        Message::Assistant { text, tool_calls, .. } => {
            let call = |call: &ToolCall| {
                json!({
                    "type": "tool_use",
                    "id": call.id,
                    "name": call.name,
                    "input": arguments(call),
                })
            };
            ("assistant", text_block(text).into_iter().chain(tool_calls.iter().map(call)).collect())
        }
        Message::ToolResults(results) => {
            let results = results.iter().map(|result| {
                json!({
                    "type": "tool_result",
                    "tool_use_id": result.id,
                    "content": result.content,
                    "is_error": result.is_error,
                })
            });
            ("user", results.collect())
        }
    };
    json!({"role": role, "content": content})
}

fn part(media: &Media) -> Value {
    let source = json!({"type": "base64", "media_type": media.media_type(), "data": media.base64()});
    json!({"type": if media.is_pdf() { "document" } else { "image" }, "source": source})
}

pub fn merge(streamed: &mut StreamState<'_>, mut event: Value) {
    let index = event["index"].as_u64().unwrap_or(0);
    match text(&event["type"]) {
        "message_start" => streamed.body = into_map(take(&mut event, "/message")),
        "content_block_start" => {
            streamed.parts.insert(index, into_map(take(&mut event, "/content_block")));
        }
        "content_block_delta" => {
            let block = streamed.parts.entry(index).or_default();
            let delta = &event["delta"];
            for key in ["text", "thinking", "signature", "partial_json"] {
                append_delta(block, key, delta[key].clone());
            }
            let tool = block.get("name").map(|name| text(name).to_owned());
            streamed.show(tool.as_deref(), text(delta.get("partial_json").unwrap_or(&delta["text"])));
        }
        "message_delta" => {
            streamed.body.extend(into_map(take(&mut event, "/delta")));
            // The counts are cumulative, and appending replaces a number.
            append_delta(&mut streamed.body, "usage", take(&mut event, "/usage"));
        }
        "message_stop" => {
            let blocks = std::mem::take(&mut streamed.parts).into_values().map(finish_block);
            streamed.body.insert("content".into(), blocks.collect());
            streamed.finished = true;
            streamed.closed = true;
        }
        _ => {}
    }
}

fn finish_block(mut block: Map<String, Value>) -> Value {
    if let Some(Value::String(json)) = block.remove("partial_json").filter(|json| json != "") {
        block.insert("input".into(), serde_json::from_str::<Map<_, _>>(&json).unwrap_or_default().into());
        block.insert(raw_arguments::KEY.into(), json.into());
    }
    block.into()
}

pub fn read(mut body: Value) -> Option<Reply> {
    let content = body.get_mut("content")?.take();
    let stop = match text(&body["stop_reason"]) {
        "max_tokens" | "model_context_window_exceeded" => Stop::Length,
        "refusal" => {
            Stop::Refusal(body["stop_details"]["explanation"].as_str().unwrap_or("the model declined").into())
        }
        "end_turn" | "tool_use" | "stop_sequence" | "" => Stop::End,
        reason => Stop::Failed(reason.into()),
    };
    let blocks = |kind| list(&content).iter().filter(move |block| block["type"] == kind);
    let tool_calls = blocks("tool_use").map(|call| tool_call(&call["id"], call, "input")).collect();
    let input = "input_tokens+cache_creation_input_tokens+cache_read_input_tokens";
    let reasoning = "output_tokens_details.thinking_tokens";
    let counts =
        [input, "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", reasoning];
    let text = blocks("text").map(|block| text(&block["text"])).collect();
    let usage = usage(&body["usage"], counts);
    Some(Reply { text, tool_calls, stop, usage, echo: Some(content), ..Reply::default() })
}
