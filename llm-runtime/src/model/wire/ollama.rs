//! Ollama's own `/api/chat`.

use super::{
    Call, StreamState, append_delta, arguments, chat, into_map, list, logprobs, text, tool_call, usage,
};
use crate::model::{Media, Message, Output, Reasoning, Reply, Stop, ToolCall, ToolChoice, ToolResult};
use llm_core::__private::{Object, object};
use serde_json::{Value, json};

pub fn body(call: &Call<'_>) -> Object {
    let request = call.request;
    let system = call.system().map(|system| json!({"role": "system", "content": system}));
    let messages = Value::from_iter(system.into_iter().chain(request.messages.iter().flat_map(message)));
    // By default Ollama drops input that does not fit, both before it answers and while it does.
    let mut body = object! {
        "model": call.model,
        "messages": messages,
        "stream": call.stream,
        "truncate": false,
        "shift": false,
    };
    match &request.output {
        Output::Text => {}
        Output::Json => body.set("format", "json"),
        Output::Schema { schema: output, .. } => body.set("format", call.fitted(output, false).0),
    }
    // This format has no choice of tools, and needs no list for earlier calls.
    let tools = call.tools(|spec| chat::tool(call, spec));
    body.set_some("tools", tools.filter(|_| call.request.tool_choice != ToolChoice::None));
    body.set_some("logprobs", call.logprobs.then_some(true));
    let think = |level| if level == Reasoning::Off { json!(false) } else { Reasoning::effort(level).into() };
    body.set_some("think", call.reasoning.map(think));
    // A value that is copied repeats recent tokens, which Ollama and some of its models make less likely by default.
    let mut options = object! {"repeat_penalty": 1, "presence_penalty": 0};
    call.sampling(&mut options, ["num_predict", "top_p"]);
    body.set("options", options);
    body
}

fn message(message: &Message) -> Vec<Value> {
    vec![match message {
        Message::User { text, media } if media.is_empty() => json!({"role": "user", "content": text}),
        Message::User { text, media } => {
            json!({
                "role": "user",
                "content": text,
                "images": Value::from_iter(media.iter().map(Media::base64)),
            })
        }
        Message::Assistant { echo: Some(echo), .. } => echo.clone(),
        Message::Assistant { text, tool_calls, .. } => {
            let call =
                |call: &ToolCall| json!({"function": {"name": call.name, "arguments": arguments(call)}});
            json!({
                "role": "assistant",
                "content": text,
                "tool_calls": Value::from_iter(tool_calls.iter().map(call)),
            })
        }
        Message::ToolResults(results) => {
            let result = |result: &ToolResult| {
                json!({
                    "role": "tool",
                    "tool_name": result.name,
                    "content": result.content,
                })
            };
            return results.iter().map(result).collect();
        }
    }]
}

pub fn merge(streamed: &mut StreamState<'_>, event: Value) {
    let mut event = into_map(event);
    let mut piece = event.remove("message").unwrap_or_default();
    streamed.show(None, text(&piece["content"]));
    for call in list(&piece["tool_calls"]) {
        let ToolCall { name, arguments, .. } = tool_call(&call["id"], &call["function"], "arguments");
        streamed.show(Some(&name), &arguments);
    }
    if let Some(piece) = piece.as_object_mut().filter(|_| streamed.body.contains_key("message")) {
        piece.remove("role");
    }
    append_delta(&mut streamed.body, "message", piece);
    append_delta(&mut streamed.body, "logprobs", event.remove("logprobs").unwrap_or_default());
    if event.get("done").is_some_and(|done| done == true) {
        streamed.body.extend(event);
        streamed.finished = true;
        streamed.closed = true;
    }
}

pub fn read(mut body: Value) -> Option<Reply> {
    let message = body.get_mut("message")?.take();
    let call = |call: &Value| tool_call(&call["id"], &call["function"], "arguments");
    let tool_calls = list(&message["tool_calls"]).iter().map(call).collect();
    let stop = match text(&body["done_reason"]) {
        "length" => Stop::Length,
        _ if body["done"] == false => Stop::Failed("the server broke the reply off".into()),
        _ => Stop::End,
    };
    let text = text(&message["content"]).to_owned();
    let tokens = logprobs::align(&text, list(&body["logprobs"]));
    let usage = usage(&body, ["prompt_eval_count", "eval_count", "", "", ""]);
    Some(Reply { text, tool_calls, stop, usage, echo: Some(message), tokens, ..Reply::default() })
}
