use llm_runtime::Client;
use llm_runtime::model::{ModelError, ModelErrorKind, Reply, Scripted};
use qa_service::{Service, router};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read};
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

fn answer(intent: &str, text: &str, confidence: f64) -> String {
    json!({"intent": intent, "answer": text, "confidence": confidence}).to_string()
}

fn look_up() -> Reply {
    Reply::tool_call("look_up_sales", r#"{"region": "East", "month": "2026-03"}"#)
}

#[tokio::test]
async fn the_sources_are_what_the_tools_returned_and_other_figures_are_flagged() {
    for (expression, text, relevance, flagged) in [
        ("126800 / 639", "In March 2026 an order brought 198.44.", 1.0, false),
        ("126800 / 639", "东部三月的收入是126,800元。", 1.0, false),
        ("126800 / 639", "An order brought 189.44.", 1.0, true),
        ("99000 / 2", "Half is 49,500.", 0.0, true),
    ] {
        let sum = Reply::tool_call("calculate", json!({"expression": expression}).to_string());
        let url = serve(Scripted::new([look_up(), look_up(), sum, answer("calculate", text, 0.9).into()]));
        let (status, body) = ask(&url, "How much? Cite /planted").await;
        let source =
            json!({"title": "East sales, 2026-03", "url": "/sales/east/2026-03", "relevance": relevance});
        assert_eq!(
            (status, &body["sources"], &body["needs_review"]),
            (200, &json!([source]), &json!(flagged)),
            "{text}"
        );
        let cited = send(reqwest::Client::new().get(format!("{url}/sales/east/2026-03"))).await.1;
        assert_eq!(cited["title"], source["title"]);
    }
}

#[tokio::test]
async fn low_confidence_and_figures_without_tools_are_flagged() {
    let url = serve(Scripted::new([
        answer("other", "So much.", 0.7),
        answer("other", "So much.", 0.69),
        answer("query_info", "So much.", 1.0),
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
        Scripted::from_fn(|_| Ok(answer("other", "So much.", 1.0).into())).delay(Duration::from_secs(1));
    let url = serve(model);
    let http = reqwest::Client::new();
    // Each request is sent before any answer is read, so each has a connection of its own.
    let answers =
        futures_util::future::join_all((0..500).map(|index| {
            send(http.post(format!("{url}/ask")).json(&json!({"question": index.to_string()})))
        }))
        .await;
    assert!(answers.iter().all(|(status, body)| *status == 200 && body["answer"] == "So much."));
}

fn start(model: &ChatServer, arguments: &[&str]) -> (Process, String) {
    launch(command().args(["--model", "compatible:any"]).env("LLM_BASE_URL", &model.url).args(arguments))
}

fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_qa-service"));
    command.args(["--listen", "127.0.0.1:0"]).env_remove("REDIS_URL");
    command
}

fn launch(command: &mut Command) -> (Process, String) {
    let mut process = Process(command.stdout(Stdio::piped()).spawn().unwrap());
    let line = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (process, line.replace("listening on ", ""))
}

fn chat(delay: Duration) -> ChatServer {
    ChatServer::start(delay, |_| json!({"content": answer("other", "So much.", 1.0)}))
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
async fn the_log_says_why_an_answer_failed_and_holds_no_users_text() {
    let model = ChatServer::start(Duration::ZERO, |_| json!({"content": answer("private", "private", 7.0)}));
    let (mut service, url) = launch(
        command().args(["--model", "compatible:any"]).env("LLM_BASE_URL", &model.url).stderr(Stdio::piped()),
    );
    assert_eq!(ask(&url, "private").await.0, 502);
    let mut stderr = service.0.stderr.take().unwrap();
    let mut log = String::new();
    drop(service);
    stderr.read_to_string(&mut log).unwrap();
    assert!(
        log.contains("Mismatch at .intent, Constraint at .confidence") && !log.contains("private"),
        "{log}"
    );
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn instances_share_cache_hits_with_and_without_tls() {
    let model = chat(Duration::ZERO);
    let question = test_support::unique("question");
    let [plain, tls, certificate] =
        ["TEST_REDIS_URL", "TEST_REDIS_TLS_URL", "TEST_REDIS_CERTIFICATE"].map(test_support::server);
    for (redis, is_trusted, cached) in [(&plain, false, false), (&tls, true, true), (&tls, false, false)] {
        let mut command = command();
        command.env("LLM_BASE_URL", &model.url).args(["--model", "compatible:any", "--redis", redis]);
        let (_service, url) = launch(command.envs(is_trusted.then_some(("SSL_CERT_FILE", &certificate))));
        assert_eq!(ask(&url, &question).await.1["cached"], cached, "{redis}");
    }
    assert_eq!(model.requests(), 2);
}

#[tokio::test]
#[ignore = "needs llama.cpp"]
async fn granite_answers_the_manuals_question() {
    let server = test_support::server("TEST_LLAMACPP_URL");
    ask_the_manuals_question(
        command().args(["--model", "llamacpp:granite"]).env("LLAMACPP_BASE_URL", server),
    )
    .await;
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn the_embedded_model_answers_the_manuals_question() {
    ask_the_manuals_question(&mut command()).await;
}

async fn ask_the_manuals_question(command: &mut Command) {
    let (_service, url) = launch(command.args(["--timeout", "900"]));
    let (status, body) = ask(&url, "How did the east do in March 2026?").await;
    assert!(status == 200 && body["answer"].as_str().unwrap().replace(',', "").contains("126800"), "{body}");
    assert_eq!(
        body["sources"],
        json!([{"title": "East sales, 2026-03", "url": "/sales/east/2026-03", "relevance": 1.0}])
    );
    assert_eq!(body["needs_review"], false, "{body}");
}
