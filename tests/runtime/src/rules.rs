//! What each provider's documentation says that it refuses.

use crate::{KEY, Received, SIGNATURE, models, services};
use axum::http::StatusCode;
use llm_runtime::model::Protocol;
use serde_json::Value;

pub type Verdict = Result<(), &'static str>;

pub fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn only(object: &Value, allowed: &str) -> Verdict {
    require(
        object.as_object().into_iter().flatten().all(|(key, _)| allowed.split(' ').any(|known| known == key)),
        "unknown field",
    )
}

pub fn check(
    protocol: Protocol,
    service: &str,
    request: &Received,
) -> Result<(), (StatusCode, &'static str)> {
    let bearer = format!("Bearer {KEY}");
    let (paths, header, key): (&[&str], _, _) = match protocol {
        Protocol::Chat => (&["/chat/completions"], "authorization", bearer.as_str()),
        Protocol::Responses => (&["/responses"], "authorization", bearer.as_str()),
        Protocol::Messages => (&["/v1/messages"], "x-api-key", KEY),
        Protocol::Gemini => (
            &["/v1beta/models/some-model:generateContent", "/v1beta/models/some-model:streamGenerateContent"],
            "x-goog-api-key",
            KEY,
        ),
        Protocol::Ollama => (&["/api/chat"], "authorization", bearer.as_str()),
    };
    let (header, key) = if service == "azure" { ("api-key", KEY) } else { (header, key) };
    let path = request.uri.path();
    if service == "ollama" && protocol != Protocol::Ollama && path == "/api/chat" {
        let verdict = require(request.body.get("shift").is_none(), "the model would be loaded again");
        return verdict.and(ollama(&request.body)).map_err(|rule| (StatusCode::BAD_REQUEST, rule));
    }
    require(
        paths.iter().any(|known| path == format!("{}{known}", services::prefix(service, protocol))),
        "no such route",
    )
    .map_err(|rule| (StatusCode::NOT_FOUND, rule))?;
    require(request.headers.get(header).is_some_and(|value| value == key), "bad key")
        .map_err(|rule| (StatusCode::UNAUTHORIZED, rule))?;
    let verdict = match protocol {
        Protocol::Chat => chat(&request.body, service),
        Protocol::Responses => responses(&request.body),
        Protocol::Messages => messages(request),
        Protocol::Gemini => gemini(&request.body),
        Protocol::Ollama => ollama(&request.body),
    };
    // A turn that called tools must come back with its reasoning.
    let has_results =
        ["tool_call_id", "function_call_output", "tool_result", "functionResponse", "tool_name"]
            .iter()
            .any(|key| request.raw.contains(key));
    let is_foreign = request.raw.contains("call_0_0") || protocol == Protocol::Ollama;
    verdict
        .and(require(
            request.body.get("tool_choice").is_none() || request.body.get("tools").is_some(),
            "a choice of tools needs tools",
        ))
        .and(services::check(service, &request.body))
        .and(models::check(&request.body))
        .and(require(
            !has_results || is_foreign || request.raw.contains(SIGNATURE),
            "the reasoning was not echoed",
        ))
        .map_err(|rule| (StatusCode::BAD_REQUEST, rule))
}

/// `keywords` are those allowed beyond the basic ones.
pub fn schema(schema: &Value, keywords: &str, rule: &dyn Fn(&Value) -> Verdict) -> Verdict {
    if !schema.is_object() {
        return Ok(());
    }
    only(
        schema,
        &format!("type description properties required additionalProperties items enum anyOf {keywords}"),
    )?;
    rule(schema)?;
    let named = ["properties", "$defs"]
        .into_iter()
        .filter_map(|key| schema[key].as_object())
        .flat_map(|all| all.values());
    named
        .chain(list(&schema["anyOf"]))
        .chain([&schema["items"]])
        .try_for_each(|inner| self::schema(inner, keywords, rule))
}

fn closed(schema: &Value) -> Verdict {
    require(
        schema["type"] != "object" || schema["additionalProperties"] == false,
        "additionalProperties must be false",
    )
}

/// `Value` sorts properties, but `required` lists them in the order that they were sent.
fn distinct_first_keys(schema: &Value) -> Verdict {
    let first = |choice: &Value| {
        let key = choice["required"][0].as_str()?;
        Some(format!("{key} {}", choice["properties"][key]["enum"]))
    };
    let firsts: Vec<String> = list(&schema["anyOf"]).iter().filter_map(first).collect();
    require(
        std::collections::HashSet::<_>::from_iter(&firsts).len() == firsts.len(),
        "objects in anyOf must not share identical first keys",
    )
}

fn openai(holder: &Value, key: &str) -> Verdict {
    if holder.get(key).is_none() {
        return Ok(());
    }
    let name = holder["name"].as_str().unwrap_or_default();
    require(
        (1..=64).contains(&name.len())
            && name.chars().all(|char| char.is_ascii_alphanumeric() || "_-".contains(char)),
        "bad name",
    )?;
    require(holder[key]["type"] == "object", "the root must be an object")?;
    let all_required = |schema: &Value| {
        require(
            list(&schema["required"]).len() == schema["properties"].as_object().map_or(0, |all| all.len()),
            "all must be required",
        )
    };
    let strict = if holder["strict"] == true { &holder[key] } else { &Value::Null };
    schema(
        strict,
        "$ref $defs minimum maximum exclusiveMinimum exclusiveMaximum pattern format minItems maxItems",
        &|schema| closed(schema).and(all_required(schema)).and(distinct_first_keys(schema)),
    )
}

fn anthropic_schema(root: &Value) -> Verdict {
    let unions = std::cell::Cell::new(0);
    schema(root, "format minItems", &|schema| {
        unions.set(unions.get() + usize::from(schema["type"].is_array() || schema["anyOf"].is_array()));
        closed(schema).and(require(unions.get() <= 16, "the schema has too many unions"))
    })
}

fn gemini_schema(root: &Value) -> Verdict {
    schema(root, "$ref $defs minimum maximum format minItems maxItems", &|_| Ok(()))
}

pub fn forbids_tools(protocol: Protocol, body: &Value) -> bool {
    match protocol {
        Protocol::Chat | Protocol::Responses => body["tool_choice"] == "none",
        Protocol::Messages => body["tool_choice"]["type"] == "none",
        Protocol::Gemini => body["toolConfig"]["functionCallingConfig"]["mode"] == "NONE",
        Protocol::Ollama => body.get("tools").is_none() && body.to_string().contains("tool_name"),
    }
}

fn chat(body: &Value, service: &str) -> Verdict {
    let own_fields = services::chat_fields(service);
    only(
        body,
        &format!(
            "model messages response_format tools tool_choice temperature top_p stream stream_options seed logprobs top_logprobs {own_fields}"
        ),
    )?;
    // OpenRouter passes a schema on as it is.
    let format = &body["response_format"]["json_schema"];
    match body["model"].as_str().and_then(|model| model.split_once('/')).filter(|_| service == "openrouter") {
        Some(("anthropic", _)) => anthropic_schema(&format["schema"])?,
        Some(("google", _)) => gemini_schema(&format["schema"])?,
        _ => openai(format, "schema")?,
    }
    list(&body["tools"]).iter().try_for_each(|tool| openai(&tool["function"], "parameters"))?;
    require(
        body["response_format"]["type"] != "json_object" || body["messages"].to_string().contains("JSON"),
        "JSON mode needs the word",
    )?;
    require(body.get("stream_options").is_none() || body["stream"] == true, "stream_options needs a stream")?;
    let is_whole = |turn: &Value| {
        list(&turn["reasoning_details"]).windows(2).all(|pair| pair[0]["index"] != pair[1]["index"])
    };
    require(list(&body["messages"]).iter().all(is_whole), "a block of reasoning is in pieces")?;
    let calls = list(&body["messages"]).iter().flat_map(|message| list(&message["tool_calls"]));
    require(
        calls.clone().all(|call| call["function"]["arguments"].is_string() && call["type"] == "function"),
        "arguments must be a string",
    )?;
    require(
        calls
            .map(|call| &call["id"])
            .eq(list(&body["messages"]).iter().filter_map(|message| message.get("tool_call_id"))),
        "each call needs its result",
    )
}

fn responses(body: &Value) -> Verdict {
    only(
        body,
        "model input instructions store text tools tool_choice max_output_tokens temperature top_p stream seed include reasoning prompt_cache_options",
    )?;
    openai(&body["text"]["format"], "schema")?;
    list(&body["tools"]).iter().try_for_each(|tool| {
        only(tool, "type name description parameters strict").and(openai(tool, "parameters"))
    })?;
    require(
        body["text"]["format"]["type"] != "json_object" || body["input"].to_string().contains("JSON"),
        "JSON mode needs the word",
    )?;
    let is_marked = |item: &Value| item["content"][0].get("prompt_cache_breakpoint").is_some();
    let mut marked = list(&body["input"]).iter().filter(|item| is_marked(item));
    require(
        marked.all(|item| item["role"] != "assistant" && item["content"][0]["type"] == "input_text"),
        "only input takes a mark",
    )?;
    let ids = |kind| {
        list(&body["input"]).iter().filter(move |item| item["type"] == kind).map(|item| &item["call_id"])
    };
    require(ids("function_call").eq(ids("function_call_output")), "each call needs its result")
}

fn messages(Received { headers, body, .. }: &Received) -> Verdict {
    only(
        body,
        "model messages system max_tokens output_config tools tool_choice temperature top_p stream seed thinking",
    )?;
    let version = headers.get("anthropic-version").ok_or("anthropic-version is required")?;
    require(
        version == "2023-06-01" || (body.get("temperature").is_none() && body.get("top_p").is_none()),
        "this version takes no sampling",
    )?;
    require(body["max_tokens"].is_u64(), "max_tokens is required")?;
    anthropic_schema(&body["output_config"]["format"]["schema"])?;
    let turns = list(&body["messages"]);
    require(
        turns.iter().all(|turn| turn["role"] != "system" && !list(&turn["content"]).is_empty())
            && turns.last().unwrap()["role"] == "user",
        "bad turns",
    )?;
    let blocks = |kind| {
        turns.iter().flat_map(|turn| list(&turn["content"])).filter(move |block| block["type"] == kind)
    };
    require(
        blocks("text").all(|block| block["text"] != "")
            && blocks("tool_use").all(|block| block["input"].is_object()),
        "bad block",
    )?;
    require(
        blocks("tool_use")
            .map(|block| &block["id"])
            .eq(blocks("tool_result").map(|block| &block["tool_use_id"])),
        "each call needs its result",
    )
}

fn gemini(body: &Value) -> Verdict {
    only(body, "contents systemInstruction generationConfig tools toolConfig seed")?;
    let config = &body["generationConfig"];
    only(
        config,
        "responseMimeType responseJsonSchema maxOutputTokens temperature topP responseLogprobs thinkingConfig",
    )?;
    require(
        config.get("responseJsonSchema").is_none() || config["responseMimeType"] == "application/json",
        "a schema needs the MIME type",
    )?;
    require(
        config.get("responseMimeType").is_none() || body.get("tools").is_none(),
        "function calling with a response MIME type is unsupported",
    )?;
    gemini_schema(&config["responseJsonSchema"])?;
    list(&body["contents"]).iter().try_for_each(|turn| {
        let first_call = list(&turn["parts"]).iter().find(|part| part.get("functionCall").is_some());
        require(
            first_call.is_none_or(|part| part["thoughtSignature"].is_string()),
            "the first call needs a thought signature",
        )?;
        require(
            list(&turn["parts"])
                .iter()
                .filter_map(|part| part.get("functionResponse"))
                .all(|result| result["response"].is_object()),
            "a response must be an object",
        )?;
        require(
            matches!(turn["role"].as_str(), Some("user" | "model")) && !list(&turn["parts"]).is_empty(),
            "bad turn",
        )
    })
}

fn ollama(body: &Value) -> Verdict {
    only(body, "model messages stream format tools options truncate shift seed think logprobs")?;
    require(body["stream"].is_boolean(), "it streams unless told not to")?;
    require(body["truncate"] == false, "it would cut long input")?;
    let is_safe = |pattern: &str| {
        pattern.starts_with('^')
            && pattern.ends_with('$')
            && !["\\w", "\\d", "(?"].iter().any(|part| pattern.contains(part))
    };
    let keywords = "$ref $defs minimum maximum pattern format minItems maxItems minLength maxLength";
    schema(&body["format"], keywords, &|schema| {
        require(schema["pattern"].as_str().is_none_or(is_safe), "the runner would crash")
    })?;
    let mut calls = list(&body["messages"]).iter().flat_map(|message| list(&message["tool_calls"]));
    require(calls.all(|call| call["function"]["arguments"].is_object()), "arguments must be an object")
}
