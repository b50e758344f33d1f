//! Thousands of extractions, 500 at once, against a server in another process. It reads `/proc`, so it needs Linux.

use axum::body::Body;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use cpu_time::ProcessTime;
use futures_util::{StreamExt, stream};
use llm_runtime::model::{Protocol, Provider, Scripted};
use llm_runtime::{Client, batch};
use runtime_tests::{ABOUT_LI_LEI, Act, LI_LEI, Limit, Mock, Person};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

const CALLS: usize = 10_000;
const LIMITED_CALLS: usize = 2_000;
const AT_ONCE: usize = 500;

static WINDOW: LazyLock<Limit> = LazyLock::new(|| Limit::new(None));
static BUCKET: LazyLock<Limit> = LazyLock::new(|| Limit::new(Some(100.0)));

fn text(index: usize) -> String {
    format!("li@example.com is 28, and is called {index}")
}

/// As Chat Completions gives them, for tokens of four bytes.
fn logprobs(content: &str) -> Value {
    let token = |bytes| json!({"token": str::from_utf8(bytes).unwrap(), "logprob": -0.01, "bytes": bytes, "top_logprobs": []});
    json!({"content": Value::from_iter(content.as_bytes().chunks(4).map(token))})
}

/// The first segment of the path says how the server behaves.
async fn reply(uri: Uri, axum::Json(body): axum::Json<Value>) -> Response {
    let behaviour = uri.path().split('/').nth(1).unwrap();
    if (behaviour == "window" && !WINDOW.admits()) || (behaviour == "bucket" && !BUCKET.admits()) {
        return (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")]).into_response();
    }
    let name = &body["messages"].as_array().unwrap().last().unwrap()["content"];
    let name = name.as_str().unwrap().rsplit(' ').next();
    let person = json!({"name": name, "age": 28, "email": "li@example.com"}).to_string();
    let completion = |content: &str| {
        let logprobs = (behaviour == "logprobs" && body["logprobs"] == true).then(|| logprobs(content));
        let choice = json!({"index": 0, "logprobs": logprobs, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"});
        axum::Json(
            json!({"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": {"prompt_tokens": 90, "completion_tokens": 20, "total_tokens": 110}}),
        )
    };
    match if behaviour == "faulty" { fastrand::u8(..25) } else { 25 } {
        0 => (StatusCode::TOO_MANY_REQUESTS, [("retry-after-ms", "200")]).into_response(),
        1 => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        2 => (StatusCode::BAD_GATEWAY, "<html>Bad Gateway</html>").into_response(),
        3 => Body::from_stream(stream::iter([Ok("{\"choices\""), Err(std::io::Error::other("reset"))]))
            .into_response(),
        4 => completion("").into_response(),
        _ => completion(&person).into_response(),
    }
}

/// Gives how many ended in the right value, and the requests of all. Any other end must be a typed error.
async fn ours(client: &Client, calls: usize) -> (usize, usize) {
    let calls = stream::iter(0..calls).map(|index| (index, client.extract::<Person>(text(index))));
    let mut results = batch(calls, AT_ONCE);
    let mut right = 0;
    let mut requests = 0;
    while let Some((index, result)) = results.next().await {
        requests += result.as_ref().map_or_else(|error| error.attempts.len(), |done| done.attempts.len());
        right += usize::from(result.map(|done| assert_eq!(done.value.name, index.to_string())).is_ok());
    }
    (right, requests)
}

/// The same request and the same reading of the reply, with nothing else.
async fn bare(http: &reqwest::Client, url: &str, request: &Value) {
    let call = async |index: usize| {
        let mut body = request.clone();
        body["messages"][1]["content"] = text(index).into();
        let response = http
            .post(url)
            .header("content-type", "application/json")
            .body(serde_json::to_vec(&body).unwrap())
            .send()
            .await
            .unwrap();
        let response: Value = serde_json::from_slice(&response.bytes().await.unwrap()).unwrap();
        let person: Person =
            serde_json::from_str(response["choices"][0]["message"]["content"].as_str().unwrap()).unwrap();
        assert_eq!(person.name, index.to_string());
    };
    stream::iter(0..CALLS).map(call).buffer_unordered(AT_ONCE).count().await;
}

async fn cpu(work: impl Future) -> Duration {
    let started = ProcessTime::now();
    work.await;
    started.elapsed()
}

async fn streaming() {
    for size in [200_000, 2_000_000] {
        // Equal rows would be stopped as a loop.
        let row = |number| json!({"name": format!("person {number}"), "age": 28}).to_string();
        let reply = format!("[{}]", Vec::from_iter((0..size / 32).map(row)).join(","));
        let call = || Client::new(Scripted::new([&reply])).extract::<Vec<Person>>(&reply);
        println!(
            "streaming {size} bytes: snapshots {:.0?}, items {:.0?}",
            cpu(call().stream().for_each(async |event| drop(event.unwrap()))).await,
            cpu(call().stream_items().for_each(async |event| drop(event.unwrap()))).await
        );
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    if std::env::args().any(|argument| argument == "serve") {
        println!("{}", test_support::serve(axum::Router::new().fallback(reply)));
        return std::future::pending().await;
    }
    let mut server = test_support::Process(
        Command::new(std::env::current_exe().unwrap()).arg("serve").stdout(Stdio::piped()).spawn().unwrap(),
    );
    let url = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let client = |path| {
        Client::new(
            Provider::new("compatible:some-model").unwrap().base_url(&format!("{url}{path}")).unwrap(),
        )
    };

    let started = Instant::now();
    let (right, requests) = ours(&client("/faulty"), CALLS).await;
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let memory = status.lines().find(|line| line.starts_with("VmHWM")).unwrap();
    println!(
        "20% faults: {right} right, {} typed errors, {requests} requests, {:.0?}, {memory}",
        CALLS - right,
        started.elapsed()
    );

    for path in ["/window", "/bucket"] {
        let started = Instant::now();
        let (right, requests) = ours(&client(path), LIMITED_CALLS).await;
        println!(
            "100 a second, {path}: {right} of {LIMITED_CALLS} right, {requests} requests, {:.0?}",
            started.elapsed()
        );
    }

    let probe = Mock::start((Protocol::Chat, "compatible"), [Act::Say(LI_LEI)]);
    probe.client().extract::<Person>(ABOUT_LI_LEI).await.unwrap();
    let request = probe.received().remove(0).body;
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    for path in ["/plain", "/logprobs"] {
        let client = client(path);
        let endpoint = format!("{url}{path}/chat/completions");
        let mut best = [Duration::MAX; 2];
        for _ in 0..7 {
            best[0] =
                best[0].min(cpu(async { assert_eq!(ours(&client, CALLS).await, (CALLS, CALLS)) }).await);
            best[1] = best[1].min(cpu(bare(&http, &endpoint, &request)).await);
        }
        let ratio = best[0].as_secs_f64() / best[1].as_secs_f64();
        println!(
            "no faults, {path}: {:.0?} of CPU, bare reqwest and serde_json {:.0?}, ratio {ratio:.2}",
            best[0], best[1]
        );
    }
    streaming().await;
}
