//! A lesson's tagger, beside scripted models that make the same mistake on every text.

use crate::last_text;
use llm_runtime::evidence::{Reason, Support};
use llm_runtime::lesson::{Lesson, Outlook, Sample};
use llm_runtime::model::{Info, Message, Scripted};
use llm_runtime::{Client, DynamicType, Error, Extraction};
use serde_json::{Value, json};

fn order() -> DynamicType {
    // As text, since `json!` sorts keys in some builds, and a lesson is for fields in one order.
    let schema = r#"{"type": "object", "required": ["total"], "properties": {
        "shop": {"type": "string"},
        "date": {"type": "string", "format": "date"},
        "total": {"type": "number", "maximum": 5000},
        "items": {"type": "array", "items": {"type": "string"}}
    }}"#;
    schema.parse().unwrap()
}

fn name(random: &mut fastrand::Rng) -> String {
    (0..random.usize(4..9)).map(|_| random.lowercase()).collect()
}

/// Orders in one wording, with days before months. Every fourth names no shop.
fn samples(count: usize) -> Vec<Sample> {
    let mut random = fastrand::Rng::with_seed(1);
    let sample = |at| {
        let [shop, one, other] = [(); 3].map(|()| name(&mut random));
        let day = random.u8(1..=28);
        let month = random.u8(1..=12);
        let net = random.u32(100..900);
        let from = if at % 4 == 0 { String::new() } else { format!("from {shop} ") };
        Sample {
            text: format!(
                "Order {from}on {day:02}/{month:02}/2026 of {one} and {other}. Net {net}, due {}.",
                net + 50
            ),
            value: json!({
                "shop": (at % 4 != 0).then_some(shop), "date": format!("2026-{month:02}-{day:02}"),
                "total": net + 50, "items": [one, other],
            }),
        }
    };
    (0..count).map(sample).collect()
}

/// Reads such an order rightly, and then spoils the answer. It gives no log-probabilities.
fn model(spoil: fn(&mut Value, &str)) -> Scripted {
    Scripted::from_fn(move |request| {
        let text = last_text(request);
        let after = |lead| text.split_once(lead).and_then(|(_, rest)| rest.split([' ', '.']).next());
        let date = after("on ").map(|date| date.rsplit('/').collect::<Vec<_>>().join("-"));
        let total = after("due ").and_then(|total| total.replace(',', "").parse::<f64>().ok());
        let items = Vec::from_iter([after("of "), after("and ")].into_iter().flatten());
        let mut answer = json!({"shop": after("from "), "date": date, "total": total, "items": items});
        spoil(&mut answer, text);
        Ok(answer.to_string().into())
    })
}

const TEXT: &str = "Order from Acme on 03/04/2026 of nails and glue. Net 1150, due 1,200.";

async fn taught(spoil: fn(&mut Value, &str)) -> (Client, Lesson) {
    let client = Client::new(model(spoil));
    let lesson = client.learn_as(&order(), samples(40)).await.unwrap();
    (client, lesson)
}

fn tagged(done: &Extraction<Value>) -> Vec<String> {
    done.evidence.iter().filter(|one| one.tagged).map(|one| one.path.to_string()).collect()
}

fn misses_much(answer: &mut Value, _: &str) {
    answer["total"] = Value::Null;
    answer["shop"] = Value::Null;
    answer["items"] = answer["items"].as_array().into_iter().flatten().skip(1).cloned().collect();
}

#[tokio::test]
async fn what_the_model_misses_is_taken_from_the_text() {
    let (client, lesson) = taught(misses_much).await;
    let done = client.extract_as(&order(), TEXT.replace("1,200", "1200")).lesson(&lesson).await.unwrap();
    assert_eq!(
        done.value,
        json!({"shop": "Acme", "date": "2026-04-03", "total": 1200, "items": ["nails", "glue"]})
    );
    let mut paths = tagged(&done);
    paths.sort();
    assert_eq!(paths, ["items[0]", "shop", "total"]);
    let shop = done.evidence.iter().find(|one| one.path == "shop").unwrap();
    assert_eq!((shop.support, &TEXT[shop.span.clone().unwrap().bytes]), (Support::Quoted, "Acme"));
    assert!(lesson.calibration().unwrap().recall.share > 0.95, "{lesson}");

    let done = client.extract_as(&order(), "Order on 03/04/2026 of nails and glue. Net 150, due 200.");
    assert!(done.lesson(&lesson).await.unwrap().value["shop"].is_null());
}

#[tokio::test]
async fn a_value_that_the_samples_speak_against_is_overruled() {
    let (client, lesson) = taught(|answer, text| {
        let net = text.split_once("Net ").and_then(|(_, rest)| rest.split(',').next()?.parse::<u32>().ok());
        let date: Vec<&str> = answer["date"].as_str().unwrap_or("--").split('-').collect();
        let swapped = (date[2] <= "12").then(|| [date[0], date[2], date[1]].join("-"));
        answer["date"] = swapped.map_or(answer["date"].clone(), Value::from);
        answer["total"] = net.into();
    })
    .await;
    let done = client.extract_as(&order(), TEXT.replace("1,200", "1200")).lesson(&lesson).await.unwrap();
    assert_eq!((&done.value["date"], &done.value["total"]), (&json!("2026-04-03"), &json!(1200)));
    let mut withheld = Vec::from_iter(done.withheld.iter().map(|one| (one.value.to_string(), one.reason)));
    withheld.sort_by_key(|one| one.0.clone());
    assert_eq!(withheld, [(r#""2026-03-04""#.into(), Reason::Overruled), ("1150".into(), Reason::Overruled)]);
}

#[tokio::test]
async fn a_model_that_is_always_right_keeps_its_values_in_any_wording() {
    let client = Client::new(model(|_, _| ()));
    let lesson = client.learn_as(&order(), samples(40)).precision(0.95).await.unwrap();
    assert_eq!(lesson.calibration().unwrap().outlook, Outlook::Promised);
    for text in [TEXT, "We are due 75. That is all I heard from Acme today about lots of nails"] {
        let call = || client.extract_as(&order(), text);
        let done = call().lesson(&lesson).await.unwrap();
        let alone = call().await.unwrap();
        assert_eq!((&done.value, tagged(&done)), (&alone.value, Vec::new()), "{:?}", done.withheld);
    }
}

#[tokio::test]
async fn the_tagger_adds_nothing_that_is_unclear_refused_or_not_the_calls_own_text() {
    let (client, lesson) = taught(misses_much).await;
    let call = |text: &str| client.extract_as(&order(), text).lesson(&lesson);
    let lacks_total =
        |result: Result<_, Error>| result.is_err_and(|error| error.to_string().contains("for `total`"));
    // It is 1.2 or 1200, and in no case 1 or 200.
    assert!(lacks_total(call(TEXT).await));
    assert!(lacks_total(call(&TEXT.replace("1,200", "9000")).await));
    let plain = TEXT.replace("1,200", "1200");
    assert!(lacks_total(call(&plain).validate(|_| Err("too dear")).await));
    assert!(lacks_total(call("Never mind.").history([Message::user(&plain)]).await));
    assert!(lacks_total(call(&plain).instructions("Say what is owed in euros.").await));
}

#[tokio::test]
async fn with_few_samples_or_another_model_the_tagger_is_not_heard() {
    let misses_shop = |answer: &mut Value, _: &str| answer["shop"] = Value::Null;
    let (client, lesson) = taught(misses_shop).await;
    let few = client.learn_as(&order(), samples(2)).await.unwrap();
    let other = Client::new(model(misses_shop).posing_as(Info::new("other", "large")));
    let cases = [
        (&client, lesson.clone(), true),
        (&client, few, false),
        (&other, lesson.without_calibration(), false),
    ];
    for (client, lesson, is_heard) in cases {
        let done = client.extract_as(&order(), TEXT).lesson(&lesson).await.unwrap();
        assert_eq!(done.value["shop"] == "Acme", is_heard);
    }
}

#[tokio::test]
async fn any_text_gives_spans_that_hold_their_values() {
    let (client, lesson) = taught(|answer, _| *answer = json!({"total": 7, "date": "2026-04-03"})).await;
    let words = [
        "from",
        "of",
        "and",
        "on",
        "due",
        "Müller",
        "小笼包",
        "…",
        "-45",
        "A4",
        "1,368.82",
        ".",
        "\n",
        "\u{301}",
        "",
    ];
    let mut random = fastrand::Rng::with_seed(2);
    let mut added = 0;
    for _ in 0..60 {
        let shop = Vec::from_iter((0..random.usize(..4)).filter_map(|_| random.choice(words))).join(" ");
        let text = TEXT.replace("Acme", &shop).replace("1,200", "7");
        let Ok(done) = client.extract_as(&order(), &text).lesson(&lesson).await else { continue };
        let shop = done.evidence.iter().find(|one| one.tagged && one.path == "shop");
        let Some(stated) = shop.map(|shop| &text[shop.span.clone().unwrap().bytes]) else { continue };
        assert_eq!(done.value["shop"], stated.split_whitespace().collect::<Vec<_>>().join(" "));
        assert!(!["45", "A", "4", "1", "368.82"].contains(&stated), "{text}");
        added += 1;
    }
    assert!(added > 3, "{added}");
}

#[tokio::test]
async fn format_2_still_opens() {
    let lesson = Lesson::load("fixtures/lesson-2.json").unwrap();
    let call = Client::new(model(misses_much)).extract_as(&order(), TEXT.replace("1,200", "1200"));
    assert_eq!(call.lesson(&lesson).await.unwrap().value["shop"], "Acme");
}
