//! 10,000 extractions, 500 at once, against a server in another process. It reads `/proc`, so it needs Linux.

use axum::body::Body;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use cpu_time::ProcessTime;
use futures_util::{StreamExt, stream};
use llm_runtime::model::{Provider, Scripted};
use llm_runtime::{Client, Dialect, LlmOutput, batch};
use runtime_tests::{ABOUT_LI_LEI, LI_LEI, Person};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

const CALLS: usize = 10_000;
const AT_ONCE: usize = 500;

async fn reply(uri: Uri, axum::Json(body): axum::Json<Value>) -> Response {
    let name = &body["messages"].as_array().unwrap().last().unwrap()["content"];
    let name = name.as_str().unwrap().rsplit(' ').next();
    let person = json!({"name": name, "age": 28, "email": "li@example.com"}).to_string();
    let completion = |content: &str| {
        let choice = json!({"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"});
        axum::Json(
            json!({"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": {"prompt_tokens": 90, "completion_tokens": 20, "total_tokens": 110}}),
        )
    };
    match if uri.path().starts_with("/faulty") { fastrand::u8(..25) } else { 25 } {
        0 => (StatusCode::TOO_MANY_REQUESTS, [("retry-after-ms", "200")]).into_response(),
        1 => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        2 => (StatusCode::BAD_GATEWAY, "<html>Bad Gateway</html>").into_response(),
        3 => Body::from_stream(stream::iter([Ok("{\"choices\""), Err(std::io::Error::other("reset"))]))
            .into_response(),
        4 => completion("").into_response(),
        _ => completion(&person).into_response(),
    }
}

/// Gives how many ended in the right value; any other end must be a typed error.
async fn ours(client: &Client) -> usize {
    let calls = stream::iter(0..CALLS).map(|index| {
        (index, client.extract::<Person>(format!("li@example.com is 28, and is called {index}")))
    });
    let check = |(index, result): (usize, Result<llm_runtime::Extraction<Person>, _>)| {
        result.map(|done| assert_eq!(done.value.name, index.to_string())).is_ok()
    };
    batch(calls, AT_ONCE).map(check).fold(0, async |right, is_right| right + usize::from(is_right)).await
}

/// The same request and the same reading of the reply, with nothing else.
async fn bare(http: &reqwest::Client, url: &str, system: &str, schema: &Value) {
    let call = async |index: usize| {
        let format = json!({"type": "json_schema", "json_schema": {"name": "Person", "schema": schema, "strict": false}});
        let body = json!({"model": "m", "messages": [{"role": "system", "content": system}, {"role": "user", "content": format!("li@example.com is 28, and is called {index}")}], "response_format": format});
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
        let reply = format!("[{}]", vec![LI_LEI; size / LI_LEI.len()].join(","));
        let call = || Client::new(Scripted::new([&reply])).extract::<Vec<Person>>(ABOUT_LI_LEI);
        println!(
            "streaming {size} bytes: snapshots {:.0?}, items {:.0?}",
            cpu(call().stream().count()).await,
            cpu(call().stream_items().count()).await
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
    let client =
        |path| Client::new(Provider::new("compatible:m").unwrap().base_url(&format!("{url}{path}")).unwrap());

    let right = ours(&client("/faulty")).await;
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    println!(
        "20% faults: {right} right, {} typed errors, {}",
        CALLS - right,
        status.lines().find(|line| line.starts_with("VmHWM")).unwrap()
    );

    let probe = Scripted::new([LI_LEI]);
    Client::new(probe.clone()).extract::<Person>(ABOUT_LI_LEI).await.unwrap();
    let (system, schema) =
        (probe.requests().remove(0).system, Value::from(Person::schema_for(Dialect::Local).unwrap()));
    let (client, http, endpoint) = (
        client(""),
        reqwest::Client::builder().no_proxy().build().unwrap(),
        format!("{url}/chat/completions"),
    );
    let mut best = [Duration::MAX; 2];
    for _ in 0..7 {
        best = [
            best[0].min(cpu(ours(&client)).await),
            best[1].min(cpu(bare(&http, &endpoint, &system, &schema)).await),
        ];
    }
    println!(
        "no faults: {:.0?} of CPU, bare reqwest and serde_json {:.0?}, ratio {:.2}",
        best[0],
        best[1],
        best[0].as_secs_f64() / best[1].as_secs_f64()
    );
    streaming().await;
}
