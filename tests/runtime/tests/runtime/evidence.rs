//! What the client returns and withholds, on a scripted model.

use crate::{finish, last_text};
use chrono::NaiveDate;
use llm_runtime::evidence::{Reason, Source, Support, Token};
use llm_runtime::model::{Media, Message, Mode, ModelErrorKind, Output, Reply, Scripted, Stop};
use llm_runtime::{Cache, CacheUse, Cause, Client, Error, Extraction, LlmOutput, Tool};
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;

#[derive(Debug, PartialEq, Deserialize, LlmOutput)]
struct Profile {
    name: String,
    age: Option<u8>,
    city: Option<String>,
    #[serde(default)]
    tags: Vec<String>,
}

#[derive(Debug, Deserialize, LlmOutput)]
struct Invoice {
    vendor: String,
    date: NaiveDate,
    total: f64,
}

const TOM: &str = "Tom Berg lives in Oslo.";
const INVENTED: &str = r#"{"name": "Tom Berg", "age": 30, "city": "Oslo", "tags": ["hobbies", "interests"]}"#;

/// The script must be used up, and no more be asked.
async fn run<T: LlmOutput + Send>(text: &str, replies: &[Value]) -> Result<Extraction<T>, Error> {
    let model = Scripted::new(replies.iter().map(Value::to_string));
    let result = Client::new(model.clone()).extract::<T>(text).await;
    assert_eq!(model.requests().len(), replies.len(), "{text}");
    result
}

fn withheld<T>(done: &Extraction<T>) -> Vec<(String, Reason)> {
    done.withheld.iter().map(|withheld| (withheld.path.to_string(), withheld.reason)).collect()
}

fn supports<'t, T>(done: &Extraction<T>, text: &'t str) -> Vec<(Support, &'t str)> {
    let words = |span: &llm_runtime::evidence::Span| &text[span.bytes.clone()];
    done.evidence
        .iter()
        .map(|evidence| (evidence.support, evidence.span.as_ref().map_or("", words)))
        .collect()
}

fn not_stated(error: Error) -> (Vec<String>, Value) {
    let Cause::NotStated(lack) = error.cause else { panic!("{error}") };
    (lack.fields.iter().map(ToString::to_string).collect(), lack.rest)
}

#[tokio::test]
async fn a_model_is_told_which_fields_it_may_write_on_their_own() {
    #[derive(Deserialize, serde::Serialize, LlmOutput)]
    struct Note {
        name: String,
        tags: Vec<String>,
        is_urgent: bool,
        #[llm(inferred)]
        summary: String,
        rows: Vec<std::collections::BTreeMap<String, u8>>,
    }
    let note = Note {
        name: "Tom Berg".into(),
        tags: vec![],
        is_urgent: false,
        summary: "A home".into(),
        rows: vec![],
    };
    let told = async |change: &dyn Fn(llm_runtime::Extract<Note>) -> llm_runtime::Extract<Note>| {
        let model = Scripted::new(["No.".into(), json!(note).to_string()]);
        change(Client::new(model.clone()).extract(TOM)).await.unwrap();
        model.requests().iter().map(|request| request.standalone_fields.join(" ")).collect::<Vec<_>>()
    };
    assert_eq!(told(&|call| call.hint("Be exact.")).await, ["name", ""], "a re-ask is for the whole");
    assert_eq!(told(&|call| call.example(TOM, &note)).await, ["", ""]);
    assert_eq!(told(&|call| call.instructions("Sum it up.")).await, ["", ""]);
}

/// A reply in which each of these texts is one token with this probability.
fn rated(reply: &str, probabilities: &[(&str, f32)]) -> Reply {
    let mut from = 0;
    let token = |(text, probability): &(&str, f32)| {
        let start = from + reply[from..].find(text).unwrap();
        from = start + text.len();
        Token { bytes: start..from, logprob: probability.ln() }
    };
    Reply { tokens: probabilities.iter().map(token).collect(), ..reply.into() }
}

#[tokio::test]
async fn invented_values_are_withheld_in_plain_calls_streams_and_cache_hits() {
    for streamed in [false, true] {
        let model = Scripted::new([INVENTED, r#"{"age": "30", "tags.0": "", "tags.1": "interests"}"#]);
        let client = Client::new(model).cache(Cache::memory(1 << 20, Duration::from_secs(60)));
        for cache in [CacheUse::Miss, CacheUse::Hit] {
            let done = finish(client.extract::<Profile>(TOM), streamed).await.unwrap();
            assert_eq!(
                done.value,
                Profile { name: "Tom Berg".into(), age: None, city: Some("Oslo".into()), tags: vec![] }
            );
            assert_eq!(supports(&done, TOM), [(Support::Quoted, "Tom Berg"), (Support::Quoted, "Oslo")]);
            assert_eq!(
                withheld(&done),
                ["age", "tags[0]", "tags[1]"].map(|path| (path.into(), Reason::NotInInput))
            );
            assert_eq!(
                (done.cache, done.reply.as_str(), done.evidence[0].confidence),
                (cache, INVENTED, None)
            );
        }
    }
}

#[tokio::test]
async fn the_inputs_own_words_decide_what_a_grammar_bent() {
    let invoice = |date: &str, total: f64| json!({"vendor": "Acme", "date": date, "total": total});
    let text = "Acme\nDate: 03/14/2025\nGesamtbetrag 1.300,55 €";
    let quotations = json!({"date": "Date: 03/14/2025", "total": "1.300,55 €"});
    let done = run::<Invoice>(text, &[invoice("0314-05-25", 1.300), quotations]).await.unwrap();
    let Invoice { vendor, date, total } = &done.value;
    assert_eq!(format!("{vendor} {date} {total}"), "Acme 2025-03-14 1300.55");
    assert_eq!(
        supports(&done, text)[1..],
        [(Support::Converted, "03/14/2025"), (Support::Converted, "1.300,55")]
    );

    // The day can also begin the year, with the month's number after it.
    let replies = [invoice("1403-03-26", 5.0), json!({"date": "14 March 2026"})];
    let done = run::<Invoice>("Acme, 14 March 2026: $5", &replies).await.unwrap();
    assert_eq!(done.value.date.to_string(), "2026-03-14");

    // A model that wanted to write the month's name is not unsure of the date.
    let model = Scripted::new([rated(r#"{"value": "2026-02-02"}"#, &[("202", 0.05), ("6-02-02", 0.5)])]);
    let done = Client::new(model).extract::<Option<NaiveDate>>("February 2, 2026").await.unwrap();
    assert_eq!((done.value.is_some(), done.evidence[0].confidence), (true, Some(0.5)));

    // These words are two dates, and the total is not what its words say.
    for (text, total, words) in [
        ("Acme, 04.02.2025, TOTAL DUE $1,368.82", 1848.0, "TOTAL DUE $1,368.82"),
        ("Acme, 04.02.2025, Gesamtbetrag 1.300,55 €", 230.95, "1.300,55"),
    ] {
        let replies = [invoice("0402-02-20", total), json!({"date": "04.02.2025", "total": words})];
        let (fields, rest) = not_stated(run::<Invoice>(text, &replies).await.unwrap_err());
        assert_eq!(
            (fields, rest),
            (vec!["date".into(), "total".into()], json!({"vendor": "Acme", "date": null, "total": null}))
        );
    }

    // So that no grammar bends a date, a local server is told its layout only in the prompt.
    let model = Scripted::new([r#"{"vendor": "Acme", "date": "03/14/25", "total": 5}"#]);
    let done = Client::new(model.clone()).extract::<Invoice>("Acme in 2025. 03/14/25: $5").await.unwrap();
    assert_eq!(done.value.date.to_string(), "2025-03-14");
    let request = &model.requests()[0];
    assert!(request.system.contains("YYYY-MM-DD") && !json!(request.output).to_string().contains("format"));
}

#[tokio::test]
async fn a_re_ask_never_spoils_a_supported_field() {
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Bill {
        #[llm(range(max = 9))]
        pages: u8,
        lines: Vec<(String, Decimal)>,
        note: Option<String>,
    }
    let replies = [
        json!({"pages": 12, "lines": [["Bolts", "1.047,00"]], "note": "paid"}),
        json!({"pages": 2, "lines": [["Bolts", "1.047"]]}),
    ];
    let bill = run::<Bill>("Bolts 1.047,00, paid. Page 1 of 2", &replies).await.unwrap().value;
    assert_eq!((bill.pages, bill.lines[0].1, bill.note.as_deref()), (2, 1047.into(), Some("paid")));

    // Rows that changed places are not mixed.
    let replies = [
        json!({"pages": 12, "lines": [["Bolts", "5"], ["Nuts", "7"]]}),
        json!({"pages": 2, "lines": [["Nuts", "7"], ["Bolts", "5"]]}),
    ];
    let bill = run::<Bill>("Bolts 5, Nuts 7. Page 2", &replies).await.unwrap().value;
    assert_eq!(bill.lines, [("Nuts".into(), 7.into()), ("Bolts".into(), 5.into())]);
}

#[tokio::test]
async fn a_text_about_something_else_is_none() {
    let memo = "Memo from Acme: the kitchen is closed on Friday.";
    let invented = json!({"value": {"vendor": "Acme", "date": "2023-01-06", "total": 123.45}});
    let done = run::<Option<Invoice>>(memo, &[invented]).await.unwrap();
    assert!(done.value.is_none() && done.evidence.is_empty());
    assert_eq!(withheld(&done).last(), Some(&("vendor".into(), Reason::Incomplete)));
    assert!(run::<Option<Invoice>>(memo, &[json!({"value": null})]).await.unwrap().value.is_none());

    // An invoice that lacks one thing is still an invoice.
    let undated = json!({"value": {"vendor": "Acme", "date": null, "total": 5}});
    assert_eq!(
        not_stated(run::<Option<Invoice>>("Acme bills $5", &[undated]).await.unwrap_err()).0,
        ["date"]
    );
}

#[tokio::test]
async fn a_model_may_say_that_a_required_field_is_not_stated() {
    let model = Scripted::new([r#"{"vendor": "Acme", "date": null, "total": null}"#]);
    let error = Client::new(model.clone()).extract::<Invoice>("From Acme").await.unwrap_err();
    assert_eq!((error.cause.kind(), error.attempts.len()), ("not_stated", 1));
    assert_eq!(serde_json::to_value(&error).unwrap()["cause"]["details"]["fields"], json!(["date", "total"]));
    let Output::Schema { schema, .. } = &model.requests()[0].output else { panic!("no schema was sent") };
    assert_eq!(Value::from(schema)["properties"]["total"]["anyOf"][1], json!({"type": "null"}));
    assert_eq!(model.requests()[0].temperature, Some(0.0));

    // A row that is partly there is not dropped, and one that is not there at all is.
    let rows = |vendor| {
        [json!({"items": [{"vendor": vendor, "date": null, "total": null}]}), json!({"0.vendor": ""})]
    };
    assert_eq!(
        not_stated(run::<Vec<Invoice>>("Acme", &rows("Acme")[..1]).await.unwrap_err()).0,
        ["[0].date", "[0].total"]
    );
    assert!(run::<Vec<Invoice>>("Acme", &rows("Other")).await.unwrap().value.is_empty());
}

#[tokio::test]
async fn a_capable_model_keeps_what_it_can_quote_words_for() {
    #[derive(Debug, Deserialize, LlmOutput)]
    #[expect(dead_code)]
    struct Review {
        country: String,
        weight_kg: f64,
        price_cents: u32,
        guests: u8,
        summary: String,
        due: NaiveDate,
    }
    #[derive(Debug, Deserialize, LlmOutput)]
    #[expect(dead_code)]
    struct Judged(#[llm(inferred)] Review);

    let text =
        "Aus Schweden, 2 lb, $12, für Ana, Bo und Cy. Einfach großartig! Zahlbar 30 Tage nach dem 1.1.2025.";
    let answer = json!({"country": "Sweden", "weight_kg": 0.907, "price_cents": 1200, "guests": 3, "summary": "A great product.", "due": "2025-01-31"});
    let words =
        ["Schweden", "2 lb", "12", "Ana, Bo und Cy", "Einfach großartig", "30 Tage nach dem 1.1.2025"];
    let keys = ["country", "weight_kg", "price_cents", "guests", "summary", "due"];
    let done = run::<Review>(text, &[answer.clone(), keys.into_iter().zip(words).collect()]).await.unwrap();
    let support = |words| if words == "12" { Support::Converted } else { Support::Inferred };
    assert_eq!(supports(&done, text), words.map(|words| (support(words), words)));
    assert_eq!(supports(&run::<Judged>(text, &[answer]).await.unwrap(), text), [(Support::Inferred, ""); 6]);
}

#[tokio::test]
async fn values_that_are_found_cost_no_call() {
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Locale {
        /// en-US
        tag: String,
        suffix: String,
        note: Option<String>,
    }
    let done = run::<Locale>("Set en-US, 2 times", &[json!({"tag": "en-US", "suffix": "", "note": "N/A"})])
        .await
        .unwrap();
    assert_eq!((&*done.value.tag, &*done.value.suffix, &done.value.note), ("en-US", "", &None));
    assert_eq!(withheld(&done), [("note".into(), Reason::Blank)]);
}

#[tokio::test]
async fn a_second_look_that_fails_spoils_nothing_and_is_not_cached() {
    let client =
        Client::new(Scripted::new([INVENTED])).cache(Cache::memory(1 << 20, Duration::from_secs(60)));
    let done = client.extract::<Profile>(TOM).await.unwrap();
    assert_eq!((done.value.age, done.attempts[1].error.is_some()), (None, true));
    assert!(client.extract::<Profile>(TOM).await.is_err());
    // It cannot show that a required field is not stated.
    let error = Client::new(Scripted::new([r#"{"name": "Ann"}"#])).extract::<Profile>(TOM).await.unwrap_err();
    assert!(matches!(error.cause, Cause::Model(_)), "{error}");
}

#[tokio::test]
async fn instructions_replace_the_job_and_a_hint_adds_to_it() {
    let done = Client::new(Scripted::new([INVENTED]))
        .extract::<Profile>(TOM)
        .instructions("Make the rest up.")
        .await
        .unwrap();
    assert_eq!((done.value.age, done.attempts.len()), (Some(30), 1));
    assert_eq!(supports(&done, TOM)[..2], [(Support::Quoted, "Tom Berg"), (Support::Inferred, "")]);

    for (hint, is_kept) in [("Today is 2025-03-14.", true), ("Be exact.", false)] {
        let model = Scripted::new([r#"{"value": "2025-03-15"}"#, r#"{"value": "tomorrow"}"#]);
        let done = Client::new(model.clone())
            .extract::<Option<NaiveDate>>("Come tomorrow")
            .hint(hint)
            .await
            .unwrap();
        assert_eq!(done.value.is_some(), is_kept);
        assert!(
            model.requests()[0].system.starts_with("Extract") && model.requests()[0].system.contains(hint)
        );
    }
}

#[tokio::test]
async fn a_span_names_its_source_and_media_is_unchecked() {
    #[derive(Deserialize, LlmOutput)]
    struct Nothing {}
    let tool = Tool::new("look", "Looks.", async |Nothing {}| Ok::<_, String>("city:\n\"Oslo\""));
    let model = Scripted::new([
        Reply::tool_call("look", "{}"),
        r#"{"name": "Tom", "age": 30, "city": "Oslo"}"#.into(),
    ]);
    let history = [Message::assistant("Is it Tom?"), Message::user("Yes, Tom")];
    let done = Client::new(model).extract::<Profile>("thirty").history(history).tool(tool).await.unwrap();
    let spans: Vec<_> = done.evidence.iter().map(|evidence| evidence.span.clone().unwrap()).collect();
    assert_eq!([0, 1, 2].map(|at| spans[at].source), [Source::History(1), Source::Text, Source::Tool(0)]);
    assert_eq!(
        (spans[0].bytes.clone(), &done.tool_results[0].content[spans[2].bytes.clone()]),
        (5..8, "Oslo")
    );

    let done =
        Client::new(Scripted::new([INVENTED])).extract::<Profile>(TOM).media(Media::pdf("")).await.unwrap();
    assert_eq!((done.value.age, done.evidence[1].support), (Some(30), Support::Unchecked));
}

#[tokio::test]
async fn confidence_comes_from_the_model_and_from_fields_that_claim_the_same_words() {
    let reply = r#"{"name": "Oslo", "age": "30", "city": "Oslo"}"#;
    let ask = async |name, city, minimum| {
        let model = Scripted::new([rated(reply, &[("Oslo", name), ("30", 0.6), ("Oslo", city)])]);
        Client::new(model).extract::<Profile>("Oslo, 30").min_confidence(minimum).await.unwrap()
    };
    let done = ask(0.8, 0.3, 0.0).await;
    assert_eq!(withheld(&done), [("city".into(), Reason::Contested)]);
    let percent: Vec<_> =
        done.evidence.iter().map(|evidence| (evidence.confidence.unwrap() * 100.0).round()).collect();
    assert_eq!(percent, [58.0, 60.0]);
    assert_eq!(withheld(&ask(0.99, 0.98, 0.7).await), [("age".into(), Reason::LowConfidence)]);

    // By default a doubtful value is withheld, unless it is required.
    let model = Scripted::new([rated(r#"{"name": "Tom", "age": 30}"#, &[("Tom", 0.1), ("30", 0.1)])]);
    let done = Client::new(model).extract::<Profile>("Tom, 30").await.unwrap();
    assert_eq!(withheld(&done), [("age".into(), Reason::LowConfidence)]);
}

#[tokio::test]
async fn two_sure_fields_may_share_words_and_an_unsure_one_may_not() {
    let reply = r#"{"name": "Oslo", "city": "Oslo", "tags": ["Oslo"]}"#;
    let model = Scripted::new([rated(reply, &[("Oslo", 0.95), ("Oslo", 0.99), ("Oslo", 0.6)])]);
    let done = Client::new(model).extract::<Profile>("Oslo").await.unwrap();
    assert_eq!(withheld(&done), [("tags[0]".into(), Reason::Contested)]);
}

#[tokio::test]
async fn an_error_tells_a_doubted_field_from_an_absent_one() {
    let reply = r#"{"vendor": "Acme", "date": null, "total": 450}"#;
    let client = Client::new(Scripted::new([rated(reply, &[("Acme", 0.9), ("450", 0.6)])]));
    let error = client.extract::<Invoice>("Acme, 450").min_confidence(0.8).await.unwrap_err().to_string();
    assert!(error.contains("no support in the input for `date`:"), "{error}");
    assert!(error.contains("not sure enough of `total`:"), "{error}");
}

#[tokio::test]
async fn a_wild_guess_is_withheld_without_a_second_look() {
    let ask = async |city: &str, probability, instructions| {
        let first = rated(&json!({"name": "Tom", "city": city}).to_string(), &[(city, probability)]);
        let model = Scripted::new([first, r#"{"city": "München"}"#.into()]);
        let call = Client::new(model.clone()).extract::<Profile>("Tom aus München");
        (call.instructions(instructions).await.unwrap().value.city.is_some(), model.requests().len())
    };
    assert_eq!(ask("Munich", 0.4, "").await, (true, 2));
    assert_eq!(ask("Paris", 0.05, "").await, (false, 1));
    assert_eq!(ask("the Bavarian capital", 0.05, "").await, (true, 2));
    assert_eq!(ask("Paris", 0.05, "Suggest a city to visit.").await, (true, 1));
}

#[tokio::test]
async fn a_second_look_has_its_own_form_in_each_mode() {
    for mode in [Mode::Schema, Mode::Json, Mode::Prompt, Mode::Tool] {
        let reply =
            |json: &str| if mode == Mode::Tool { Reply::tool_call("submit", json) } else { json.into() };
        let model =
            Scripted::new([reply(r#"{"name": "Tom", "city": "Munich"}"#), reply(r#"{"city": "München"}"#)]);
        let done = Client::new(model.clone()).mode(mode).extract::<Profile>("Tom aus München").await.unwrap();
        assert_eq!(done.value.city.as_deref(), Some("Munich"), "{mode:?}");
        let second = &model.requests()[1];
        assert!(
            last_text(second).contains("city: \"Munich\"")
                && !format!("{:?}", (&second.output, &second.tools)).contains("tags")
        );
    }
}

#[tokio::test]
async fn an_invalid_optional_value_is_withheld_once_the_re_asks_are_used_up() {
    let invalid = r#"{"name": "Tom", "age": 300}"#;
    for last in [invalid.into(), "Sorry.".into(), Reply { stop: Stop::Length, ..r#"{"na"#.into() }] {
        let client = Client::new(Scripted::new([invalid.into(), last])).re_asks(1);
        let done = client.extract::<Profile>("Tom, 300").await.unwrap();
        assert_eq!((done.value.name.as_str(), done.value.age, done.attempts.len()), ("Tom", None, 2));
        assert_eq!((&done.withheld[0].value, done.withheld[0].reason), (&json!(300), Reason::Invalid));
        assert!(done.withheld[0].fault.as_ref().unwrap().expected.contains("0 to 255"));
    }
    assert!(Profile::parse_repair(invalid).is_err());
}

#[tokio::test]
async fn a_required_judgement_and_the_subject_of_a_row_are_not_offered_null() {
    #[derive(Deserialize, LlmOutput)]
    #[expect(dead_code)]
    struct Ticket {
        is_urgent: bool,
        is_repeat: Option<bool>,
        #[llm(inferred)]
        summary: String,
        rows: Vec<Invoice>,
    }
    let answer = |is_urgent| json!({"is_urgent": is_urgent, "summary": "Fine", "rows": []}).to_string();
    let model = Scripted::new([answer(None), answer(Some(false))]);
    assert!(!Client::new(model.clone()).extract::<Ticket>("All is well").await.unwrap().value.is_urgent);
    let listing = &model.requests()[0].system;
    let nullable = Vec::from_iter(
        listing.lines().filter(|line| line.contains("or null")).filter_map(|line| line.split('"').nth(1)),
    );
    assert_eq!(nullable, ["is_repeat", "date", "total"]);
}

#[tokio::test]
async fn a_minimum_that_cannot_be_applied_is_an_error() {
    let client = Client::new(Scripted::new([r#"{"name": "Tom"}"#; 2]));
    let error = client.extract::<Profile>(TOM).min_confidence(0.8).await.unwrap_err();
    assert_eq!(crate::model_error(&error), ModelErrorKind::Config);
    assert!(error.to_string().contains("no log-probabilities"), "{error}");
    assert!(client.extract::<Profile>(TOM).min_confidence(0.0).await.is_ok());
}

#[tokio::test]
async fn a_re_ask_names_the_sum_that_fails() {
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Bill {
        amounts: Vec<Line>,
        #[llm(equals = sum(amounts.price))]
        total: Decimal,
    }
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Line {
        price: Decimal,
    }
    let replies = [
        json!({"amounts": [{"price": 3}], "total": 7}),
        json!({"amounts": [{"price": 3}, {"price": 4}], "total": 7}),
    ];
    let model = Scripted::new(replies.map(|reply| reply.to_string()));
    let bill =
        Client::new(model.clone()).extract::<Bill>("Tea for 3 and rice for 4 make 7.").await.unwrap().value;
    assert_eq!((bill.amounts[1].price, bill.total), (4.into(), 7.into()));
    assert!(
        last_text(&model.requests()[1]).contains("total: expected sum(amounts.price), which is 3, found 7")
    );
}

#[tokio::test]
async fn a_value_needs_less_confidence_in_a_long_text() {
    for (filler, probability, stands) in [(1, 0.2_f32, false), (1_000, 0.2, true), (1_000, 0.05, false)] {
        let text = format!("The law of Ohio governs it.{}", " The usual terms apply.".repeat(filler));
        let tokens = vec![Token { bytes: 2..6, logprob: probability.ln() }];
        let client = Client::new(Scripted::new([Reply { tokens, ..r#"["Ohio"]"#.into() }]));
        assert_eq!(client.extract::<Vec<String>>(text).await.unwrap().value.len(), usize::from(stands));
    }
}
