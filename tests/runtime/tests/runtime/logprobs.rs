//! Log-probabilities, and what else a reply tells about itself.

use crate::contract::{each, status};
use llm_runtime::model::{Message, Model, ModelError, Protocol, Reply, Request, Sink};
use runtime_tests::Act::Say;
use runtime_tests::{ABOUT_LI_LEI, LI_LEI, Mock, PROTOCOLS};
use serde_json::{Value, json};

pub fn request(text: &str) -> Request {
    let mut request = Request::default();
    request.messages = vec![Message::user(text)];
    request.logprobs = true;
    request.max_tokens = Some(24);
    request
}

pub async fn complete(model: &impl Model, request: &Request, streamed: bool) -> Result<Reply, ModelError> {
    let mut ignore = |_: &str| {};
    model.complete(request, streamed.then_some(&mut ignore as Sink<'_>)).await
}

#[tokio::test]
async fn each_protocol_gives_tokens_usage_and_names() {
    each([Say(LI_LEI)], async |mock, protocol, streamed| {
        let provider = mock.provider().abilities(|info| info.logprobs = true);
        let reply = complete(&provider, &request(ABOUT_LI_LEI), streamed).await.unwrap();
        let tokens: Vec<_> = reply.tokens.iter().map(|token| (token.bytes.clone(), token.logprob)).collect();
        let expected = LI_LEI.bytes().enumerate().map(|(at, byte)| (at..at + 1, -f32::from(byte) / 256.0));
        assert_eq!(
            tokens,
            Vec::from_iter(expected.filter(|_| protocol != Protocol::Messages)),
            "{protocol:?}"
        );
        assert_eq!(reply.model.as_deref(), Some("some-model-1"));
        if protocol != Protocol::Ollama {
            let told = (reply.id.as_deref(), reply.usage.cached_tokens, reply.usage.reasoning_tokens);
            assert_eq!(told, (Some("response-1"), 7, 3), "{protocol:?}");
        }
    })
    .await;
}

/// Each token's text and log-probability, when a server sends these entries with this text.
async fn lined_up(text: &str, entries: impl IntoIterator<Item = Value>) -> Vec<(String, f32)> {
    let choice = json!({"message": {"content": text}, "logprobs": {"content": Value::from_iter(entries)}});
    let mock = Mock::start(PROTOCOLS[0], [status(200, &json!({"choices": [choice]}).to_string())]);
    let tokens = complete(&mock.provider(), &request(""), false).await.unwrap().tokens;
    let shown = |bytes| String::from_utf8_lossy(&text.as_bytes()[bytes]).into_owned();
    tokens.into_iter().map(|token| (shown(token.bytes), token.logprob)).collect()
}

#[tokio::test]
async fn tokens_line_up_or_are_left_out() {
    let text = r#"{"city": "北京", "n": 10}"#;
    let whole = r#"{"|city|":| "|北|京|",| "|n|":| |10|}"#;
    let cases = [
        (whole.into(), whole),
        (format!("<think>|{whole}|?|</think>|\n\n|{whole}|<eos>"), whole),
        (format!("\n{whole}\n|\n"), whole),
        (whole.replace("|京|", "|"), r#"{"|city|":| "|北|",| "|n|":| |10|}"#),
        (whole.replace("|北|", "|�|��|"), r#"{"|city|":| "|�|��|京|",| "|n|":| |10|}"#),
        (whole.replace("|北|", "�|�|"), r#"{"|city|":| "�|�|京|",| "|n|":| |10|}"#),
        (whole.replace("10", "77"), ""),
        ("Something| else|.".into(), ""),
    ];
    for (sent, expected) in cases {
        let entries = sent.split('|').map(|token| json!({"token": token, "logprob": -0.5}));
        let tokens: Vec<_> = lined_up(text, entries).await.into_iter().map(|(token, _)| token).collect();
        assert_eq!(tokens.join("|"), expected, "{sent}");
    }
}

#[tokio::test]
async fn empty_tokens_count_toward_their_character_and_junk_counts_for_nothing() {
    let entry = |token, logprob: f64| json!({"token": token, "logprob": logprob, "bytes": [1]});
    let split = [entry("a", -0.5), entry("", -1.0), entry("韩", -0.25), entry("", -4.0)];
    assert_eq!(lined_up("a韩", split).await, [("a".into(), -0.5), ("韩".into(), -1.25)]);
    assert_eq!(lined_up("ab", [entry("a", 0.0), entry("b", -9999.0)]).await, []);
    assert_eq!(lined_up("ab", [entry("a", -0.5), entry("b", 0.9)]).await, []);
}

/// Granite spells 韩 and 梅 in several tokens each.
pub async fn check_on_a_real_server(granite: impl Model) {
    let mut request = request(r#"Repeat this JSON: {"name": "韩梅梅", "age": 30}"#);
    request.system = "Repeat.".into();
    request.output = llm_runtime::model::Output::Json;
    request.temperature = Some(0.0);
    request.max_tokens = Some(48);
    for streamed in [false, true] {
        let Reply { text, tokens, .. } = complete(&granite, &request, streamed).await.unwrap();
        assert!(text.contains("韩梅梅") && tokens.len() > 8, "{text}: {tokens:?}");
        let covered = tokens.iter().flat_map(|token| token.bytes.clone());
        assert!(covered.eq(0..text.len()), "{text}: {tokens:?}");
        assert!(tokens.iter().any(|token| &text.as_bytes()[token.bytes.clone()] == b"name"));
    }
}
