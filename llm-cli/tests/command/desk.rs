//! A folder to work in, and a model to work with.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::{Json, Router};
use serde_json::{Value, json};
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicUsize};
use std::time::Duration;
use tempfile::TempDir;
use test_support::{Process, wait_until};

pub const TICKET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/ticket.json");
pub const RUN: &[&str] = &["run", "--schema", TICKET, "--model", "compatible:any"];

/// It answers with a ticket whose summary is the text, or with the JSON after `answer `.
/// `hopeless` gets prose, `poison` a 500, and a text that starts with `slow` waits until slow texts are let through.
/// `too long` gets a 400, and so does `forbidden` anywhere in a request.
#[derive(Default)]
pub struct Model {
    /// The status of every response, unless it is 0.
    pub status: AtomicU16,
    pub lets_slow_through: AtomicBool,
    pub last_request: std::sync::Mutex<Value>,
    requests: AtomicUsize,
}

impl Model {
    /// Also gives its address.
    pub fn start() -> (Arc<Self>, String) {
        let model = Arc::new(Self::default());
        let served = model.clone();
        let answer = async move |Json(body): Json<Value>| served.answer(&body["messages"]).await;
        (model, test_support::serve(Router::new().fallback(answer)))
    }

    async fn answer(&self, messages: &Value) -> axum::response::Response {
        self.requests.fetch_add(1, SeqCst);
        // Examples come before the input, and a re-ask after it.
        let is_input =
            |turn: &&Value| turn["role"] == "user" && !turn["content"].to_string().contains("cannot be used");
        let input = messages.as_array().unwrap().iter().rfind(is_input);
        self.last_request.lock().unwrap().clone_from(messages);
        let text = input.unwrap()["content"].clone();
        // With pictures, the content is a list of parts.
        let in_parts = || text.as_array()?.iter().find_map(|part| part["text"].as_str());
        let text = text.as_str().or_else(in_parts).unwrap();
        while text.starts_with("slow") && !self.lets_slow_through.load(SeqCst) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        let status = match text {
            _ if text.contains("poison") => 500,
            _ if text.contains("too long") || messages.to_string().contains("forbidden") => 400,
            _ => self.status.load(SeqCst),
        };
        if let Ok(status) = StatusCode::from_u16(status) {
            let body = Json(json!({"error": {"message": "the mock refuses"}}));
            return (status, [("retry-after-ms", "1")], body).into_response();
        }
        let content = match text.split_once("answer ") {
            Some((_, rest)) => rest.lines().next().unwrap().into(),
            None if text == "hopeless" => "No idea.".into(),
            None => json!({"summary": text, "topic": "other", "urgent": false}).to_string(),
        };
        let choice = json!({"message": {"content": content}, "finish_reason": "stop"});
        Json(json!({"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}}))
            .into_response()
    }

    pub fn requests(&self) -> usize {
        self.requests.load(SeqCst)
    }

    pub fn wait_for_requests(&self, count: usize) {
        wait_until("the model has been asked", || self.requests() >= count);
    }
}

pub struct Desk {
    folder: TempDir,
    pub model: Arc<Model>,
    url: String,
}

#[derive(Debug)]
pub struct Ended {
    pub code: i32,
    pub out: String,
    pub errors: String,
}

impl Desk {
    pub fn new() -> Self {
        let (model, url) = Model::start();
        Self { folder: TempDir::new().unwrap(), model, url }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&[&str]]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_llm-extract"));
        command.current_dir(&self.folder).args(arguments.concat()).env("LLM_BASE_URL", &self.url);
        command
    }

    pub fn start(&self, arguments: &[&[&str]]) -> Process {
        Process(self.command(arguments).stderr(Stdio::null()).spawn().unwrap())
    }

    pub fn call(&self, arguments: &[&[&str]]) -> Ended {
        self.pipe("", arguments)
    }

    pub fn pipe(&self, input: &str, arguments: &[&[&str]]) -> Ended {
        let mut command = self.command(arguments);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ended { code: output.status.code().unwrap(), out, errors }
    }
}

impl Ended {
    /// Asserts the exit code, and some words on standard error.
    #[track_caller]
    pub fn says(self, code: i32, words: &str) -> Self {
        assert!(self.code == code && self.errors.contains(words), "wanted {code} and {words:?}: {self:#?}");
        self
    }
}

/// In the order of their inputs.
pub fn records(lines: &str) -> Vec<Value> {
    let mut records: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    records.sort_by_key(|record| (record["file"].as_str().map(String::from), record["line"].as_u64()));
    records
}

/// The id of each record, with its summary or its kind of error.
pub fn outcomes(lines: &str) -> Value {
    let outcome = |record: &Value| {
        json!([record["id"], record["value"]["summary"].as_str().or(record["error"]["kind"].as_str())])
    };
    records(lines).iter().map(outcome).collect()
}

/// JSON Lines with the ids from 1 and the texts `row 1` and so on.
pub fn rows(count: usize) -> String {
    (1..=count).map(|id| json!({"id": id, "text": format!("row {id}")}).to_string() + "\n").collect()
}

/// The [`outcomes`] that [`rows`] should have.
pub fn all_rows(count: usize) -> Value {
    (1..=count).map(|id| json!([id, format!("row {id}")])).collect()
}
