//! Set-up, and what differs between providers of one protocol.

use crate::model_error;
use llm_runtime::Client;
use llm_runtime::model::{Media, Model, ModelErrorKind, Provider};
use runtime_tests::Act::{Fail, Say};
use runtime_tests::{ABOUT_LI_LEI, LI_LEI, Mock, PROTOCOLS, Person};
use std::process::Command;

/// The path, headers and body of the request that a provider sends.
async fn sent(name: &str) -> runtime_tests::Received {
    let mock = Mock::start(PROTOCOLS[0], [Say(LI_LEI)]);
    let provider = Provider::new(name).unwrap().base_url(&mock.url).unwrap().api_key("key");
    let _ = Client::new(provider).max_tokens(9, 9).extract::<Person>(ABOUT_LI_LEI).await;
    mock.received().remove(0)
}

#[tokio::test]
async fn each_compatible_row_sends_what_its_server_takes() {
    let rows = [
        ("deepseek:m", "/chat/completions", "json_object", "max_tokens", "authorization"),
        ("qwen:m", "/chat/completions", "json_object", "max_tokens", "authorization"),
        ("openrouter:a/b:free", "/chat/completions", "json_schema", "max_tokens", "authorization"),
        ("azure:m", "/openai/v1/chat/completions", "json_schema", "max_completion_tokens", "api-key"),
        ("vllm:m", "/v1/chat/completions", "json_schema", "max_tokens", "authorization"),
        ("llama.cpp:m", "/v1/chat/completions", "json_schema", "max_tokens", "authorization"),
    ];
    for (name, path, format, limit, header) in rows {
        let sent = sent(name).await;
        assert_eq!(
            (sent.uri.path(), &sent.body["response_format"]["type"], &sent.body[limit]),
            (path, &format.into(), &9.into()),
            "{name}"
        );
        assert_eq!(sent.body["model"], name.split_once(':').unwrap().1);
        assert!(sent.headers.contains_key(header), "{name}");
        assert_eq!(
            sent.body["messages"].to_string().contains("age"),
            !name.starts_with("azure"),
            "{name}: only Azure shows the schema itself"
        );
        assert_eq!(sent.body["provider"]["require_parameters"] == true, name.starts_with("openrouter"));
    }
}

#[tokio::test]
async fn a_model_name_stays_one_segment_of_the_path() {
    assert_eq!(
        sent("gemini:../a?b#c").await.uri.to_string(),
        "/v1beta/models/..%2Fa%3Fb%23c:generateContent"
    );
}

#[test]
fn abilities_are_stated_and_never_guessed_from_the_address() {
    let openai = Provider::new("openai:m").unwrap();
    assert_eq!(openai.info().server, Some(("api.openai.com".into(), 443)));
    let stated = openai.clone().abilities(|info| info.shows_schema = false);
    for url in ["https://api.openai.com/v1", "https://api.openai.com/v1/", "http://127.0.0.1:1/v1"] {
        assert!(openai.clone().base_url(url).unwrap().info().shows_schema);
        assert!(!stated.clone().base_url(url).unwrap().info().shows_schema);
    }
    for (name, temperature) in
        [("ollama", Some(0.0)), ("compatible", Some(0.0)), ("openai", None), ("qwen", None)]
    {
        assert_eq!(Provider::new(&format!("{name}:m")).unwrap().info().temperature, temperature);
    }
}

#[tokio::test]
async fn a_temperature_in_the_body_wins() {
    let chat = Mock::start(PROTOCOLS[0], [Say(LI_LEI)]);
    let ollama = Mock::start(PROTOCOLS[4], [Say(LI_LEI)]);
    let options = serde_json::json!({"temperature": 0.7});
    for provider in
        [chat.provider().body_field("temperature", 0.7), ollama.provider().body_field("options", options)]
    {
        Client::new(provider).temperature(0.0).extract::<Person>(ABOUT_LI_LEI).await.unwrap();
    }
    assert_eq!(chat.received()[0].body["temperature"], 0.7);
    assert_eq!(ollama.received()[0].body["options"]["temperature"], 0.7);
}

#[tokio::test]
async fn a_quota_error_is_a_rate_limit_for_qwen_alone() {
    let mock = Mock::start(
        (PROTOCOLS[0].0, "qwen"),
        [Fail(429, Vec::new(), r#"{"error": {"code": "insufficient_quota"}}"#.into())],
    );
    let provider = Provider::new("qwen:m").unwrap().base_url(&mock.url).unwrap().api_key(runtime_tests::KEY);
    assert_eq!(
        model_error(&Client::new(provider).retries(0).extract::<Person>(ABOUT_LI_LEI).await.unwrap_err()),
        ModelErrorKind::RateLimited
    );
}

#[tokio::test]
async fn a_pdf_is_refused_before_sending_where_it_would_be_lost() {
    let mock = Mock::start(PROTOCOLS[4], []);
    assert_eq!(
        model_error(&mock.client().extract::<Person>("").media(Media::pdf("")).await.unwrap_err()),
        ModelErrorKind::Unsupported
    );
    assert!(mock.received().is_empty());
}

#[tokio::test]
async fn a_users_http_settings_apply_but_follow_no_redirect() {
    let elsewhere = Mock::start(PROTOCOLS[0], []);
    for protocol in PROTOCOLS {
        let mock =
            Mock::start(protocol, [Fail(307, vec![("location", elsewhere.url.clone())], String::new())]);
        let http =
            reqwest::Client::builder().user_agent("mine").redirect(reqwest::redirect::Policy::limited(5));
        let client = Client::new(mock.provider().http_client(http).unwrap());
        assert_eq!(
            model_error(&client.extract::<Person>(ABOUT_LI_LEI).await.unwrap_err()),
            ModelErrorKind::Config
        );
        assert_eq!(mock.received()[0].headers["user-agent"], "mine");
    }
    assert!(elsewhere.received().is_empty());
}

/// No request is made.
#[test]
fn a_bare_ollama_host_is_plain_http_unless_it_is_the_cloud() {
    let cloud = "https://ollama.com";
    for (host, origin) in [
        ("ollama.com", cloud),
        ("Ollama.com/", cloud),
        ("ollama.com:443", cloud),
        ("localhost", "http://localhost:11434"),
    ] {
        let provider = format!("{:?}", Provider::new("ollama:m").unwrap().base_url(host).unwrap());
        assert!(provider.contains(&format!("{origin:?}")), "{provider}");
    }
}

/// The environment belongs to the whole process, so this runs in a child.
#[test]
fn the_environment_sets_a_provider_up_with_its_own_key_alone() {
    if let Ok(name) = std::env::var("CHILD_MODEL") {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        return println!(
            "{}",
            runtime
                .block_on(async { Client::from_env(&name)?.retries(0).extract::<Person>(ABOUT_LI_LEI).await })
                .unwrap_err()
        );
    }
    let child = |name: &str, variables: &[(&str, &str)]| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(["--nocapture", "providers::the_environment"])
            .env_clear()
            .env("CHILD_MODEL", name)
            .env("OPENAI_API_KEY", "openai-key");
        String::from_utf8(command.envs(variables.iter().copied()).output().unwrap().stdout).unwrap()
    };
    let mock = Mock::start(PROTOCOLS[0], []);
    child(
        "openai:m",
        &[
            ("OPENAI_BASE_URL", &format!("{}/v1/", mock.url)),
            ("OPENAI_ORG_ID", "org"),
            ("OPENAI_PROJECT_ID", "project"),
        ],
    );
    child("anthropic:m", &[("ANTHROPIC_BASE_URL", &mock.url), ("ANTHROPIC_AUTH_TOKEN", "token\n")]);
    child("ollama:m:1b", &[("OLLAMA_HOST", &mock.url.replace("http://127.0.0.1", "0.0.0.0"))]);
    child("compatible:m", &[("LLM_BASE_URL", &mock.url), ("OPENAI_ORG_ID", "org")]);
    child("qwen:m", &[("DASHSCOPE_COMPATIBLE_BASE_URL", &mock.url), ("DASHSCOPE_API_KEY", "qwen")]);
    child(
        "azure:m",
        &[
            ("AZURE_OPENAI_ENDPOINT", &mock.url),
            ("AZURE_OPENAI_API_KEY", "key"),
            ("AZURE_OPENAI_AD_TOKEN", "ad"),
        ],
    );
    let received = mock.received();
    assert_eq!(
        [&received[0].headers["openai-organization"], &received[0].headers["openai-project"]],
        ["org", "project"]
    );
    let is_openai = |sent: &runtime_tests::Received| sent.uri == "/v1/responses";
    assert!(received.iter().all(|sent| sent.headers.contains_key("openai-organization") == is_openai(sent)));
    let mut sent: Vec<_> = mock
        .received()
        .iter()
        .map(|sent| format!("{} {:?}", sent.uri, sent.headers.get("authorization")))
        .collect();
    // A request that is refused is sent again with fewer settings.
    sent.dedup();
    assert_eq!(
        sent,
        [
            r#"/v1/responses Some("Bearer openai-key")"#,
            r#"/v1/messages Some("Bearer token")"#,
            "/api/chat None",
            "/chat/completions None",
            r#"/chat/completions Some("Bearer qwen")"#,
            r#"/openai/v1/chat/completions Some("Bearer ad")"#,
        ]
    );
    assert!(child("deepseek:m", &[]).contains("set DEEPSEEK_API_KEY"));
    assert!(child("azure:m", &[]).contains("set AZURE_OPENAI_ENDPOINT"));
    assert!(child("gpt", &[]).contains("provider:model"));
}
