//! Typed partials, in streams and in errors.

use futures_util::StreamExt;
use llm_runtime::model::{ModelError, ModelErrorKind, Scripted};
use llm_runtime::{Client, Event, LlmOutput, LlmPartial};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Deserialize, Serialize, LlmOutput)]
#[llm(partial)]
#[serde(rename_all = "camelCase")]
struct Invoice {
    vendor_name: String,
    date: chrono::NaiveDate,
    plan: Plan,
    lines: Vec<Line>,
    sizes: Vec<i64>,
    payment: Option<Payment>,
    total: Decimal,
    is_paid: bool,
}

#[derive(Debug, Deserialize, Serialize, LlmOutput)]
#[llm(partial)]
struct Line {
    item: String,
    amount: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, LlmOutput)]
enum Plan {
    Pro,
    ProPlus,
}

#[derive(Debug, Deserialize, Serialize, LlmOutput)]
#[llm(partial)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Payment {
    Cash,
    CashCard { bank: String, fee: u32 },
}

fn invoice(random: &mut fastrand::Rng) -> Invoice {
    let words = ["Acme", "Müller", "李雷", "desk", "😀", "\"big\"", "a\\b", "two\nlines", "12 mm"];
    let text = |random: &mut fastrand::Rng| [0; 2].map(|_| random.choice(words).unwrap()).join(" ");
    let line = |random: &mut fastrand::Rng| Line {
        item: text(random),
        amount: f64::from(random.i32(-9_999..99_999)) / 8.0,
    };
    Invoice {
        vendor_name: text(random),
        date: chrono::NaiveDate::from_ymd_opt(2027, random.u32(1..13), random.u32(1..29)).unwrap(),
        plan: random.choice([Plan::Pro, Plan::ProPlus]).unwrap(),
        lines: (0..random.usize(..4)).map(|_| line(random)).collect(),
        sizes: (0..random.usize(..4)).map(|_| random.i64(-99_999..99_999)).collect(),
        payment: match random.u8(..3) {
            0 => None,
            1 => Some(Payment::Cash),
            _ => Some(Payment::CashCard { bank: text(random), fee: random.u32(..5_000) }),
        },
        total: Decimal::new(random.i64(0..10_000_000), 2),
        is_paid: random.bool(),
    }
}

/// The value as a model may write it. Blanks in front move the ends of the stream's pieces.
fn reply(value: &Invoice, random: &mut fastrand::Rng) -> String {
    let json = if random.bool() { serde_json::to_string(value) } else { serde_json::to_string_pretty(value) }
        .unwrap();
    let json = match random.u8(..3) {
        0 => format!("Here it is:\n```json\n{json}\n```"),
        1 => json.replace('😀', "\\ud83d\\ude00").replace("\"plan\"", "plan"),
        _ => json,
    };
    " ".repeat(random.usize(..4)) + &json
}

/// Only free text may be shorter than in the end. All else is absent, or as it will be.
fn agrees(partial: &InvoicePartial, whole: &Invoice) -> bool {
    fn is<T: PartialEq>(part: &Option<T>, whole: &T) -> bool {
        part.as_ref().is_none_or(|part| part == whole)
    }
    let begins =
        |part: &Option<String>, whole: &str| part.as_ref().is_none_or(|part| whole.starts_with(part));
    let lines = partial.lines.as_deref().unwrap_or_default();
    let payment = match (&partial.payment, &whole.payment) {
        (None, _) | (Some(PaymentPartial::Cash), Some(Payment::Cash)) => true,
        (
            Some(PaymentPartial::CashCard { bank, fee }),
            Some(Payment::CashCard { bank: whole_bank, fee: whole_fee }),
        ) => begins(bank, whole_bank) && is(fee, whole_fee),
        _ => false,
    };
    begins(&partial.vendor_name, &whole.vendor_name)
        && is(&partial.date, &whole.date)
        && is(&partial.plan, &whole.plan)
        && lines.len() <= whole.lines.len()
        && lines
            .iter()
            .zip(&whole.lines)
            .all(|(part, whole)| begins(&part.item, &whole.item) && is(&part.amount, &whole.amount))
        && whole.sizes.starts_with(partial.sizes.as_deref().unwrap_or_default())
        && payment
        && is(&partial.total, &whole.total)
        && is(&partial.is_paid, &whole.is_paid)
}

#[tokio::test]
async fn each_partial_agrees_with_the_final_value_until_a_restart() {
    for seed in 0..120 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let value = invoice(random);
        let right = reply(&value, random);
        let other = reply(&invoice(random), random);
        let (replies, is_clean) = match seed % 4 {
            0 => (vec![other.replace("Pro", "Free"), right], false),
            1 => (vec![format!("{other}? No.</think>{right}")], false),
            _ => (vec![right], true),
        };
        let call = Client::new(Scripted::new(&replies)).extract::<Invoice>("").instructions("Make one up.");
        let mut events = call.stream_partials();
        let mut standing = Vec::new();
        let done = loop {
            match events.next().await.unwrap().unwrap_or_else(|error| panic!("{replies:?}: {error}")) {
                Event::Partial(partial) => standing.push(partial),
                Event::Restart => {
                    assert!(!is_clean, "{replies:?} restarts after {:?}", standing.last());
                    standing.clear();
                }
                Event::Done(done) => break done.value,
            }
        };
        assert_eq!(json!(done), json!(value));
        assert!(standing.iter().all(|partial| agrees(partial, &value)), "{replies:?}: {standing:#?}");
        assert!(!is_clean || (standing.len() > 5 && standing.last().unwrap().total.is_some()), "{replies:?}");
    }
}

#[tokio::test]
async fn a_value_that_is_withheld_in_the_end_restarts_the_stream() {
    #[derive(Debug, Deserialize, LlmOutput)]
    #[llm(partial)]
    struct Offer {
        price: Option<u32>,
    }
    let client = Client::new(Scripted::new([r#"{"price": 99}"#, "{}"]));
    let events: Vec<_> =
        client.extract::<Offer>("A desk.").stream_partials().map(Result::unwrap).collect().await;
    let [Event::Partial(shown), Event::Restart, Event::Done(done)] = &events[..] else {
        panic!("{events:?}")
    };
    assert_eq!((shown.price, done.value.price), (Some(99), None));
}

#[tokio::test]
async fn an_error_gives_the_rest_as_a_partial() {
    let reply = json!({"vendorName": "Acme", "date": null, "plan": "Pro", "lines": [{"item": "desk", "amount": 120}],
        "sizes": [], "payment": null, "total": null, "isPaid": false});
    let client = Client::new(Scripted::new([reply.to_string()]));
    let error = client.extract::<Invoice>("Acme Pro: a desk for 120.").await.unwrap_err();
    let rest = error.partial::<Invoice>().unwrap();
    assert_eq!((rest.vendor_name.as_deref(), rest.date, rest.total), (Some("Acme"), None, None));
    assert_eq!(rest.lines, Some(vec![LinePartial { item: Some("desk".into()), amount: Some(120.0) }]));
    assert_eq!(
        client.extract::<Invoice>("The script has ended.").await.unwrap_err().partial::<Invoice>(),
        None
    );
}

#[tokio::test]
async fn an_error_in_one_piece_gives_the_others_as_a_partial() {
    let model = Scripted::from_fn(|request| match crate::last_text(request).contains("desk") {
        true => Ok(r#"[{"item": "desk", "amount": 120}]"#.into()),
        false => Err(ModelError::new(ModelErrorKind::BadRequest, "no")),
    });
    let text = format!("A desk for 120.\n\n{}", "Nothing more is said here.\n\n".repeat(60));
    let error = Client::new(model).extract::<Vec<Line>>(text).in_pieces_of(200).await.unwrap_err();
    assert_eq!(error.partial::<Vec<Line>>().unwrap()[0].amount, Some(120.0));
}

#[expect(dead_code, reason = "only the partial types are read")]
mod forms {
    use super::*;

    /// It has no `Debug`, `Clone`, `PartialEq` or `Serialize`, and that must not keep a partial type from compiling.
    #[derive(Deserialize, LlmOutput)]
    pub enum Bare {
        Only,
    }

    #[derive(Deserialize, LlmOutput)]
    #[llm(partial)]
    pub struct WithBare {
        pub bare: Bare,
    }

    #[derive(Debug, PartialEq, Deserialize, LlmOutput)]
    #[llm(partial)]
    pub enum Label {
        One,
    }

    #[derive(Deserialize, LlmOutput)]
    #[llm(partial)]
    pub struct Tree<T> {
        pub value: T,
        pub children: Vec<Self>,
    }

    #[derive(Deserialize, LlmOutput)]
    #[llm(partial)]
    pub struct All {
        #[serde(rename = "type", alias = "kind")]
        pub r#type: Option<String>,
        pub next: Option<Box<All>>,
        #[serde(flatten)]
        pub point: Point,
        pub names: Names,
        pub pair: Pair,
        pub by_name: BTreeMap<String, Point>,
        pub tags: BTreeSet<String>,
        pub corners: [u8; 3],
        pub gaps: Vec<Option<u8>>,
        pub steps: Vec<Step>,
        pub both: (u8, u8),
        #[serde(deserialize_with = "doubled")]
        #[llm(as = u8)]
        pub doubled: u16,
        #[serde(skip)]
        pub skipped: std::cell::Cell<u8>,
    }

    #[derive(Deserialize, LlmOutput)]
    #[llm(partial)]
    pub struct Point {
        pub x: u8,
        #[serde(default)]
        pub y: u8,
    }

    #[derive(Deserialize, LlmOutput)]
    #[llm(partial)]
    pub struct Names(pub Vec<String>);

    #[derive(Deserialize, LlmOutput)]
    #[llm(partial)]
    pub struct Pair(pub u8, pub String);

    #[derive(Deserialize, LlmOutput)]
    #[llm(partial)]
    pub enum Step {
        Stop,
        Go(Point),
        Turn { by: i16 },
    }

    #[derive(Deserialize, LlmOutput)]
    #[llm(partial)]
    pub struct Folder {
        pub files: Vec<File>,
    }

    #[derive(Deserialize, LlmOutput)]
    #[llm(partial)]
    pub struct File {
        pub unpacked: Option<Folder>,
    }

    fn doubled<'de, D: serde::Deserializer<'de>>(field: D) -> Result<u16, D::Error> {
        u8::deserialize(field).map(|half| 2 * u16::from(half))
    }
}

#[test]
fn every_form_of_field_may_be_absent_and_keeps_its_serde_name() {
    use forms::*;
    let json = json!({
        "kind": "a", "next": {"next": {"x": 1}}, "x": 2, "names": ["b", null], "pair": [3], "tags": ["c"], "corners": [4],
        "by_name": {"d": {}, "e": null}, "gaps": [null, 5], "steps": ["Stop", {"Go": {"y": 6}}, {"Turn": {}}],
        "both": [7], "doubled": 4,
    });
    let all = All::partial(&json).unwrap();
    assert_eq!(
        all.next.as_ref().unwrap().next.as_ref().unwrap().point,
        Some(PointPartial { x: Some(1), y: None })
    );
    let expected = json!({
        "type": "a", "next": null, "x": 2, "y": null, "names": ["b"], "pair": [3, null], "tags": ["c"], "corners": [4],
        "by_name": {"d": {"x": null, "y": null}}, "gaps": [null, 5],
        "steps": ["Stop", {"Go": {"x": null, "y": 6}}, {"Turn": {"by": null}}], "both": null, "doubled": 8,
    });
    assert_eq!(json!(AllPartial { next: None, ..all.clone() }), expected);
    assert_eq!(
        format!("{:?}", all.steps.unwrap()),
        "[Stop, Go(PointPartial { x: None, y: Some(6) }), Turn { by: None }]"
    );
    assert_ne!(All::partial(&json), Some(AllPartial::default()));

    let tree = Tree::<Point>::partial(&json!({"children": [{"value": {"x": 1}}]})).unwrap();
    assert_eq!(tree.clone().children.unwrap()[0].value, Some(PointPartial { x: Some(1), y: None }));
    assert_eq!(Tree::<String>::partial(&json!({"value": "a"})).unwrap().value.as_deref(), Some("a"));
    let folder = Folder::partial(&json!({"files": [{"unpacked": {}}]})).unwrap();
    assert_eq!(folder.files, Some(vec![FilePartial { unpacked: Some(FolderPartial::default()) }]));
    assert!(matches!(WithBare::partial(&json!({"bare": "Only"})).unwrap().bare, Some(Bare::Only)));
    assert_eq!(
        (Label::partial(&json!("One")), Label::partial(&Value::Null)),
        (Some(LabelPartial::One), None)
    );
}
