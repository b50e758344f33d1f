//! The attempt loop, on a scripted model.

use crate::{last_text, model_error};
use llm_runtime::model::{Info, ModelError, ModelErrorKind, Output, Reply, Scripted, Stop};
use llm_runtime::{Cause, Client, Dialect, LlmOutput, RepairLevel};
use runtime_tests::Act::Say;
use runtime_tests::{ABOUT_LI_LEI, LI_LEI, Mock, PROTOCOLS, Person, li_lei};
use serde::Deserialize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use tokio::time::Instant;

#[tokio::test]
async fn repair_comes_before_a_re_ask_unless_it_is_capped() {
    let replies = ["Sure: {name: '李雷', age: '28'}", LI_LEI];
    let done = Client::new(Scripted::new(replies)).extract::<Person>(ABOUT_LI_LEI).await.unwrap();
    assert_eq!((done.value, done.attempts.len(), done.repairs.len()), (li_lei(), 1, 6));
    let done = Client::new(Scripted::new(replies))
        .repair(RepairLevel::Syntax)
        .extract::<Person>(ABOUT_LI_LEI)
        .await
        .unwrap();
    assert_eq!((done.attempts.len(), done.repairs.len()), (2, 0));
}

#[tokio::test]
async fn failure_carries_every_attempt_and_re_asks_do_not_pile_up() {
    let model = Scripted::new(["one", "two", &"three ".repeat(100_000), "four"]);
    let error = Client::new(model.clone()).re_asks(3).extract::<Person>(ABOUT_LI_LEI).await.unwrap_err();
    assert_eq!(
        error.attempts.iter().map(|attempt| &attempt.reply[..3]).collect::<Vec<_>>(),
        ["one", "two", "thr", "fou"]
    );
    assert!(error.attempts.iter().all(|attempt| matches!(attempt.error, Some(Cause::Parse(_)))));
    assert_eq!(format!("{error:?}"), error.to_string());
    assert!(format!("{error:#?}").contains(r#"reply: "two""#));
    let requests = model.requests();
    assert!(
        requests[1..]
            .iter()
            .all(|request| request.messages.len() == 3 && format!("{request:?}").len() < 12_000)
    );
    assert_eq!(
        Client::new(Scripted::new(["no"; 9]))
            .extract::<Person>(ABOUT_LI_LEI)
            .await
            .unwrap_err()
            .attempts
            .len(),
        3
    );
}

#[tokio::test(start_paused = true)]
async fn retries_wait_as_told_and_do_not_spend_re_asks() {
    let count = AtomicUsize::new(0);
    let model = Scripted::from_fn(move |_| match count.fetch_add(1, Ordering::Relaxed) {
        1 => Ok("no".into()),
        3 => Ok(LI_LEI.into()),
        _ => {
            let mut error = ModelError::new(ModelErrorKind::RateLimited, "wait");
            error.retry_after = Some(Duration::from_secs(30));
            Err(error)
        }
    });
    let client = Client::new(model).retries(1).re_asks(1);
    let started = Instant::now();
    assert_eq!(client.extract::<Person>(ABOUT_LI_LEI).await.unwrap().attempts.len(), 4);
    assert_eq!(started.elapsed().as_secs(), 60);
    assert_eq!(client.extract::<Person>(ABOUT_LI_LEI).await.unwrap_err().attempts.len(), 2);
    let error = client.timeout(Duration::from_secs(10)).extract::<Person>(ABOUT_LI_LEI).await.unwrap_err();
    assert_eq!(
        (model_error(&error), error.attempts.len()),
        (ModelErrorKind::RateLimited, 1),
        "a wait past the time-out is not begun"
    );
}

#[tokio::test]
async fn a_reply_that_reached_the_limit_is_taken_only_if_it_is_provably_whole() {
    for (text, is_taken) in [
        (format!("{LI_LEI}\n\n "), true),
        (format!("{LI_LEI} No, I"), false),
        (LI_LEI.replace('}', ""), false),
    ] {
        let model = Scripted::new([Reply { stop: Stop::Length, ..text.as_str().into() }]);
        assert_eq!(
            Client::new(model).re_asks(0).extract::<Person>(ABOUT_LI_LEI).await.is_ok(),
            is_taken,
            "{text}"
        );
    }
}

#[tokio::test]
async fn verbatim_text_gets_a_second_look_and_a_calls_validator_a_re_ask() {
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Address {
        #[llm(verbatim)]
        postcode: String,
    }
    let model =
        Scripted::new([r#"{"postcode": "90210"}"#, r#"{"postcode": "10115"}"#, r#"{"postcode": "20095"}"#]);
    let not_berlin =
        |address: &Address| if address.postcode == "10115" { Err("give the second one") } else { Ok(()) };
    let done = Client::new(model.clone())
        .extract::<Address>("from 10115 to 20095")
        .validate(not_berlin)
        .await
        .unwrap();
    assert_eq!(done.value.postcode, "20095");
    assert!(
        last_text(&model.requests()[1]).contains("90210")
            && last_text(&model.requests()[2]).contains("give the second one")
    );
}

#[tokio::test]
async fn a_type_that_the_provider_cannot_express_fails_before_any_request() {
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Thread {
        _replies: Vec<Thread>,
    }
    let mut info = Info::new("any", "any");
    info.dialect = Dialect::Anthropic;
    let error =
        Client::new(Scripted::new(["{}"]).posing_as(info)).extract::<Thread>("text").await.unwrap_err();
    assert!(
        matches!(&error.cause, Cause::Schema(error) if error.path == "Thread._replies[]")
            && error.attempts.is_empty()
    );
}

#[tokio::test(start_paused = true)]
async fn a_fallback_follows_a_time_out_but_not_a_refusal() {
    let fallback = || Client::new(Scripted::new([LI_LEI]).posing_as(Info::new("any", "second")));
    let slow = Client::new(Scripted::new([LI_LEI]).delay(Duration::from_secs(601)));
    let done = slow.fallback(fallback()).extract::<Person>(ABOUT_LI_LEI).await.unwrap();
    assert_eq!(
        done.attempts
            .iter()
            .map(|attempt| (attempt.model.as_str(), attempt.error.is_some()))
            .collect::<Vec<_>>(),
        [("scripted", true), ("second", false)]
    );
    let refusing =
        Client::new(Scripted::new([Reply { stop: Stop::Refusal("no".into()), ..Reply::default() }]));
    assert_eq!(
        refusing.fallback(fallback()).extract::<Person>(ABOUT_LI_LEI).await.unwrap_err().cause,
        Cause::Refused("no".into())
    );
}

#[tokio::test]
async fn a_call_can_be_spawned() {
    assert_eq!(
        tokio::spawn(Client::new(Scripted::new([LI_LEI])).extract::<Person>(ABOUT_LI_LEI).into_future())
            .await
            .unwrap()
            .unwrap()
            .value,
        li_lei()
    );
}

#[tokio::test]
async fn under_a_grammar_the_lite_form_keeps_an_optional_key_in_its_place() {
    #[derive(Deserialize, LlmOutput)]
    struct Trip {
        guide: Option<Person>,
        nights: u8,
    }
    let model = Scripted::new([r#"{"guide.name": null, "guide.age": null, "nights": 2}"#]);
    let client = Client::new(model.clone()).lite(true).repair(RepairLevel::None);
    let trip = client.extract::<Trip>("Two nights").await.unwrap().value;
    assert_eq!((trip.guide, trip.nights), (None, 2));
    let Output::Schema { schema, .. } = &model.requests()[0].output else { panic!("no schema was sent") };
    assert_eq!(serde_json::Value::from(schema)["required"][0], "guide.name");
}

#[tokio::test]
async fn a_types_validator_runs_once() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    fn count(_: &u8) -> Result<(), String> {
        RUNS.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
    #[derive(Deserialize, LlmOutput)]
    struct Counted(#[llm(validate = count)] u8);
    let done = Client::new(Scripted::new([r#"{"value": 7}"#])).extract::<Counted>("seven").await.unwrap();
    assert_eq!((done.value.0, RUNS.load(Ordering::Relaxed)), (7, 1));
}

#[tokio::test]
async fn a_fields_labels_come_with_the_call() {
    let model = Scripted::new([r#"{"name": "Sales", "age": 28}"#, r#"{"name": "billing", "age": 28}"#]);
    let client = Client::new(model.clone());
    let done = client.extract::<Person>("28").choices("name", ["Billing", "Delivery"]).await.unwrap();
    assert_eq!(done.value.name, "Billing");
    assert!(format!("{:?}", model.requests()[0].output).contains(r#"["Billing","Delivery"]"#));
    let error = client.extract::<Person>("28").choices("nam", ["a"]).await.unwrap_err();
    assert_eq!((model_error(&error), error.attempts.len()), (ModelErrorKind::Config, 0));
    assert!(std::error::Error::source(&error).is_some());
}

#[test]
fn a_blocking_call_needs_no_runtime_and_works_inside_one() {
    let mock = Mock::start(PROTOCOLS[0], [Say(LI_LEI), Say(LI_LEI)]);
    let client = mock.client();
    let call = || client.extract::<Person>(ABOUT_LI_LEI).blocking().unwrap().value;
    assert_eq!(call(), li_lei());
    assert_eq!(
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async { call() }),
        li_lei()
    );
}
