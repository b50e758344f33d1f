//! A proxy in front of Ollama, so that every contender's calls and tokens are counted alike.

use anyhow::Result;
use axum::body::Bytes;
use axum::http::{StatusCode, Uri, header::CONTENT_TYPE};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cost {
    pub calls: u64,
    pub first_prompt_tokens: u64,
    pub prompt_tokens: u64,
    pub reply_tokens: u64,
}

pub struct Meter {
    pub url: String,
    cost: Arc<Mutex<Cost>>,
}

impl Meter {
    pub async fn start(ollama: String) -> Result<Self> {
        let cost = Arc::new(Mutex::new(Cost::default()));
        let (http, counted) = (reqwest::Client::new(), cost.clone());
        let forward = move |uri: Uri, body: Bytes| async move {
            let sent = http.post(format!("{ollama}{uri}")).body(body).send().await;
            let response = sent.map_err(|_| StatusCode::BAD_GATEWAY)?;
            let status = response.status();
            let body = response.bytes().await.map_err(|_| StatusCode::BAD_GATEWAY)?;
            let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
            let count = |native, chat| reply[native].as_u64().or(reply["usage"][chat].as_u64()).unwrap_or(0);
            let mut cost = counted.lock().unwrap();
            cost.calls += 1;
            cost.prompt_tokens += count("prompt_eval_count", "prompt_tokens");
            cost.reply_tokens += count("eval_count", "completion_tokens");
            if cost.calls == 1 {
                cost.first_prompt_tokens = cost.prompt_tokens;
            }
            Ok::<_, StatusCode>((status, [(CONTENT_TYPE, "application/json")], body))
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}", listener.local_addr()?);
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(forward)).into_future());
        Ok(Self { url, cost })
    }

    /// The cost since the last call of this function.
    pub fn take(&self) -> Cost {
        std::mem::take(&mut self.cost.lock().unwrap())
    }
}
