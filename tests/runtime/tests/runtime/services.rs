//! What one service needs, beyond its protocol. The mocks refuse the rest.

use crate::contract::{CALLS, age_tool, status};
use crate::finish;
use crate::logprobs::{complete, request};
use llm_runtime::model::Protocol::{Chat, Gemini, Messages, Ollama, Responses};
use llm_runtime::model::{Model, ModelErrorKind, Reasoning, Request, Stop};
use llm_runtime::{Client, LlmOutput};
use runtime_tests::Act::{Cut, Fail, Say};
use runtime_tests::{ABOUT_LI_LEI, LI_LEI, Mock, PROTOCOLS, Person, li_lei};
use serde::Deserialize;
use serde_json::{Value, json};

#[tokio::test]
async fn each_service_takes_examples_tools_handed_over_calls_and_a_re_ask() {
    let chat = ["openrouter", "deepseek", "qwen", "azure", "vllm", "llamacpp"].map(|name| (Chat, name));
    for service in chat.into_iter().chain([(Responses, "llamacpp")]) {
        for streamed in [false, true] {
            let first = Mock::start(PROTOCOLS[4], [CALLS, status(402, "")]);
            let mock = Mock::start(service, [CALLS, Say(r#"{"name": "李雷", "age": 200}"#), Say(LI_LEI)]);
            let client =
                first.client().fallback(Client::new(mock.provider().protocol(service.0)).max_tokens(99, 99));
            let call = client.extract::<Person>(ABOUT_LI_LEI).example("李雷, 28", &li_lei()).tool(age_tool());
            let done = finish(call, streamed).await.unwrap_or_else(|error| panic!("{service:?}: {error}"));
            assert_eq!((done.value, mock.received().len()), (li_lei(), 3), "{service:?}");
        }
    }
}

fn thinking(reasoning: Reasoning) -> Request {
    let mut request = request("text");
    request.reasoning = Some(reasoning);
    request.logprobs = false;
    request
}

#[tokio::test]
async fn each_service_gets_its_own_word_for_reasoning() {
    let cases = [
        ((Chat, "openai-chat"), "/reasoning_effort", json!(["none", "high"])),
        ((Responses, "openai"), "/reasoning/effort", json!(["none", "high"])),
        ((Messages, "anthropic"), "/thinking/type", json!(["disabled", "adaptive"])),
        ((Messages, "anthropic"), "/output_config/effort", json!([null, "high"])),
        ((Gemini, "gemini"), "/generationConfig/thinkingConfig/thinkingLevel", json!(["MINIMAL", "HIGH"])),
        ((Ollama, "ollama"), "/think", json!([false, "high"])),
        ((Chat, "llamacpp"), "/chat_template_kwargs/enable_thinking", json!([false, true])),
        ((Chat, "deepseek"), "/thinking/type", json!(["disabled", null])),
        ((Chat, "qwen"), "/enable_thinking", json!([false, true])),
        ((Chat, "openrouter"), "/reasoning/effort", json!(["none", "high"])),
    ];
    for (service, place, expected) in cases {
        let mock = Mock::start(service, [Say(LI_LEI), Say(LI_LEI)]);
        for reasoning in [Reasoning::Off, Reasoning::High] {
            assert_eq!(complete(&mock.provider(), &thinking(reasoning), false).await.unwrap().text, LI_LEI);
        }
        assert_eq!(sent_at(&mock, place), expected, "{service:?}");
    }
}

pub fn sent_at(mock: &Mock, place: &str) -> Value {
    mock.received().iter().map(|sent| sent.body.pointer(place).cloned()).collect()
}

#[tokio::test]
async fn anthropic_caches_up_to_the_input() {
    let mock = Mock::start(PROTOCOLS[2], [Say(LI_LEI)]);
    let call = mock.client().extract::<Person>(ABOUT_LI_LEI).example("李雷, 28", &li_lei());
    call.example("李雷 (28)", &li_lei()).await.unwrap();
    let sent = mock.received().remove(0);
    let turns = sent.body["messages"].as_array().unwrap();
    for block in [&sent.body["system"][0], &turns[turns.len() - 2]["content"][0]] {
        assert_eq!(block["cache_control"]["type"], "ephemeral");
    }
    assert_eq!(sent.raw.matches("cache_control").count(), 2);
    assert!(sent.body["output_config"].to_string().contains("@"), "the pattern is still told");
}

#[tokio::test]
async fn a_local_model_thinks_only_when_asked_and_then_not_greedily() {
    let cases = [
        ((Ollama, "ollama"), "/think", json!(false), "/options/temperature"),
        ((Chat, "llamacpp"), "/chat_template_kwargs/enable_thinking", json!(false), "/temperature"),
        ((Chat, "vllm"), "/chat_template_kwargs/enable_thinking", json!(false), "/temperature"),
        ((Chat, "compatible"), "/reasoning_effort", json!("none"), "/temperature"),
    ];
    for (service, place, off, temperature) in cases {
        let mock = Mock::start(service, vec![Say(LI_LEI); 3]);
        let thinking = mock.client().reasoning(Reasoning::Low);
        for client in [mock.client(), thinking.clone(), thinking.temperature(0.0)] {
            client.extract::<Person>(ABOUT_LI_LEI).await.unwrap();
        }
        assert_eq!(sent_at(&mock, place)[0], off, "{service:?}");
        assert_eq!(sent_at(&mock, temperature), json!([0.0, null, 0.0]), "{service:?}");
    }
}

#[tokio::test]
async fn a_hosted_model_has_room_to_reason_and_more_after_a_cut_off() {
    for (service, place, without) in
        [(PROTOCOLS[1], "/max_output_tokens", 4_096), (PROTOCOLS[2], "/max_tokens", 16_384)]
    {
        let mock = Mock::start(service, [Cut(""), Say(LI_LEI), Say(LI_LEI), Say(LI_LEI)]);
        let stated = Client::new(mock.provider().abilities(|info| info.max_tokens = Some(8_192)));
        for client in [mock.client(), mock.client().reasoning(Reasoning::Off), stated] {
            client.extract::<Person>(ABOUT_LI_LEI).await.unwrap();
        }
        assert_eq!(sent_at(&mock, place), json!([25_000, 64_000, without, 8_192]));
    }
}

#[tokio::test]
async fn ollama_does_not_penalise_copying() {
    let own = Mock::start((Ollama, "ollama"), [Say(LI_LEI)]);
    let chat = Mock::start((Chat, "ollama"), [Say(LI_LEI)]);
    complete(&own.provider(), &request("text"), false).await.unwrap();
    complete(&chat.provider().protocol(Chat), &request("text"), false).await.unwrap();
    assert_eq!(sent_at(&own, "/options/repeat_penalty"), json!([1]));
    assert_eq!(sent_at(&own, "/options/presence_penalty"), json!([0]));
    assert_eq!(sent_at(&chat, "/presence_penalty"), json!([0]));
}

#[tokio::test]
async fn openrouter_gets_the_schema_that_the_models_maker_takes() {
    for model in ["anthropic/claude", "google/gemini", "openai/gpt"] {
        let mock = Mock::start((Chat, "openrouter"), [Say(LI_LEI)]);
        let done = Client::new(mock.provider_of(model)).extract::<Person>(ABOUT_LI_LEI).await;
        assert_eq!(done.unwrap_or_else(|error| panic!("{model}: {error}")).value, li_lei());
        assert_eq!(sent_at(&mock, "/response_format/json_schema/strict"), json!([true]));
    }
}

#[tokio::test]
async fn the_probe_for_long_input_leaves_ollamas_model_loaded() {
    let mock = Mock::start((Chat, "ollama"), [Say(""), Say(LI_LEI)]);
    complete(&mock.provider().protocol(Chat), &request(&"long ".repeat(500)), false).await.unwrap();
    assert_eq!(sent_at(&mock, "/truncate"), json!([false, null]));
}

#[derive(Debug, PartialEq, Deserialize, LlmOutput)]
struct Payment {
    payer: String,
    #[serde(flatten)]
    means: Means,
}

#[derive(Debug, PartialEq, Deserialize, LlmOutput)]
#[serde(tag = "kind")]
enum Means {
    Card { digits: String },
    Cash,
}

#[tokio::test]
async fn objects_in_a_union_begin_differently_for_openai() {
    for service in &PROTOCOLS[..2] {
        let mock = Mock::start(*service, [Say(r#"[{"kind": "Cash", "payer": "李雷"}]"#)]);
        let done = mock.client().extract::<Vec<Payment>>("李雷 paid cash").await.unwrap();
        assert_eq!(done.value, [Payment { payer: "李雷".into(), means: Means::Cash }]);
        assert_eq!(mock.received()[0].raw.matches(r#""properties":{"kind":"#).count(), 2);
    }
}

#[derive(Debug, Deserialize, LlmOutput)]
struct Level<T> {
    inner: T,
}

#[tokio::test]
async fn a_schema_too_deep_for_azure_to_enforce_is_still_sent() {
    let reply = r#"{"inner": {"inner": {"inner": {"inner": {"inner": {"inner": 28}}}}}}"#;
    let mock = Mock::start((Chat, "azure"), [Say(LI_LEI), Say(reply)]);
    mock.client().extract::<Person>(ABOUT_LI_LEI).await.unwrap();
    let deep = mock.client().extract::<Level<Level<Level<Level<Level<Level<u8>>>>>>>("28").await.unwrap();
    assert_eq!(deep.value.inner.inner.inner.inner.inner.inner, 28);
    assert_eq!(sent_at(&mock, "/response_format/json_schema/strict"), json!([true, false]));
    assert!(mock.received()[0].raw.contains("maximum: 150"));
}

#[tokio::test]
async fn streamed_calls_with_one_index_stay_apart_and_reasoning_goes_back_whole() {
    let call = |id, name: &str, arguments| json!({"tool_calls": [{"index": 0, "id": id, "function": {"name": name, "arguments": arguments}}]});
    let detail = |text, signature| json!({"reasoning": text, "reasoning_details": [{"type": "reasoning.text", "index": 0, "format": "f", "text": text, "signature": signature}]});
    let deltas = [
        detail("so", ""),
        detail(" then", "signed"),
        call("a", "age", "{"),
        call("a", "age", "}"),
        call("b", "city", "{}"),
    ];
    let events =
        deltas.map(|delta| json!({"delta": delta})).into_iter().chain([json!({"finish_reason": "stop"})]);
    let body: String = events.map(|choice| format!("data: {}\n\n", json!({"choices": [choice]}))).collect();
    let mock = Mock::start(PROTOCOLS[0], [Fail(200, Vec::new(), body)]);
    let reply = complete(&mock.provider(), &request("text"), true).await.unwrap();
    let calls: Vec<_> =
        reply.tool_calls.iter().map(|call| format!("{} {}{}", call.id, call.name, call.arguments)).collect();
    assert_eq!(calls, ["a age{}", "b city{}"]);
    for (key, whole) in detail("so then", "signed").as_object().unwrap() {
        assert_eq!(&reply.echo.as_ref().unwrap()[key], whole);
    }
}

#[tokio::test]
async fn only_a_known_finish_reason_is_a_normal_end() {
    let stop = async |service, body: Value| {
        let mock = Mock::start(service, [status(200, &body.to_string())]);
        complete(&mock.provider(), &request("text"), false).await.unwrap().stop
    };
    let chat = |reason| {
        stop(PROTOCOLS[0], json!({"choices": [{"message": {"content": LI_LEI}, "finish_reason": reason}]}))
    };
    assert_eq!(chat("eos").await, Stop::End);
    assert_eq!(chat("repetition").await, Stop::Failed("repetition".into()));
    assert!(matches!(chat("sensitive").await, Stop::Refusal(_)));
    assert!(matches!(
        stop(PROTOCOLS[3], json!({"candidates": [{"finishReason": "MODEL_ARMOR"}]})).await,
        Stop::Refusal(_)
    ));
}

#[tokio::test]
async fn a_reply_that_is_not_streamed_may_take_longer_than_a_stall() {
    let (sender, mut arrived) = tokio::sync::mpsc::channel(1);
    let url = test_support::serve(axum::Router::new().fallback(async move || {
        let (release, released) = tokio::sync::oneshot::channel::<()>();
        sender.send(release).await.unwrap();
        let _ = released.await;
        r#"{"choices": [{"message": {"content": "late"}}]}"#
    }));
    let provider = Mock::start(PROTOCOLS[0], []).provider().base_url(&url).unwrap();
    let request = request("text");
    let wait = async {
        let _held = arrived.recv().await;
        tokio::time::pause();
        tokio::time::sleep(std::time::Duration::from_secs(590)).await;
        tokio::time::resume();
    };
    assert_eq!(tokio::join!(provider.complete(&request, None), wait).0.unwrap().text, "late");
}

#[tokio::test]
async fn a_llamacpp_that_is_not_there_is_told_of_its_other_port() {
    // The port is ours, and nothing listens on it.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let provider = llm_runtime::model::Provider::new("llamacpp:m").unwrap().base_url(&url).unwrap();
    let error = provider.complete(&request("text"), None).await.unwrap_err();
    assert!(error.kind == ModelErrorKind::Unavailable && error.message.contains("8080"), "{error}");
}
