//! The other ways to do the job, each as its docs show it.

use crate::record::Record;
use anyhow::{Context, Result, bail};
use rstructor::{LLMClient, OpenAIClient};
use serde_json::{Value, json};

const MODEL: &str = "granite";
/// As many as our own client allows.
const RE_ASKS: usize = 2;
const JOB: &str = "Extract the data from the user's text. Use null for whatever it does not state.";

/// A schemars schema in the prompt and in `response_format`, then serde_json.
pub async fn hand_rolled(server: &str, text: &str) -> Result<Record> {
    let schema = schemars::schema_for!(Record);
    let system =
        format!("{JOB} Reply with JSON that matches this schema:\n{}", serde_json::to_string(&schema)?);
    let mut messages =
        vec![json!({"role": "system", "content": system}), json!({"role": "user", "content": text})];
    for _ in 0..=RE_ASKS {
        let body = json!({
            "model": MODEL, "temperature": 0, "messages": messages,
            "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}},
        });
        let request = reqwest::Client::new().post(format!("{server}/v1/chat/completions")).json(&body);
        let response: Value = request.send().await?.error_for_status()?.json().await?;
        let reply = response["choices"][0]["message"]["content"].as_str().context("no reply")?;
        match serde_json::from_str(reply) {
            Ok(record) => return Ok(record),
            Err(error) => messages.extend([
                json!({"role": "assistant", "content": reply}),
                json!({"role": "user", "content": format!("That was invalid: {error}. Try again.")}),
            ]),
        }
    }
    bail!("no valid reply")
}

/// Ollama does not show the model the schema, so the prompt has it too.
pub async fn rstructor(server: &str, text: &str) -> Result<Record> {
    let client = OpenAIClient::ollama()?.base_url(format!("{server}/v1")).model(MODEL);
    let prompt = format!("{JOB} The schema is {}\n\n{text}", crate::record::SCHEMA.wait());
    Ok(client.temperature(0.0).max_retries(RE_ASKS).materialize(&prompt).await?)
}

/// Its extractor needs tools, which Granite has only on llama.cpp.
pub async fn rig(server: &str, text: &str) -> Result<Record> {
    use rig::providers::openai::{OpenAIConfig, wire::LLAMACPP};
    let model =
        OpenAIConfig::with_key(&LLAMACPP, "none").with_base_url(format!("{server}/v1")).client().chat(MODEL);
    let extractor = rig::extractor::ExtractorBuilder::<Record>::new(model)
        .additional_params(json!({"temperature": 0, "max_tokens": 400}))
        .retries(RE_ASKS)
        .build();
    Ok(extractor.extract(text).await?.output)
}
