//! The batch APIs of OpenAI and Anthropic, as their guides describe them.
//!
//! A batch is paid for when it is created, and has ended when it is looked at for the second time.

use super::State;
use crate::{KEY, Received, rules::list};
use axum::http::{Method, StatusCode};
use llm_runtime::model::Protocol;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashSet, VecDeque};

/// What goes wrong with the next batch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Every second request is not reached within the day.
    Expires,
    /// Every second request meets a server's error.
    Errs,
    /// Somebody cancels it when every second request is done.
    IsCancelled,
    /// It is created, and the answer is a 502.
    AnswerIsLost,
    /// It is not created, and the answer is a 502.
    IsLost,
}

#[derive(Default)]
pub struct Batches {
    pub faults: VecDeque<Fault>,
    /// Of more requests than this, Anthropic says that they are too large, and OpenAI that its queue is full.
    pub max_requests: Option<usize>,
    /// It answers a request to delete, and keeps the data.
    pub keeps_all: bool,
    all: Vec<Batch>,
    files: BTreeMap<String, String>,
    uploads: usize,
}

struct Batch {
    /// What is reported from the start, and what is added at the end.
    under_way: Value,
    ended: Value,
    looks: usize,
    is_deleted: bool,
}

type Response = Result<String, (StatusCode, &'static str)>;

const NOT_FOUND: (StatusCode, &str) = (StatusCode::NOT_FOUND, "not found");

impl Batches {
    /// How many have been created.
    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Whether any prompt or reply is still stored.
    pub fn holds_data(&self) -> bool {
        !self.files.is_empty()
    }

    fn look(&mut self, at: usize) -> Value {
        let batch = &mut self.all[at];
        let mut shown = batch.under_way.clone();
        batch.looks += 1;
        if batch.looks > 1 {
            shown.as_object_mut().unwrap().extend(batch.ended.as_object().unwrap().clone());
        }
        shown
    }

    fn position(&self, id: &str) -> Result<usize, (StatusCode, &'static str)> {
        self.all.iter().position(|batch| batch.under_way["id"] == id && !batch.is_deleted).ok_or(NOT_FOUND)
    }

    /// Two a page, so that paging is tested.
    fn page(&mut self, query: &str) -> Response {
        let after =
            query.split('&').find_map(|pair| pair.strip_prefix("after=").or(pair.strip_prefix("after_id=")));
        let end = after.map_or(Ok(self.all.len()), |id| self.position(id))?;
        let older: Vec<usize> = (0..end).rev().filter(|at| !self.all[*at].is_deleted).collect();
        let data: Vec<Value> = older.iter().take(2).map(|at| self.look(*at)).collect();
        Ok(json!({"data": data, "has_more": older.len() > 2}).to_string())
    }

    fn upload(&mut self, form: &str) -> Response {
        let part = |name: &str| {
            let part = form.split("\r\n--").find(|part| part.contains(&format!("; name=\"{name}\"")))?;
            Some(part.split_once("\r\n\r\n")?.1)
        };
        let (Some("batch"), Some(file)) = (part("purpose"), part("file")) else {
            return Err((StatusCode::BAD_REQUEST, "a file and its purpose are required"));
        };
        self.uploads += 1;
        let id = format!("file-{}", self.uploads);
        self.files.insert(id.clone(), file.into());
        Ok(json!({"id": id}).to_string())
    }

    fn delete(&mut self, file: &str) -> Response {
        if !self.keeps_all {
            self.files.remove(file).ok_or(NOT_FOUND)?;
            self.position(file).map(|at| self.all[at].is_deleted = true).ok();
        }
        Ok("{}".into())
    }
}

impl State {
    pub(super) fn serve_batches(&mut self, method: &Method, request: &Received) -> Response {
        let is_anthropic = self.protocol == Protocol::Messages;
        let header =
            |name| request.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let is_admitted = match is_anthropic {
            true => header("x-api-key") == KEY && !header("anthropic-version").is_empty(),
            false => header("authorization") == format!("Bearer {KEY}"),
        };
        if !is_admitted {
            return Err((StatusCode::UNAUTHORIZED, "bad key"));
        }
        let path = request
            .uri
            .path()
            .strip_prefix(if is_anthropic { "/v1/messages/" } else { "/" })
            .ok_or(NOT_FOUND)?;
        let batches = &mut self.batches;
        match (method.as_str(), &path.split('/').collect::<Vec<_>>()[..]) {
            ("POST", ["files"]) if header("content-type").starts_with("multipart/") => {
                batches.upload(&request.raw)
            }
            ("POST", ["batches"]) if header("content-type") == "application/json" => self.create(request),
            ("GET", ["batches"]) => batches.page(request.uri.query().unwrap_or_default()),
            ("GET", ["batches", id]) => Ok(batches.look(batches.position(id)?).to_string()),
            ("GET", ["files", id, "content"] | ["batches", id, "results"]) => {
                batches.files.get(*id).cloned().ok_or(NOT_FOUND)
            }
            ("DELETE", ["files" | "batches", id]) => batches.delete(id),
            _ => Err(NOT_FOUND),
        }
    }

    /// Adds a batch that another program of the same account has submitted.
    pub fn add_foreign_batch(&mut self, size: usize) {
        let lines = (0..size).map(|at| self.unanswered(&format!("other-{at}"), Fault::Expires)).collect();
        self.add(lines, &Value::Null, None);
    }

    fn create(&mut self, request: &Received) -> Response {
        let items = self.items(&request.body)?;
        let fault = self.batches.faults.pop_front();
        if fault == Some(Fault::IsLost) {
            return Err((StatusCode::BAD_GATEWAY, "bad gateway"));
        }
        if self.batches.max_requests.is_some_and(|max| items.len() > max) {
            if self.protocol == Protocol::Messages {
                return Err((StatusCode::PAYLOAD_TOO_LARGE, "the request exceeds the maximum size"));
            }
            let error = json!({"code": "token_limit_exceeded", "message": "Enqueued token limit reached"});
            return Ok(self.add(Vec::new(), &request.body, Some(error)));
        }
        let halves = fault.filter(|fault| *fault != Fault::AnswerIsLost);
        let line = |(at, (id, body)): (usize, (String, Value))| match halves {
            Some(fault) if at % 2 == 1 => self.unanswered(&id, fault),
            _ => self.answered(&id, request, body),
        };
        let lines = items.into_iter().enumerate().map(line).collect();
        let created = self.add(lines, &request.body, None);
        if fault == Some(Fault::AnswerIsLost) {
            Err((StatusCode::BAD_GATEWAY, "bad gateway"))
        } else {
            Ok(created)
        }
    }

    /// Each request's id and body.
    fn items(&self, creation: &Value) -> Result<Vec<(String, Value)>, (StatusCode, &'static str)> {
        let (items, key): (Vec<Value>, _) = if self.protocol == Protocol::Messages {
            (list(&creation["requests"]).to_vec(), "params")
        } else {
            let file = creation["input_file_id"]
                .as_str()
                .and_then(|id| self.batches.files.get(id))
                .ok_or(NOT_FOUND)?;
            (file.lines().map(|line| line.parse().unwrap()).collect(), "body")
        };
        let endpoint = format!("/v1{}", self.route());
        let fits_openai = |item: &Value| {
            let is_routed =
                item["method"] == "POST" && item["url"] == endpoint && creation["endpoint"] == endpoint;
            is_routed && creation["completion_window"] == "24h"
        };
        let mut ids = HashSet::new();
        let item = |item: &Value| {
            let id = item["custom_id"].as_str()?;
            let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
            let is_valid = is_plain && (1..=64).contains(&id.len()) && ids.insert(id.to_owned());
            let fits = (key == "params" || fits_openai(item)) && item[key]["stream"] != true;
            (is_valid && fits).then(|| (id.into(), item[key].clone()))
        };
        items
            .iter()
            .map(item)
            .collect::<Option<_>>()
            .ok_or((StatusCode::BAD_REQUEST, "a request is malformed"))
    }

    fn answered(&mut self, id: &str, creation: &Received, body: Value) -> Value {
        let uri = self.route().parse().unwrap();
        let request = Received { uri, headers: creation.headers.clone(), raw: body.to_string(), body };
        let (status, body) = self.complete(&request, true);
        self.line(id, status, body)
    }

    fn line(&self, id: &str, status: StatusCode, body: Value) -> Value {
        match (self.protocol, status.is_success()) {
            (Protocol::Messages, true) => {
                json!({"custom_id": id, "result": {"type": "succeeded", "message": body}})
            }
            (Protocol::Messages, false) => {
                json!({"custom_id": id, "result": {"type": "errored", "error": body}})
            }
            _ => {
                json!({"custom_id": id, "response": {"status_code": status.as_u16(), "body": body}, "error": null})
            }
        }
    }

    fn unanswered(&self, id: &str, fault: Fault) -> Value {
        let (kind, code) = match fault {
            Fault::Expires => ("expired", "batch_expired"),
            Fault::IsCancelled => ("canceled", "batch_cancelled"),
            _ => {
                return self.line(
                    id,
                    StatusCode::INTERNAL_SERVER_ERROR,
                    crate::replies::error(self.protocol, "oops"),
                );
            }
        };
        match self.protocol {
            Protocol::Messages => json!({"custom_id": id, "result": {"type": kind}}),
            _ => json!({"custom_id": id, "response": null, "error": {"code": code, "message": "not run"}}),
        }
    }

    /// Stores a batch with its results, in another order than its requests, and describes it.
    fn add(&mut self, lines: Vec<Value>, creation: &Value, failure: Option<Value>) -> String {
        let number = self.batches.all.len();
        let id = format!("batch_{number}");
        let mut file = |name: String, is_in: &dyn Fn(&Value) -> bool| {
            let text: String =
                lines.iter().rev().filter(|line| is_in(line)).map(|line| format!("{line}\n")).collect();
            (!text.is_empty()).then(|| self.batches.files.insert(name.clone(), text)).map(|_| name)
        };
        let (under_way, ended) = if self.protocol == Protocol::Messages {
            file(id.clone(), &|_| true);
            let under_way = json!({
                "id": id,
                "created_at": format!("2027-01-01T00:{:02}:{:02}.5Z", number / 60, number % 60),
                "processing_status": "in_progress",
                "request_counts": {"processing": lines.len(), "succeeded": 0},
                "results_url": null,
            });
            (under_way, json!({"processing_status": "ended", "results_url": self.results_url(&id)}))
        } else {
            let is_reply = |line: &Value| line["response"]["status_code"] == 200;
            let under_way = json!({
                "id": id,
                "created_at": 1_800_000_000 + number,
                "status": "in_progress",
                "input_file_id": creation["input_file_id"],
                "metadata": creation["metadata"],
            });
            let ended = json!({
                "status": if failure.is_some() { "failed" } else { "completed" },
                "errors": failure.map(|error| json!({"data": [error]})),
                "output_file_id": file(format!("file-out-{number}"), &is_reply),
                "error_file_id": file(format!("file-errors-{number}"), &|line| !is_reply(line)),
            });
            (under_way, ended)
        };
        let created = under_way.to_string();
        self.batches.all.push(Batch { under_way, ended, looks: 0, is_deleted: false });
        created
    }

    fn results_url(&self, id: &str) -> String {
        format!("{}/v1/messages/batches/{id}/results", self.results_origin)
    }
}
