//! Text that a model makes up to fill a field.

use crate::last_text;
use llm_runtime::model::{Mode, Scripted};
use llm_runtime::{Cause, Client, LlmOutput};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

#[derive(Debug, Default, PartialEq, Deserialize, LlmOutput)]
struct Booking {
    /// Number of people.
    people: Option<String>,
    /// Date or time,
    /// as it is said.
    #[llm(length(max = 80))]
    time: Option<String>,
    /// 城市名。
    city: Option<String>,
    dish: Option<String>,
}

/// The last turn of the second request, if the first reply causes one.
async fn re_ask(input: &str, reply: Value) -> Option<String> {
    let model = Scripted::new([reply.to_string(), "{}".into()]);
    Client::new(model.clone()).extract::<Booking>(input).await.unwrap();
    model.requests().get(1).map(|request| last_text(request).into())
}

#[tokio::test]
async fn filler_is_asked_for_again() {
    for reply in [
        json!({"people": "Number of people."}),
        json!({"people": " number of people"}),
        json!({"time": "Date or time, as it is said"}),
        json!({"time": "Date or time, as it is said. (at most 80 characters)"}),
        json!({"city": "城市名"}),
        json!({"time": "Next harvest"}),
    ] {
        assert!(re_ask("Is there a table for 6?", reply.clone()).await.is_some(), "{reply}");
    }
}

#[tokio::test]
async fn what_only_looks_like_filler_is_taken() {
    for (input, reply) in [
        ("Put the number of people.", json!({"people": "Number of people"})),
        ("Roast GOATS, please", json!({"dish": "goats"})),
        ("A table", json!({"people": "Number of people unknown", "dish": ".pdf", "city": ""})),
        ("A table", json!({"dish": "Number of people"})),
        ("A table", json!({"people": "2", "time": "soon", "city": "Oslo", "dish": "Pizza"})),
    ] {
        assert_eq!(re_ask(input, reply.clone()).await, None, "{reply}");
    }
}

#[tokio::test]
async fn beside_filler_only_text_without_a_trace_in_the_input_is_left_out() {
    let reply =
        json!({"people": "Number of people", "time": "December 5th", "city": "上海市", "dish": "The pizza"});
    let asked = re_ask("A table in 上海 on december the 5th", reply).await.unwrap();
    assert!(asked.contains("invented dish, people."), "{asked}");
    assert!(asked.ends_with(r#"{"time":"December 5th","city":"上海市"}"#), "{asked}");

    let asked =
        re_ask("A table for four", json!({"people": "4", "city": "城市名", "dish": "烤鸭"})).await.unwrap();
    assert!(asked.ends_with(r#"{"people":"4"}"#), "{asked}");
}

#[tokio::test]
async fn a_reply_that_is_all_filler_is_asked_for_afresh_without_the_descriptions() {
    let second = r#"{"city": "Oslo", "dish": "Pizza"}"#;
    let model = Scripted::new([r#"{"people": "Number of people", "dish": "Pizza"}"#, second, second]);
    let done = Client::new(model.clone()).extract::<Booking>("A table in Oslo").await.unwrap();
    let requests = model.requests();
    assert_eq!(last_text(&requests[1]), "Keys: people, time, city, dish\nText: A table in Oslo");
    assert!(last_text(&requests[2]).ends_with(r#"{"city":"Oslo"}"#));
    assert_eq!(done.value.dish.as_deref(), Some("Pizza"), "a model that stands by a value is believed");
}

#[tokio::test]
async fn under_the_callers_instructions_text_need_not_come_from_the_input() {
    let model = Scripted::new([r#"{"people": "Number of people", "dish": "Pizza"}"#, "{}"]);
    Client::new(model.clone())
        .extract::<Booking>("I am hungry")
        .instructions("Suggest a dish.")
        .await
        .unwrap();
    assert!(last_text(&model.requests()[1]).ends_with(r#"{"dish":"Pizza"}"#));
}

#[tokio::test]
async fn a_value_of_the_demonstration_counts_only_while_that_is_shown() {
    let goats = r#"{"dish": "goats"}"#;
    let model = Scripted::new([goats; 3]);
    let done = Client::new(model.clone()).extract::<Booking>("我们想吃山羊").await.unwrap();
    assert_eq!(done.value, Booking { dish: Some("goats".into()), ..Booking::default() });
    let shown: Vec<_> =
        model.requests().iter().map(|request| format!("{request:?}").contains("goats")).collect();
    assert_eq!(shown, [true, false, false]);
    assert!(Client::new(Scripted::new([goats])).mode(Mode::Prompt).extract::<Booking>("山羊").await.is_ok());
}

#[tokio::test]
async fn a_description_of_one_word_can_be_the_value() {
    #[derive(Deserialize, LlmOutput)]
    struct Price {
        /// USD
        currency: String,
    }
    let done = Client::new(Scripted::new([r#"{"currency": "USD"}"#])).extract::<Price>("$5").await.unwrap();
    assert_eq!(done.value.currency, "USD");
}

#[tokio::test]
async fn an_echo_that_stays_is_an_error_with_its_path() {
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Member {
        /// Full name.
        _name: String,
        /// Hobbies and interests.
        _tags: Vec<String>,
    }
    let reply = r#"{"a": {"_name": "Full name", "_tags": ["chess", "Hobbies and interests."]}}"#;
    let error = Client::new(Scripted::new([reply; 3]))
        .extract::<BTreeMap<String, Member>>("Chess")
        .await
        .unwrap_err();
    let Cause::Parse(cause) = &error.cause else { panic!("{error}") };
    assert_eq!(cause.faults.iter().map(|fault| &fault.path).collect::<Vec<_>>(), ["a._name", "a._tags[1]"]);
    assert_eq!(error.attempts.len(), 3);
}

#[tokio::test]
async fn an_invented_optional_value_is_left_out_of_a_draft_for_the_model_to_confirm() {
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Place {
        #[llm(verbatim)]
        city: Option<String>,
        #[llm(verbatim)]
        postcode: Option<String>,
    }
    let model = Scripted::new([
        r#"[{"city": "Berlin", "postcode": "90210"}]"#,
        r#"[{"city": "Berlin", "postcode": "10115"}]"#,
    ]);
    let place =
        Client::new(model.clone()).extract::<Vec<Place>>("10115 Berlin").await.unwrap().value.remove(0);
    assert_eq!((place.city.as_deref(), place.postcode.as_deref()), (Some("Berlin"), Some("10115")));
    let re_ask = &model.requests()[1];
    assert!(
        last_text(re_ask).contains(r#"{"items":[{"city":"Berlin"}]}"#)
            && !format!("{re_ask:?}").contains("90210")
    );
}
