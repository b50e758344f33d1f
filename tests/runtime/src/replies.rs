//! Each protocol's replies, whole and streamed. All use 10 tokens of input and 5 of output.
//! Where the protocol says so, 7 of the input were cached and 3 of the output were reasoning.

use crate::{Act, SIGNATURE};
use llm_runtime::model::Protocol::{self, Chat, Gemini, Messages, Ollama, Responses};
use serde_json::{Value, json};

struct Call {
    id: String,
    name: &'static str,
    text: &'static str,
    object: Value,
}

/// The text, the calls, and which of `[end, cut, refusal]` applies.
fn parts(act: &Act) -> (&'static str, Vec<Call>, usize) {
    let call = |(index, &(name, text))| Call {
        id: format!("id{index}"),
        name,
        text,
        object: serde_json::from_str(text).unwrap(),
    };
    match *act {
        Act::Say(text) | Act::Reset(text) | Act::Stall(text) | Act::Stop(text) | Act::ErrorInside(text) => {
            (text, Vec::new(), 0)
        }
        Act::Cut(text) => (text, Vec::new(), 1),
        Act::Call(calls) => ("", calls.iter().enumerate().map(call).collect(), 0),
        Act::Refuse | Act::Fail(..) => ("", Vec::new(), 2),
    }
}

pub fn error(protocol: Protocol, message: &str) -> Value {
    match protocol {
        Chat | Responses => json!({"error": {"message": message, "type": "server_error", "code": null}}),
        Messages => json!({"type": "error", "error": {"type": "overloaded_error", "message": message}}),
        Gemini => json!({"error": {"code": 503, "message": message, "status": "UNAVAILABLE"}}),
        Ollama => json!({"error": message}),
    }
}

/// A token for each byte, spelled as the protocol's servers spell a part of a character.
fn entries(protocol: Protocol, text: &str) -> Value {
    let entry = |byte: u8| {
        let token = String::from_utf8_lossy(&[byte]).into_owned();
        let logprob = -f64::from(byte) / 256.0;
        match protocol {
            Gemini => json!({"token": token, "logProbability": logprob}),
            Ollama => json!({"token": token, "logprob": logprob, "bytes": token.as_bytes()}),
            _ => json!({"token": token, "logprob": logprob, "bytes": [byte]}),
        }
    };
    text.bytes().map(entry).collect()
}

pub fn whole(protocol: Protocol, act: &Act, logprobs: bool) -> Value {
    let (text, calls, ending) = parts(act);
    let entries = logprobs.then(|| entries(protocol, text));
    let mut whole = match protocol {
        Chat => {
            let calls = calls.iter().map(|call| json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.text}}));
            let message = json!({"role": "assistant", "content": text, "reasoning_content": SIGNATURE, "refusal": (ending == 2).then_some("no"), "tool_calls": Value::from_iter(calls)});
            let usage = json!({"prompt_tokens": 10, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 7}, "completion_tokens_details": {"reasoning_tokens": 3}});
            json!({"choices": [{"message": message, "finish_reason": (["stop", "length", "stop"][ending]), "logprobs": {"content": entries}}], "usage": usage})
        }
        Responses => {
            let message = |phase, part| json!({"type": "message", "role": "assistant", "phase": phase, "content": [part]});
            let answer = if ending == 2 {
                json!({"type": "refusal", "refusal": "no"})
            } else {
                json!({"type": "output_text", "text": text, "logprobs": entries})
            };
            let aside = message(
                "commentary",
                json!({"type": "output_text", "text": r#"{"name": "draft", "age": 1}"#}),
            );
            let calls = calls.iter().map(|call| json!({"type": "function_call", "id": "fc", "call_id": call.id, "name": call.name, "arguments": call.text}));
            json!({
                "status": (["completed", "incomplete", "completed"][ending]), "error": null,
                "incomplete_details": (ending == 1).then(|| json!({"reason": "max_output_tokens"})),
                "output": Value::from_iter([json!({"type": "reasoning", "encrypted_content": SIGNATURE}), aside, message("final_answer", answer)].into_iter().chain(calls)),
                "usage": {"input_tokens": 10, "output_tokens": 5, "input_tokens_details": {"cached_tokens": 7}, "output_tokens_details": {"reasoning_tokens": 3}},
            })
        }
        Messages => {
            let reason =
                if calls.is_empty() { ["end_turn", "max_tokens", "refusal"][ending] } else { "tool_use" };
            let calls = calls.iter().map(
                |call| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.object}),
            );
            let text = (!text.is_empty()).then(|| json!({"type": "text", "text": text}));
            let content = Value::from_iter(
                [json!({"type": "thinking", "thinking": "", "signature": SIGNATURE})]
                    .into_iter()
                    .chain(text)
                    .chain(calls),
            );
            json!({"type": "message", "content": content, "stop_reason": reason, "usage": {"input_tokens": 3, "cache_read_input_tokens": 7, "output_tokens": 5, "output_tokens_details": {"thinking_tokens": 3}}})
        }
        Gemini => {
            let calls = calls.iter().map(|call| json!({"functionCall": {"name": call.name, "args": call.object}, "thoughtSignature": SIGNATURE}));
            let parts = Value::from_iter(
                [json!({"text": r#"{"name": "draft", "age": 1}"#, "thought": true})]
                    .into_iter()
                    .chain(pieces(text).map(|text| json!({"text": text})))
                    .chain(calls),
            );
            let usage = json!({"promptTokenCount": 10, "cachedContentTokenCount": 7, "candidatesTokenCount": 2, "thoughtsTokenCount": 3});
            json!({"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": (["STOP", "MAX_TOKENS", "SAFETY"][ending]), "logprobsResult": {"chosenCandidates": entries}}], "usageMetadata": usage})
        }
        Ollama => {
            let calls = Value::from_iter(
                calls.iter().map(|call| json!({"function": {"name": call.name, "arguments": call.object}})),
            );
            let message = json!({"role": "assistant", "content": text, "tool_calls": calls});
            json!({"message": message, "done": true, "done_reason": (["stop", "length", "stop"][ending]), "prompt_eval_count": 10, "eval_count": 5, "logprobs": entries})
        }
    };
    let [model, id] = if protocol == Gemini { ["modelVersion", "responseId"] } else { ["model", "id"] };
    whole[model] = "some-model-1".into();
    whole[id] = "response-1".into();
    whole
}

fn pieces(text: &str) -> impl Iterator<Item = String> {
    text.chars().map(String::from)
}

pub fn frame(protocol: Protocol, event: &Value) -> String {
    match (protocol, event["type"].as_str()) {
        (Ollama, _) => format!("{event}\n"),
        (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
        _ => format!(": keep-alive\r\n\r\ndata: {event}\r\n\r\n"),
    }
}

pub fn frames(protocol: Protocol, act: &Act, logprobs: bool) -> Vec<String> {
    let entries = |piece: &str| logprobs.then(|| entries(protocol, piece));
    let (text, calls, _) = parts(act);
    let mut whole = whole(protocol, act, logprobs);
    let mut events = Vec::new();
    match protocol {
        Chat => {
            let delta = |delta| json!({"choices": [{"delta": delta, "finish_reason": null}], "usage": null});
            events.extend([json!({"choices": []}), delta(json!({"role": "assistant", "reasoning_content": SIGNATURE, "refusal": whole["choices"][0]["message"]["refusal"]}))]);
            events.extend(["so", " then"].map(|text| {
                delta(json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": text}]}))
            }));
            events.extend(pieces(text).map(|piece| json!({"id": whole["id"], "model": whole["model"], "choices": [{"delta": {"content": piece}, "logprobs": {"content": entries(&piece)}}]})));
            for (index, call) in calls.iter().enumerate() {
                events.push(delta(json!({"tool_calls": [{"index": index, "id": call.id, "type": "function", "function": {"name": call.name, "arguments": ""}}]})));
                events.extend(pieces(call.text).map(|piece| delta(json!({"tool_calls": [{"index": index, "id": "", "function": {"name": null, "arguments": piece}}]}))));
            }
            events.extend([
                json!({"choices": [{"delta": {}, "finish_reason": whole["choices"][0]["finish_reason"]}]}),
                json!({"choices": [], "usage": whole["usage"]}),
            ]);
        }
        Responses => {
            for (index, item) in whole["output"].as_array().unwrap().iter().enumerate() {
                events.push(json!({"type": "response.output_item.added", "output_index": index, "item": {"type": item["type"], "phase": item["phase"], "name": item["name"]}}));
                for (kind, text) in [
                    ("response.output_text.delta", &item["content"][0]["text"]),
                    ("response.function_call_arguments.delta", &item["arguments"]),
                ] {
                    events.extend(
                        pieces(text.as_str().unwrap_or_default())
                            .map(|piece| json!({"type": kind, "output_index": index, "delta": piece})),
                    );
                }
            }
            events.push(
                json!({"type": format!("response.{}", whole["status"].as_str().unwrap()), "response": whole}),
            );
        }
        Messages => {
            let usage = json!({"input_tokens": 3, "cache_read_input_tokens": 7, "output_tokens": 1});
            events.extend([json!({"type": "message_start", "message": {"id": whole["id"], "model": whole["model"], "content": [], "stop_reason": null, "usage": usage}}), json!({"type": "ping"})]);
            for (index, block) in whole["content"].as_array_mut().unwrap().iter_mut().enumerate() {
                let (key, streamed, empty) = match block["type"].as_str().unwrap() {
                    "text" => ("text", "text", json!("")),
                    "thinking" => ("signature", "signature", json!("")),
                    _ => ("input", "partial_json", json!({})),
                };
                let content = std::mem::replace(&mut block[key], empty);
                events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
                let content = content
                    .as_str()
                    .unwrap_or_else(|| calls.iter().find(|call| block["id"] == call.id).unwrap().text);
                events.extend(pieces(content).map(|piece| json!({"type": "content_block_delta", "index": index, "delta": {streamed: piece}})));
                events.push(json!({"type": "content_block_stop", "index": index}));
            }
            events.extend([json!({"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": {"output_tokens": 5, "output_tokens_details": {"thinking_tokens": 3}}}), json!({"type": "message_stop"})]);
        }
        Gemini => {
            let part = |part: &Value| json!({"modelVersion": whole["modelVersion"], "responseId": whole["responseId"], "candidates": [{"content": {"role": "model", "parts": [part]}, "logprobsResult": {"chosenCandidates": entries(part["text"].as_str().unwrap_or_default())}}], "usageMetadata": {"promptTokenCount": 10, "cachedContentTokenCount": 7, "thoughtsTokenCount": 3}});
            events.extend(whole["candidates"][0]["content"]["parts"].as_array().unwrap().iter().map(part));
            events.push(json!({"candidates": [{"finishReason": whole["candidates"][0]["finishReason"]}], "usageMetadata": {"candidatesTokenCount": 2}}));
        }
        Ollama => {
            events.extend(
                pieces(text)
                    .map(|piece| json!({"message": {"role": "assistant", "content": piece}, "done": false, "logprobs": entries(&piece)})),
            );
            whole["message"]["content"] = "".into();
            whole["logprobs"] = Value::Null;
            events.push(whole);
        }
    }
    events
        .iter()
        .map(|event| frame(protocol, event))
        .chain((protocol == Chat).then(|| "data: [DONE]\n\n".into()))
        .collect()
}
