//! What one service refuses, beyond the rules of its protocol.

use crate::rules::{Verdict, list, require, schema};
use llm_runtime::model::Protocol;
use serde_json::Value;
use std::cell::Cell;

/// What comes before the routes that OpenAI defined.
pub fn prefix(service: &str, protocol: Protocol) -> &'static str {
    match (service, protocol) {
        ("azure", _) => "/openai/v1",
        ("ollama" | "llamacpp" | "vllm", Protocol::Chat | Protocol::Responses) => "/v1",
        _ => "",
    }
}

/// Its fields for the token limit and for reasoning.
pub fn chat_fields(service: &str) -> &'static str {
    match service {
        "openai-chat" | "azure" => "max_completion_tokens reasoning_effort prompt_cache_options",
        "openrouter" => "max_tokens reasoning provider prompt_cache_options",
        "ollama" => "max_tokens reasoning_effort presence_penalty",
        "deepseek" => "max_tokens reasoning_effort thinking",
        "qwen" => "max_tokens enable_thinking thinking_budget",
        "llamacpp" | "vllm" => "max_tokens chat_template_kwargs",
        _ => "max_tokens reasoning_effort",
    }
}

pub fn check(service: &str, body: &Value) -> Verdict {
    let has_tools = body.get("tools").is_some();
    let is_stream = body["stream"] == true;
    let turns = list(&body["messages"]).iter().chain(list(&body["input"]));
    let mut own_turns = turns.filter(|turn| turn["role"] == "assistant");
    match service {
        "llamacpp" => {
            require(!(has_tools && is_stream && body["logprobs"] == true), "not with tools and a stream")?;
            require(
                body.get("input").is_none() || own_turns.all(|turn| turn["type"] == "message"),
                "cannot determine the type of an item",
            )
        }
        "deepseek" => require(
            !has_tools || own_turns.all(|turn| turn["reasoning_content"].is_string()),
            "reasoning_content must be passed back",
        ),
        "qwen" => require(is_stream || body["enable_thinking"] == false, "it thinks only in a stream"),
        "azure" if body["response_format"]["json_schema"]["strict"] == true => {
            let properties = Cell::new(0);
            schema(&body["response_format"]["json_schema"]["schema"], "$ref $defs", &|schema| {
                properties.set(properties.get() + list(&schema["required"]).len());
                require(properties.get() <= 100 && levels(schema) <= 5, "the schema is too large")
            })
        }
        _ => Ok(()),
    }
}

fn levels(schema: &Value) -> usize {
    let properties = schema["properties"].as_object().into_iter().flat_map(|all| all.values());
    let inner = properties.chain(list(&schema["anyOf"])).chain(schema.get("items"));
    usize::from(schema["type"] == "object") + inner.map(levels).max().unwrap_or(0)
}
