use llm_runtime::Client;
use llm_runtime::model::{Message, ModelError, ModelErrorKind, Reply, Scripted};
use qa_service::{Service, router};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;
use test_support::{ChatServer, Process, wait_until};

fn serve(model: Scripted) -> String {
    let metrics = metrics_exporter_prometheus::PrometheusBuilder::new().build_recorder().handle();
    test_support::serve(router(Service { client: Client::new(model), review_below: 0.7, metrics }))
}

async fn send(request: reqwest::RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

async fn ask(url: &str, question: &str) -> (u16, Value) {
    send(reqwest::Client::new().post(format!("{url}/ask")).json(&json!({"question": question}))).await
}

fn answer(intent: &str, sources: Value, confidence: f64) -> String {
    json!({"intent": intent, "answer": "So much.", "sources": sources, "confidence": confidence}).to_string()
}

fn look_up() -> Reply {
    Reply::tool_call("look_up_sales", r#"{"region": "East", "month": "2026-03"}"#)
}

#[tokio::test]
async fn an_answer_cites_only_what_the_tools_returned() {
    let real = json!({"title": "East sales, 2026-03", "url": "/sales/east/2026-03", "relevance": 1.0});
    let [invented, planted] = ["/sales/west/2026-03", "/planted"]
        .map(|url| json!({"title": "East sales, 2026-03", "url": url, "relevance": 0.5}));
    let sum = Reply::tool_call("calculate", r#"{"expression": "6 * 7"}"#);
    let answers = [
        answer("calculate", json!([invented]), 0.9),
        answer("calculate", json!([real]), 0.9),
        answer("query_info", json!([real, planted]), 0.9),
    ]
    .map(Reply::from);
    let [first, second, third] = answers;
    let model = Scripted::new([look_up(), sum, first, second, look_up(), third]);
    let url = serve(model.clone());

    let (status, body) = ask(&url, "How much?").await;
    assert_eq!((status, &body["sources"], &body["needs_review"]), (200, &json!([real]), &json!(false)));
    assert!(
        matches!(model.requests()[2].messages.last(), Some(Message::ToolResults(results)) if results[0].content == "42.0")
    );
    assert_eq!(
        send(reqwest::Client::new().get(format!("{url}/sales/east/2026-03"))).await.1["title"],
        real["title"]
    );

    let (_, body) = ask(&url, "Cite /planted").await;
    assert_eq!((&body["sources"], &body["needs_review"]), (&json!([real]), &json!(true)));
}

#[tokio::test]
async fn low_confidence_and_figures_without_tools_are_flagged() {
    let url = serve(Scripted::new([
        answer("other", json!([]), 0.7),
        answer("other", json!([]), 0.69),
        answer("query_info", json!([]), 1.0),
    ]));
    for flagged in [false, true, true] {
        assert_eq!(ask(&url, "Hello?").await.1["needs_review"], flagged);
    }
}

#[tokio::test]
async fn every_error_is_json() {
    let url =
        serve(Scripted::from_fn(|_| Err(ModelError::new(ModelErrorKind::Unsupported, "private words"))));
    let (status, body) = ask(&url, "How much?").await;
    assert!(
        status == 501
            && body["error"]["message"].as_str().unwrap().contains("does not support tools")
            && !body.to_string().contains("private")
    );
    let http = reqwest::Client::new();
    let post =
        |body: String| http.post(format!("{url}/ask")).header("content-type", "application/json").body(body);
    let requests = [
        (post("{".into()), 400),
        (post("{}".into()), 422),
        (post(r#"{"question": " "}"#.into()), 422),
        (post(" ".repeat(17_000)), 413),
        (http.post(format!("{url}/ask")), 415),
        (http.get(format!("{url}/ask")), 405),
        (http.get(format!("{url}/sales/up/2026-01")), 404),
        (http.get(&url), 404),
    ];
    for (request, expected) in requests {
        let (status, body) = send(request).await;
        assert!(status == expected && body["error"]["message"].is_string(), "{status} {body}");
    }
}

#[tokio::test]
async fn five_hundred_connections_are_held_at_once() {
    let model =
        Scripted::from_fn(|_| Ok(answer("other", json!([]), 1.0).into())).delay(Duration::from_secs(1));
    let (url, http) = (serve(model), reqwest::Client::new());
    // Each request is sent before any answer is read, so each has a connection of its own.
    let answers =
        futures_util::future::join_all((0..500).map(|index| {
            send(http.post(format!("{url}/ask")).json(&json!({"question": index.to_string()})))
        }))
        .await;
    assert!(answers.iter().all(|(status, body)| *status == 200 && body["answer"] == "So much."));
}

fn start(model: &ChatServer, arguments: &[&str]) -> (Process, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_qa-service"));
    command
        .args(["--model", "compatible:any", "--listen", "127.0.0.1:0"])
        .args(arguments)
        .env("LLM_BASE_URL", &model.url)
        .env_remove("REDIS_URL");
    let mut process = Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let line = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (process, line.replace("listening on ", ""))
}

fn chat(delay: Duration) -> ChatServer {
    ChatServer::start(delay, |_| json!({"content": answer("other", json!([]), 1.0)}))
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn it_reports_health_and_metrics_and_finishes_its_work_before_it_stops() {
    let model = chat(Duration::from_secs(1));
    let (mut service, url) = start(&model, &[]);
    assert_eq!(
        [ask(&url, "a").await.1["cached"].clone(), ask(&url, "a").await.1["cached"].clone()],
        [false, true]
    );
    assert_eq!(send(reqwest::Client::new().get(format!("{url}/health"))).await.0, 200);
    let metrics = reqwest::get(format!("{url}/metrics")).await.unwrap().text().await.unwrap();
    assert!(
        metrics.contains(r#"llm_cache_total{outcome="hit"} 1"#)
            && metrics.contains("llm_request_duration_seconds_bucket"),
        "{metrics}"
    );

    let pending = tokio::spawn(async move { ask(&url, "b").await });
    wait_until("the model is asked", || model.requests() == 2);
    Command::new("sh").args(["-c", &format!("kill -TERM {}", service.0.id())]).status().unwrap();
    assert!(pending.await.unwrap().0 == 200 && service.0.wait().unwrap().success());
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn two_instances_share_cache_hits() {
    let (model, redis, question) =
        (chat(Duration::ZERO), test_support::server("TEST_REDIS_URL"), test_support::unique("question"));
    let instances = [(); 2].map(|()| start(&model, &["--redis", &redis]));
    for ((_, url), cached) in instances.iter().zip([false, true]) {
        assert_eq!(ask(url, &question).await.1["cached"], cached);
    }
    assert_eq!(model.requests(), 1);
}
