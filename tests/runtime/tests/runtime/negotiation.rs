//! Settings that give way when a model refuses them.

use crate::contract::status;
use crate::logprobs::{complete, request};
use crate::services::sent_at;
use llm_runtime::Client;
use llm_runtime::model::Protocol::{Chat, Messages};
use llm_runtime::model::{ModelErrorKind, Reasoning};
use runtime_tests::Act::{self, Say};
use runtime_tests::{ABOUT_LI_LEI, LI_LEI, Mock, PROTOCOLS, Person};
use serde_json::json;

fn refusal(message: &str) -> Act {
    status(400, &json!({"error": {"message": message}}).to_string())
}

async fn has_confidence(client: &Client) -> bool {
    client.extract::<Person>(ABOUT_LI_LEI).await.unwrap().evidence[0].confidence.is_some()
}

#[tokio::test]
async fn a_model_loses_only_what_it_refuses_and_is_then_asked_once() {
    for service in &PROTOCOLS[..2] {
        for reasoning in [None, Some(Reasoning::Off)] {
            let mock = Mock::start(*service, [Say(LI_LEI), Say(LI_LEI)]);
            let provider = mock.provider_of("gpt-4o");
            let client = reasoning.into_iter().fold(Client::new(provider.clone()), Client::reasoning);
            assert!(has_confidence(&client).await);
            let sent = mock.received().len();
            assert!(has_confidence(&client).await);
            assert_eq!(mock.received().len(), sent + 1);
            let other = if reasoning.is_some() { "turning reasoning off" } else { "the default token limit" };
            assert_eq!(provider.refused_settings(), ["marks for the prompt cache", other]);
        }
    }
}

#[tokio::test]
async fn what_is_refused_while_a_model_reasons_stays_for_when_it_does_not() {
    let mock = Mock::start(PROTOCOLS[1], [Say(LI_LEI), Say(LI_LEI)]);
    let client = Client::new(mock.provider_of("gpt-5.5"));
    assert!(!has_confidence(&client).await);
    assert!(has_confidence(&client.reasoning(Reasoning::Off)).await);
}

#[tokio::test]
async fn a_forbidden_request_for_logprobs_is_not_made_again() {
    let forbidden = r#"{"error": {"message": "You are not allowed to request logprobs from this model"}}"#;
    let mock = Mock::start(PROTOCOLS[0], [status(403, forbidden), Say(LI_LEI), Say(LI_LEI)]);
    let provider = mock.provider();
    for streamed in [true, false] {
        assert_eq!(complete(&provider, &request(""), streamed).await.unwrap().text, LI_LEI);
    }
    assert_eq!(sent_at(&mock, "/logprobs"), json!([true, null, null]));
}

#[tokio::test]
async fn an_error_that_names_no_cause_must_come_twice_to_cost_a_setting() {
    let once = [refusal("no"), Say(LI_LEI), Say(LI_LEI), Say(LI_LEI)];
    let twice = [refusal("no"), Say(LI_LEI), refusal("no"), Say(LI_LEI), Say(LI_LEI)];
    for (acts, asked) in
        [(&once[..], json!([true, null, true, true])), (&twice, json!([true, null, true, null, null]))]
    {
        let mock = Mock::start((Chat, "compatible"), acts.to_vec());
        let provider = mock.provider();
        for _ in 0..3 {
            complete(&provider, &request(""), false).await.unwrap();
        }
        assert_eq!(sent_at(&mock, "/logprobs"), asked);
    }
}

#[tokio::test]
async fn a_bad_request_is_sent_once_if_it_names_its_cause_or_the_settings_have_worked() {
    let mock =
        Mock::start(PROTOCOLS[0], [refusal("Invalid schema"), Say(LI_LEI), refusal("no"), Say(LI_LEI)]);
    let provider = mock.provider();
    for _ in 0..2 {
        assert_eq!(
            complete(&provider, &request(""), false).await.unwrap_err().kind,
            ModelErrorKind::BadRequest
        );
        assert!(!complete(&provider, &request(""), false).await.unwrap().tokens.is_empty());
    }
    assert_eq!(mock.received().len(), 4);
}

#[tokio::test]
async fn no_reasoning_means_as_little_as_the_model_takes() {
    let refused = || refusal("Unsupported value: 'reasoning_effort'");
    let mock = Mock::start(PROTOCOLS[0], [refused(), refused(), Say(LI_LEI), Say(LI_LEI), refused()]);
    let client = Client::new(mock.provider());
    for reasoning in [Reasoning::Off, Reasoning::Off, Reasoning::High] {
        let done = client.clone().reasoning(reasoning).extract::<Person>(ABOUT_LI_LEI).await;
        assert_eq!(done.is_ok(), reasoning == Reasoning::Off);
    }
    assert_eq!(sent_at(&mock, "/reasoning_effort"), json!(["none", "low", null, null, "high"]));
}

#[tokio::test]
async fn the_default_temperature_gives_way_and_another_does_not() {
    let refused = || refusal("Unsupported value: 'temperature'");
    let mock = Mock::start((Chat, "compatible"), [refused(), Say(LI_LEI), refused()]);
    let client = Client::new(mock.provider());
    client.extract::<Person>(ABOUT_LI_LEI).await.unwrap();
    client.temperature(0.5).extract::<Person>(ABOUT_LI_LEI).await.unwrap_err();
    assert_eq!(sent_at(&mock, "/temperature"), json!([0.0, null, 0.5]));
}

#[tokio::test]
async fn a_claude_without_adaptive_thinking_gets_a_budget() {
    let mock = Mock::start((Messages, "anthropic"), [Say(LI_LEI), Say(LI_LEI)]);
    let client = Client::new(mock.provider_of("claude-haiku-4-5")).reasoning(Reasoning::High);
    client.extract::<Person>(ABOUT_LI_LEI).await.unwrap();
    client.max_tokens(1_500, 1_500).extract::<Person>(ABOUT_LI_LEI).await.unwrap();
    assert_eq!(sent_at(&mock, "/thinking/budget_tokens"), json!([null, 12_500, 1_024]));
}
