//! A proxy in front of the server, which records its replies and counts each rival's calls and tokens alike.

use anyhow::{Result, anyhow};
use axum::body::Bytes;
use axum::http::{StatusCode, Uri, header::CONTENT_TYPE};
use extraction_bench::Outcome;
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use tokio::runtime::Runtime;

pub struct Meter {
    pub url: String,
    replies: mpsc::Receiver<Result<Value>>,
    _serving: Runtime,
}

impl Meter {
    pub fn start(server: &str, folder: PathBuf) -> Result<Self> {
        let server = server.to_owned();
        let (sender, replies) = mpsc::channel();
        let forward = move |uri: Uri, body: Bytes| async move {
            let result = recorded(&server, uri.path(), body, &folder).await;
            let (status, body) = result.as_ref().map_or((502, Value::Null), Clone::clone);
            let _ = sender.send(result.map(|(_, body)| body));
            (
                StatusCode::from_u16(status).unwrap_or_default(),
                [(CONTENT_TYPE, "application/json")],
                body.to_string(),
            )
        };
        let serving = Runtime::new()?;
        let listener = serving.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
        let url = format!("http://{}", listener.local_addr()?);
        serving.spawn(axum::serve(listener, axum::Router::new().fallback(forward)).into_future());
        Ok(Self { url, replies, _serving: serving })
    }

    /// The cost since it was last asked. A server that is down is an error, and not the rival's failure.
    pub fn take(&self) -> Result<Outcome> {
        self.replies.try_iter().try_fold(Outcome::default(), |mut cost, reply| {
            let reply = reply.map_err(|error| anyhow!("the server failed: {error:#}"))?;
            let count = |native, chat| reply[native].as_u64().or(reply["usage"][chat].as_u64());
            let input_tokens = count("prompt_eval_count", "prompt_tokens");
            cost.calls += usize::from(input_tokens.is_some() || reply.get("error").is_some());
            cost.input_tokens += input_tokens.unwrap_or(0);
            cost.output_tokens += count("eval_count", "completion_tokens").unwrap_or(0);
            Ok(cost)
        })
    }
}

async fn recorded(server: &str, route: &str, request: Bytes, folder: &Path) -> Result<(u16, Value)> {
    let path = folder
        .join(format!("{:x}.json", Sha256::new().chain_update(route).chain_update(&request).finalize()));
    if path.exists() {
        return Ok(serde_json::from_slice(&std::fs::read(path)?)?);
    }
    let response = reqwest::Client::new().post(format!("{server}{route}")).body(request).send().await?;
    let reply = (response.status().as_u16(), serde_json::from_slice(&response.bytes().await?)?);
    std::fs::write(path, serde_json::to_vec(&reply)?)?;
    Ok(reply)
}
