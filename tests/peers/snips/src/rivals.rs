//! The other ways to do the job, each as its docs show it.

use crate::{RE_ASKS, Server};
use anyhow::{Context, Result, bail};
use rstructor::{Instructor, LLMClient, OpenAIClient};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json, to_value};

/// A schemars schema in the prompt and in `response_format`, then serde_json.
pub async fn hand_rolled<T: JsonSchema + Serialize + DeserializeOwned>(
    server: &Server,
    text: &str,
) -> Result<Value> {
    let schema = schemars::schema_for!(T);
    let system = format!(
        "Extract the data from the user's text. Reply with JSON that matches this schema:\n{}",
        serde_json::to_string(&schema)?
    );
    let mut messages =
        vec![json!({"role": "system", "content": system}), json!({"role": "user", "content": text})];
    for _ in 0..=RE_ASKS {
        let body = json!({
            "model": server.model, "temperature": 0, "messages": messages,
            "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}},
        });
        let request = server.http.post(format!("{}/v1/chat/completions", server.url)).json(&body);
        let response: Value = request.send().await?.error_for_status()?.json().await?;
        let reply = response["choices"][0]["message"]["content"].as_str().context("no reply")?;
        match serde_json::from_str::<T>(reply) {
            Ok(value) => return Ok(to_value(value)?),
            Err(error) => messages.extend([
                json!({"role": "assistant", "content": reply}),
                json!({"role": "user", "content": format!("That was invalid: {error}. Try again.")}),
            ]),
        }
    }
    bail!("no valid reply")
}

pub async fn rstructor<T: Instructor + Serialize + DeserializeOwned + Send + 'static>(
    server: &Server,
    text: &str,
) -> Result<Value> {
    let client = OpenAIClient::ollama()?
        .base_url(format!("{}/v1", server.url))
        .model(server.model.as_str())
        .temperature(0.0)
        .max_retries(RE_ASKS);
    Ok(to_value(client.materialize::<T>(text).await?)?)
}

pub async fn rig<T: JsonSchema + Serialize + DeserializeOwned + Send + Sync + 'static>(
    server: &Server,
    text: &str,
) -> Result<Value> {
    let model = rig::providers::ollama::OllamaConfig::new()
        .with_base_url(&server.url)
        .client()
        .completion(&server.model);
    let extractor = rig::extractor::ExtractorBuilder::<T>::new(model)
        .additional_params(json!({"temperature": 0}))
        .retries(RE_ASKS)
        .build();
    Ok(to_value(extractor.extract(text).await?.output)?)
}
