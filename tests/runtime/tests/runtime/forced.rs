//! Text that a grammar forces on a model that was about to write a number.

use llm_runtime::model::{Info, Mode, Output, Scripted};
use llm_runtime::{Cache, CacheUse, Cause, Client, LlmOutput};
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;

#[derive(Debug, PartialEq, Deserialize, LlmOutput)]
struct Booking {
    people: Option<String>,
    /// Name of the place.
    place: Option<String>,
}

#[tokio::test]
async fn the_same_question_is_put_without_the_grammar() {
    for (input, forced) in [
        ("A table for six at Luigi's", json!({"people": ""})),
        ("A table for six at Luigi's", json!({"people": " ", "place": null})),
        ("A table for 6 at Luigi's", json!({"people": "", "place": "Luigi's"})),
        ("6个人，在 Luigi's", json!({"people": "", "place": "Luigi's"})),
        ("A table for 6 at Luigi's", json!({"people": ".65"})),
        ("A table for 6 at Luigi's", json!({"people": ":5: pizzeria"})),
        ("A table for 6 at Luigi's", json!({"people": "{{people}}", "place": "{{place}}"})),
        ("A table for 6 at Luigi's?", json!({"people": "?", "place": "Name of the place"})),
    ] {
        let model = Scripted::new([forced.to_string(), r#"{"people": 6, "place": "Luigi's"}"#.into()]);
        let booking = Client::new(model.clone()).extract::<Booking>(input).await.unwrap().value;
        assert_eq!(booking, Booking { people: Some("6".into()), place: Some("Luigi's".into()) }, "{forced}");
        let [first, second] = model.requests().try_into().unwrap();
        assert!(matches!(first.output, Output::Schema { .. }) && second.output == Output::Text);
        assert_eq!(first.messages, second.messages);
    }
}

#[tokio::test]
async fn it_is_found_before_repair_can_make_a_value_of_it() {
    #[derive(Debug, PartialEq, Deserialize, LlmOutput)]
    enum Payment {
        Card { digits: String },
    }
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Bill {
        euros: Option<rust_decimal::Decimal>,
        #[llm(verbatim)]
        table: Option<String>,
        payments: Vec<Payment>,
    }
    let meant = json!({"euros": 6, "table": 12, "payments": [{"Card": {"digits": 4242}}]});
    for (place, forced) in
        [("/euros", ".65"), ("/euros", ""), ("/table", ""), ("/payments/0/Card/digits", "?")]
    {
        let mut first = meant.clone();
        *first.pointer_mut(place).unwrap() = forced.into();
        let client = Client::new(Scripted::new([first.to_string(), meant.to_string()]));
        let bill = client.extract::<Bill>("Table 12 paid 6 euros with card 4242").await.unwrap().value;
        assert_eq!((bill.euros, bill.table.as_deref()), (Some(6.into()), Some("12")), "{first}");
        assert_eq!(bill.payments, [Payment::Card { digits: "4242".into() }]);
    }
}

#[tokio::test]
async fn what_only_looks_forced_is_taken() {
    for (input, reply) in [
        ("Order .5 of a pie", json!({"people": ".5"})),
        ("Meet at {{place}}", json!({"place": "{{place}}"})),
        ("A table", json!({"place": ".pdf"})),
        ("A table", json!({"people": "-1", "place": "#4"})),
        ("A table at Luigi's", json!({"people": "", "place": "Luigi's"})),
        ("A table for 6", json!({"people": "6", "place": ""})),
        ("A table for 6", json!({})),
    ] {
        let done = Client::new(Scripted::new([reply.to_string()])).extract::<Booking>(input).await;
        assert!(done.is_ok(), "{reply}");
    }
}

#[tokio::test]
async fn nothing_is_forced_without_a_grammar_or_where_the_model_sees_the_schema() {
    let (model, mut shown) = (|| Scripted::new([r#"{"people": ""}"#]), Info::new("any", "any"));
    shown.shows_schema = true;
    for client in [Client::new(model()).mode(Mode::Prompt), Client::new(model().posing_as(shown))] {
        assert_eq!(client.extract::<Booking>("For 6").await.unwrap().value.people.as_deref(), Some(""));
    }
}

#[tokio::test]
async fn a_model_that_says_it_again_freely_is_believed_and_cached() {
    let client = Client::new(Scripted::new([r#"{"people": ".5"}"#; 2]))
        .cache(Cache::memory(1 << 20, Duration::from_secs(3600)));
    for expected in [CacheUse::Miss, CacheUse::Hit] {
        let done = client.extract::<Booking>("Half of one").await.unwrap();
        assert_eq!((done.value.people.as_deref(), done.cache), (Some(".5"), expected));
    }
}

#[tokio::test]
async fn with_no_re_ask_left_it_is_an_error_that_says_why() {
    let client = Client::new(Scripted::new([r#"{"people": ""}"#])).re_asks(0);
    let Cause::Parse(error) = client.extract::<Booking>("For 6").await.unwrap_err().cause else { panic!() };
    assert!(error.faults[0].path == "people" && error.to_string().contains("grammar"), "{error}");
}

#[tokio::test]
async fn the_grammar_stays_off_and_invented_text_is_still_refused() {
    let model =
        Scripted::new([r#"{"people": ""}"#, r#"{"people": 6, "place": "goats"}"#, r#"{"people": 6}"#]);
    let booking = Client::new(model.clone()).extract::<Booking>("For 6").await.unwrap().value;
    assert_eq!(booking, Booking { people: Some("6".into()), place: None });
    let last = model.requests().remove(2);
    assert!(last.output == Output::Text && last.system.ends_with("Reply with JSON."));
}

#[tokio::test]
async fn the_grammar_comes_back_for_a_model_that_fails_without_it() {
    let model = Scripted::new([r#"{"people": ""}"#, "Sure, I can help.", r#"{"people": "6"}"#]);
    let booking = Client::new(model.clone()).extract::<Booking>("For 6").await.unwrap().value;
    assert_eq!(booking.people.as_deref(), Some("6"));
    let [first, _, last] = model.requests().try_into().unwrap();
    assert_eq!(first.output, last.output);
}

#[tokio::test]
async fn a_nested_form_is_then_listed_in_place_of_the_demonstration() {
    #[derive(Deserialize, LlmOutput)]
    struct Evening {
        dinner: Booking,
    }
    for lite in [false, true] {
        let model = Scripted::new([r#"{"dinner": {"people": ""}}"#, r#"{"dinner": {"people": 6}}"#]);
        let evening = Client::new(model.clone()).lite(lite).extract::<Evening>("For 6").await.unwrap().value;
        assert_eq!(evening.dinner.people.as_deref(), Some("6"));
        let [first, second] = model.requests().try_into().unwrap();
        assert_eq!((first.messages.len(), second.messages.len()), (3, 1));
        assert!(second.system.contains("people\": string"), "{}", second.system);
    }
}
