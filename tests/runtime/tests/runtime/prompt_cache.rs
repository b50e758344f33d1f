//! What a provider's prompt cache saves, on a mock that bills as the providers' guides say.

use llm_runtime::Client;
use llm_runtime::model::Protocol::{Chat, Responses};
use runtime_tests::Act::Say;
use runtime_tests::hosted::orders::{Order, answer, lesson, order};
use runtime_tests::hosted::{Hosted, SERVICES};
use runtime_tests::{ABOUT_LI_LEI, LI_LEI, Mock, Person};

#[tokio::test]
async fn a_lessons_fixed_examples_are_written_once_and_then_read() {
    let lesson = lesson();
    let routed = [(Chat, "openrouter:anthropic/claude"), (Chat, "openrouter:openai/gpt-6.2")];
    for service in SERVICES.into_iter().chain(routed) {
        let hosted = Hosted::start(service, answer);
        let client = Client::new(hosted.provider());
        let mut usages = Vec::new();
        for number in 11..15 {
            let done = client.extract::<Order>(order(number)).lesson(&lesson).await.unwrap();
            assert_eq!(done.value.number, number);
            usages.extend(done.attempts.iter().map(|attempt| attempt.usage));
        }
        let [first, rest @ ..] = &usages[..] else { panic!() };
        assert!(first.cache_write_tokens > first.input_tokens * 2 / 3, "{service:?}: {first:?}");
        assert_eq!(rest.len(), 4, "one of them is a re-ask");
        for usage in rest {
            assert_eq!(
                (usage.cached_tokens, usage.cache_write_tokens),
                (first.cache_write_tokens, 0),
                "{service:?}"
            );
        }
    }
}

#[tokio::test]
async fn a_long_input_is_not_written_to_the_cache() {
    for service in SERVICES {
        let hosted = Hosted::start(service, answer);
        Client::new(hosted.provider()).extract::<Order>(order(7) + &" and so on".repeat(500)).await.unwrap();
        let tokens = hosted.state().charges[0].tokens;
        assert!(tokens.plain > 1_024 && tokens.written == 0, "{service:?}: {tokens:?}");
    }
}

#[tokio::test]
async fn openai_reads_the_job_before_the_text() {
    for (name, is_developer) in [("openai", true), ("azure", true), ("llamacpp", false)] {
        let mock = Mock::start((Responses, name), [Say(LI_LEI)]);
        Client::new(mock.provider().protocol(Responses)).extract::<Person>(ABOUT_LI_LEI).await.unwrap();
        let body = &mock.received()[0].body;
        let first = &body["input"][0];
        assert_eq!(
            first["role"] == "developer" && first.to_string().contains("Extract"),
            is_developer,
            "{name}"
        );
        assert_eq!(body.get("instructions").is_none(), is_developer, "{name}");
    }
}
