//! What a provider's prompt cache saves, on a mock that bills as the providers' guides say.

use llm_runtime::lesson::{Lesson, Sample};
use llm_runtime::model::Protocol::{Chat, Responses};
use llm_runtime::{Client, LlmOutput};
use runtime_tests::Act::Say;
use runtime_tests::hosted::{Hosted, SERVICES};
use runtime_tests::{ABOUT_LI_LEI, LI_LEI, Mock, Person};
use serde_json::json;

#[derive(Debug, serde::Deserialize, LlmOutput)]
pub struct Order {
    #[llm(range(min = 1))]
    pub number: u32,
}

pub fn order(number: u32) -> String {
    let place = ["the depot", "the harbour office", "a shop in the old town"][number as usize % 3];
    format!(
        "Order {number} is to go to {place}. {}",
        "Please pack it with care, and ring before you come. ".repeat(4)
    )
}

/// Order 13 first gets an invalid answer, and so a re-ask.
pub fn answer(text: &str) -> String {
    let number = match text.split(' ').nth(1).and_then(|word| word.parse().ok()) {
        Some(13) => 0,
        Some(number) => number,
        None => 13,
    };
    json!({"number": number}).to_string()
}

async fn lesson(client: &Client) -> Lesson {
    let sample = |number| Sample { text: order(number), value: json!({"number": number}) };
    client.learn::<Order>((100..140).map(sample)).await.unwrap()
}

#[tokio::test]
async fn a_lessons_fixed_examples_are_written_once_and_then_read() {
    let routed = [(Chat, "openrouter:anthropic/claude"), (Chat, "openrouter:openai/gpt-6.2")];
    for service in SERVICES.into_iter().chain(routed) {
        let hosted = Hosted::start(service, answer);
        let lesson = lesson(&Client::new(Hosted::start(service, answer).provider())).await;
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
