//! Ollama's own `/api/chat`.

use super::{
    Call, Streamed, arguments, chat, grow, into_map, list, name, schema, sum, text, tokens, tool_call,
};
use crate::model::{Media, Message, Output, Reply, Stop, ToolCall, Usage};
use llm_core::internal::{Object, object};
use serde_json::{Value, json};

pub fn body(call: &Call<'_>) -> Object {
    let request = call.request;
    let system = call.system().map(|system| json!({"role": "system", "content": system}));
    let messages = Value::from_iter(system.into_iter().chain(request.messages.iter().flat_map(message)));
    // By default Ollama drops input that does not fit, both before it answers and while it does.
    let mut body = object! {"model": call.model, "messages": messages, "stream": call.stream, "truncate": false, "shift": false};
    match &request.output {
        Output::Text => {}
        Output::Json => body.set("format", "json"),
        Output::Schema { schema: output, .. } => body.set("format", schema(output)),
    }
    body.set_some("tools", call.tools(chat::tool));
    body.set_some("logprobs", call.logprobs.then_some(true));
    let mut options = Object::default();
    call.sampling(&mut options, ["num_predict", "top_p"]);
    body.set("options", options);
    body
}

fn message(message: &Message) -> Vec<Value> {
    vec![match message {
        Message::User { text, media } if media.is_empty() => json!({"role": "user", "content": text}),
        Message::User { text, media } => {
            json!({"role": "user", "content": text, "images": Value::from_iter(media.iter().map(Media::base64))})
        }
        Message::Assistant { echo: Some(echo), .. } => echo.clone(),
        Message::Assistant { text, tool_calls, .. } => {
            let calls = tool_calls
                .iter()
                .map(|call| json!({"function": {"name": call.name, "arguments": arguments(call)}}));
            json!({"role": "assistant", "content": text, "tool_calls": Value::from_iter(calls)})
        }
        Message::ToolResults(results) => {
            return results
                .iter()
                .map(|result| json!({"role": "tool", "tool_name": result.name, "content": result.content}))
                .collect();
        }
    }]
}

pub fn merge(streamed: &mut Streamed<'_>, event: Value) {
    let mut event = into_map(event);
    let mut piece = event.remove("message").unwrap_or_default();
    streamed.show(None, text(&piece["content"]));
    for call in list(&piece["tool_calls"]) {
        streamed.show(Some(text(&call["function"]["name"])), &call["function"]["arguments"].to_string());
    }
    if let Some(piece) = piece.as_object_mut().filter(|_| streamed.body.contains_key("message")) {
        piece.remove("role");
    }
    grow(&mut streamed.body, "message", piece);
    grow(&mut streamed.body, "logprobs", event.remove("logprobs").unwrap_or_default());
    if event.get("done").is_some_and(|done| done == true) {
        streamed.body.extend(event);
        (streamed.finished, streamed.closed) = (true, true);
    }
}

pub fn read(mut body: Value) -> Option<Reply> {
    let message = body.get_mut("message")?.take();
    let call =
        |call: &Value| tool_call(&call["id"], &call["function"]["name"], &call["function"]["arguments"]);
    let tool_calls: Vec<ToolCall> = list(&message["tool_calls"]).iter().map(call).collect();
    Some(Reply {
        tokens: tokens::align(text(&message["content"]), list(&body["logprobs"])),
        text: text(&message["content"]).into(),
        stop: match text(&body["done_reason"]) {
            "length" => Stop::Length,
            _ if body["done"] == false => Stop::Failed("the server broke the reply off".into()),
            _ => Stop::End,
        },
        usage: Usage::new(sum(&body, ["prompt_eval_count"]), sum(&body, ["eval_count"])),
        model: name(&body["model"]),
        id: None,
        echo: (!tool_calls.is_empty()).then_some(message),
        tool_calls,
    })
}
