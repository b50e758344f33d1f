//! The batch APIs of OpenAI and Anthropic.

use super::journal::Batch;
use crate::model::http::transport::{Transport, decode};
use crate::model::http::{Provider, address, call, classify};
use crate::model::wire::{list, text};
use crate::model::{ModelError, ModelErrorKind, Protocol, Reply, Request};
use reqwest::header::CONTENT_TYPE;
use reqwest::multipart::{Form, Part};
use reqwest::{Method, RequestBuilder, StatusCode, Url};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// A batch, or its results, can be hundreds of megabytes.
const TRANSFER_TIME: Duration = Duration::from_hours(1);
const REQUEST_TIME: Duration = Duration::from_mins(2);
/// The key in OpenAI's `metadata` for our label.
const LABEL: &str = "llm_runtime_batch";

pub struct Api {
    pub provider: Provider,
    is_anthropic: bool,
}

/// The most that one batch may hold.
#[derive(Clone, Copy)]
pub struct Limits {
    pub requests: usize,
    pub bytes: usize,
}

/// A batch as the provider describes it.
pub struct Status(Value);

/// All that is left to do is the one request that costs money.
pub struct Prepared {
    body: Vec<u8>,
    input_file: Option<String>,
}

/// A line of results, in the form of either provider.
#[derive(serde::Deserialize)]
struct Line<'a> {
    custom_id: String,
    #[serde(borrow, alias = "result")]
    response: Option<Outcome<'a>>,
    #[serde(default)]
    error: Value,
}

#[derive(serde::Deserialize)]
struct Outcome<'a> {
    #[serde(default, rename = "type")]
    kind: String,
    status_code: Option<u16>,
    /// As it was written, which the arguments of a tool call need.
    #[serde(borrow, alias = "message", alias = "error")]
    body: Option<&'a RawValue>,
}

impl Status {
    pub fn id(&self) -> &str {
        text(&self.0["id"])
    }

    pub fn has_ended(&self) -> bool {
        self.0["processing_status"] == "ended"
            || matches!(text(&self.0["status"]), "completed" | "failed" | "expired" | "cancelled")
    }

    /// Whether it surely is this batch. Anthropic keeps no label, so there only its results can tell.
    pub fn has_label_of(&self, batch: &Batch) -> bool {
        self.0["metadata"][LABEL] == batch.label
    }

    /// Why a request of a batch that has ended is in none of its results.
    pub fn failure(&self) -> ModelError {
        let first = &self.0["errors"]["data"][0];
        let error = ModelError::unavailable(match first["message"].as_str() {
            Some(reason) => format!("the batch failed: {reason}"),
            None => "the batch ended without this request".into(),
        });
        match (text(&self.0["status"]), text(&first["code"])) {
            ("cancelled", _) => cancelled(),
            (_, "token_limit_exceeded") => ModelError { kind: ModelErrorKind::InputTooLong, ..error },
            _ => error,
        }
    }

    /// Later times sort later. OpenAI gives seconds, and Anthropic a UTC date, whose fraction varies in length.
    fn created(&self) -> String {
        let time = &self.0["created_at"];
        time.as_u64()
            .map_or_else(|| text(time).chars().take(19).collect(), |seconds| format!("{seconds:020}"))
    }

    fn may_be(&self, batch: &Batch) -> bool {
        let counts = self.0["request_counts"].as_object().into_iter().flat_map(|counts| counts.values());
        let size = counts.filter_map(Value::as_u64).fold(0, u64::saturating_add);
        self.has_label_of(batch)
            || (self.0["processing_status"].is_string() && size == batch.requests.len() as u64)
    }

    fn files<'s>(&'s self, keys: &'s [&str]) -> impl Iterator<Item = &'s str> {
        keys.iter().filter_map(|key| self.0[key].as_str())
    }
}

impl Api {
    pub fn new(provider: Provider) -> Result<Self, ModelError> {
        let is_anthropic = match (provider.profile.name, provider.protocol) {
            ("anthropic", Protocol::Messages) => true,
            ("openai" | "openai-chat", Protocol::Chat | Protocol::Responses) => false,
            (name, _) => {
                let advice =
                    format!("batches need the provider openai, openai-chat or anthropic, and not {name}");
                return Err(ModelError::config(advice));
            }
        };
        Ok(Self { provider, is_anthropic })
    }

    /// Both providers count megabytes. A little is left for what surrounds the requests.
    pub fn limits(&self) -> Limits {
        match self.is_anthropic {
            true => Limits { requests: 100_000, bytes: 255_000_000 },
            false => Limits { requests: 50_000, bytes: 199_000_000 },
        }
    }

    /// Writes a request as an item of a batch, with a separator after it.
    pub fn item(&self, id: &str, request: &Request) -> Result<Vec<u8>, ModelError> {
        let body = self.provider.body(self.provider.protocol, &self.provider.call(request, false))?;
        let (start, end) = match self.is_anthropic {
            true => (format!(r#"{{"custom_id":"{id}","params":"#), "},"),
            false => (
                format!(r#"{{"custom_id":"{id}","method":"POST","url":"{}","body":"#, self.endpoint()),
                "}\n",
            ),
        };
        Ok([start.as_bytes(), &body, end.as_bytes()].concat())
    }

    /// When the newest batch was created. If that cannot be had, a search goes through all batches.
    pub async fn newest(&self) -> String {
        let page = self.page(1, None).await.unwrap_or_default();
        Status(page["data"][0].clone()).created()
    }

    pub async fn prepare(&self, batch: &Batch, items: Vec<u8>) -> Result<Prepared, ModelError> {
        if self.is_anthropic {
            let items = items.strip_suffix(b",").unwrap_or_default();
            return Ok(Prepared { body: [br#"{"requests":["#, items, b"]}"].concat(), input_file: None });
        }
        let file = Part::bytes(items).file_name(format!("{}.jsonl", batch.label));
        let form = Form::new().text("purpose", "batch").part("file", file);
        let upload = self.request(Method::POST, self.url(&["files"])?)?.multipart(form);
        let file = self.send(upload.timeout(TRANSFER_TIME)).await?.json().await?;
        let body = json!({
            "input_file_id": file["id"],
            "endpoint": self.endpoint(),
            "completion_window": "24h",
            "metadata": {LABEL: batch.label},
        });
        Ok(Prepared { body: body.to_string().into(), input_file: file["id"].as_str().map(String::from) })
    }

    /// `samples` is whether a request sets a temperature or `top_p`.
    pub async fn create(
        &self,
        Prepared { body, input_file }: Prepared,
        samples: bool,
    ) -> Result<Status, ModelError> {
        let request = self.request_with(Method::POST, self.batches(&[])?, samples)?;
        let request = request.header(CONTENT_TYPE, "application/json").body(body).timeout(TRANSFER_TIME);
        let created = self.status_from(request).await;
        if let (Err(error), Some(file)) = (&created, input_file)
            && is_rejection(error)
        {
            self.delete(self.url(&["files", &file])).await;
        }
        created
    }

    pub async fn status(&self, id: &str) -> Result<Status, ModelError> {
        self.status_from(self.request(Method::GET, self.batches(&[id])?)?).await
    }

    /// The provider's batches that may be this one, whose id we never heard.
    pub async fn search(&self, batch: &Batch) -> Result<Vec<Status>, ModelError> {
        let mut found = Vec::new();
        let mut after = None;
        loop {
            let page = self.page(100, after.as_deref()).await?;
            let listed = list(&page["data"]).iter().cloned().map(Status);
            let recent: Vec<Status> = listed.filter(|status| status.created() >= batch.since).collect();
            let has_more = page["has_more"] == true && recent.len() == list(&page["data"]).len();
            let last = recent.last().map(|status| status.id().to_owned());
            found.extend(recent.into_iter().filter(|status| status.may_be(batch)));
            if !has_more || last.is_none() || last == after {
                return Ok(found);
            }
            after = last;
        }
    }

    /// What came of each request of this batch that is in the results of a batch which has ended.
    pub async fn results(
        &self,
        status: &Status,
        batch: &Batch,
    ) -> Result<BTreeMap<String, Result<Reply, ModelError>>, ModelError> {
        let own: BTreeSet<&String> = batch.requests.iter().collect();
        let mut results = BTreeMap::new();
        for url in self.result_urls(status)? {
            let response = self.send(self.request(Method::GET, url)?.timeout(TRANSFER_TIME)).await?;
            let read = |line: &[u8]| {
                let line: Line<'_> = serde_json::from_slice(line).map_err(|error| {
                    ModelError::unavailable(format!("the results of a batch are damaged: {error}"))
                })?;
                if own.contains(&line.custom_id) {
                    let outcome = self.provider.outcome(self.read(&line));
                    results.insert(line.custom_id, outcome);
                }
                Ok(())
            };
            response.of_any_length().lines(read).await?;
        }
        Ok(results)
    }

    /// Deletes the prompts and replies that the provider would keep for a month.
    pub async fn clean_up(&self, status: &Status) {
        if self.is_anthropic {
            return self.delete(self.batches(&[status.id()])).await;
        }
        for file in status.files(&["input_file_id", "output_file_id", "error_file_id"]) {
            self.delete(self.url(&["files", file])).await;
        }
    }

    fn read(&self, line: &Line<'_>) -> Result<Reply, ModelError> {
        let provider = &self.provider;
        let outcome = line.response.as_ref();
        let Some(body) = outcome.and_then(|outcome| outcome.body) else {
            return Err(match outcome.map_or(text(&line.error["code"]), |outcome| &outcome.kind) {
                "canceled" | "batch_cancelled" => cancelled(),
                "expired" | "batch_expired" => {
                    ModelError::unavailable("the batch expired before this request")
                }
                _ => ModelError::unavailable(format!("the request failed in its batch: {}", line.error)),
            });
        };
        let body = body.get().as_bytes();
        let status = outcome.and_then(|outcome| StatusCode::from_u16(outcome.status_code?).ok());
        let reply = match status.filter(|status| !status.is_success()) {
            Some(status) => Err(classify::response(provider.profile.name, status, &Default::default(), body)),
            None => decode(provider, body).and_then(|body| provider.protocol.read(body)),
        };
        // It happened hours ago, so it is no reason to slow down now.
        reply.map_err(|error| match error.kind {
            ModelErrorKind::RateLimited => ModelError::unavailable(error.message),
            _ => error,
        })
    }

    fn result_urls(&self, status: &Status) -> Result<Vec<Url>, ModelError> {
        if !self.is_anthropic {
            let files = status.files(&["output_file_id", "error_file_id"]);
            return files.map(|file| self.url(&["files", file, "content"])).collect();
        }
        // The key goes only to the provider's own address.
        let usual = self.batches(&[status.id(), "results"])?;
        let given = text(&status.0["results_url"]).parse::<Url>().ok();
        Ok(vec![given.filter(|given| given.origin() == usual.origin()).unwrap_or(usual)])
    }

    /// Batches, the newest first.
    async fn page(&self, size: usize, after: Option<&str>) -> Result<Value, ModelError> {
        let mut url = self.batches(&[])?;
        let after = after.map(|id| (if self.is_anthropic { "after_id" } else { "after" }, id));
        url.query_pairs_mut().append_pair("limit", &size.to_string()).extend_pairs(after);
        let page = self.send(self.request(Method::GET, url)?).await?.json().await?;
        page["data"]
            .is_array()
            .then_some(page)
            .ok_or_else(|| ModelError::unavailable("the response lists no batches"))
    }

    async fn status_from(&self, request: RequestBuilder) -> Result<Status, ModelError> {
        let status = Status(self.send(request).await?.json().await?);
        if status.id().is_empty() {
            return Err(ModelError::unavailable("the response names no batch"));
        }
        Ok(status)
    }

    async fn delete(&self, url: Result<Url, ModelError>) {
        let deleted = async { self.send(self.request(Method::DELETE, url?)?).await };
        if let Err(error) = deleted.await {
            tracing::warn!(error.type = error.kind.as_str(), "the provider keeps a batch that could not be deleted");
        }
    }

    fn endpoint(&self) -> &'static str {
        if self.provider.protocol == Protocol::Chat { "/v1/chat/completions" } else { "/v1/responses" }
    }

    fn batches(&self, rest: &[&str]) -> Result<Url, ModelError> {
        let start: &[&str] = if self.is_anthropic { &["messages", "batches"] } else { &["batches"] };
        self.url(&[start, rest].concat())
    }

    fn url(&self, segments: &[&str]) -> Result<Url, ModelError> {
        Ok(address::join(&self.provider.route()?.base, self.provider.profile.openai_prefix, segments))
    }

    fn request(&self, method: Method, url: Url) -> Result<RequestBuilder, ModelError> {
        self.request_with(method, url, false)
    }

    fn request_with(&self, method: Method, url: Url, samples: bool) -> Result<RequestBuilder, ModelError> {
        let route = self.provider.route()?;
        let mut headers = route.headers.clone();
        headers.remove(CONTENT_TYPE);
        if self.is_anthropic {
            call::add_anthropic_version(&mut headers, samples);
        }
        Ok(route.client.request(method, url).headers(headers).timeout(REQUEST_TIME))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Transport<'_>, ModelError> {
        Transport::receive(&self.provider, request.send(), false).await
    }
}

/// Whether the provider surely did not act on a request. After a time-out or a server's error, it may have.
pub fn is_rejection(error: &ModelError) -> bool {
    error.status.is_some_and(|status| status < 500 && status != 408)
}

/// Somebody meant it to stop, so it is not submitted again.
fn cancelled() -> ModelError {
    ModelError::config("the batch was cancelled")
}
