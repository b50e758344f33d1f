//! Learning from samples, on a scripted model whose mistakes and confidence each text sets.

use crate::last_text;
use llm_runtime::evidence::{Reason, Token};
use llm_runtime::lesson::{Lesson, LessonError, Outlook, Sample};
use llm_runtime::model::{Info, Message, ModelError, ModelErrorKind, Reply, Request, Scripted};
use llm_runtime::{Cause, Client, DynamicType, LlmOutput};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

#[derive(Debug, serde::Deserialize, LlmOutput)]
struct Trip {
    from: Option<String>,
    #[expect(dead_code)]
    to: Option<String>,
}

/// For `Aa Bb 0.9 first`, it gives `Aa` with that probability. With `second` it gives `Bb`.
fn answer(request: &Request) -> Result<Reply, ModelError> {
    let [first, second, probability, choice] = last_text(request).split(' ').collect::<Vec<_>>()[..] else {
        return Ok("{}".into());
    };
    let text = format!(r#"{{"from": "{}", "to": null}}"#, if choice == "first" { first } else { second });
    let token = Token { bytes: 0..text.len(), logprob: probability.parse::<f32>().unwrap().ln() };
    Ok(Reply { tokens: vec![token], ..text.into() })
}

fn word(number: usize) -> String {
    format!("w{number:03}")
        .chars()
        .map(|char| char.to_digit(10).map_or(char, |digit| (b'a' + digit as u8).into()))
        .collect()
}

/// `chance` gives the chance of a right answer from the model's probability. The right word is either of
/// the two, so a tagger can learn nothing that the model does not know.
fn samples(count: usize, seed: u64, chance: fn(f32) -> f32) -> Vec<Sample> {
    let mut random = fastrand::Rng::with_seed(seed);
    let sample = |at| {
        let probability = 0.3 + 0.699 * random.f32().powf(0.3);
        let words = [0, 1].map(|side| word(10_000 * seed as usize + 2 * at + side));
        let right = random.usize(..2);
        let chosen = if random.f32() < chance(probability) { right } else { 1 - right };
        Sample {
            text: format!("{} {probability} {}", words.join(" "), ["first", "second"][chosen]),
            value: json!({"from": words[right]}),
        }
    };
    (0..count).map(sample).collect()
}

fn client() -> Client {
    Client::new(Scripted::from_fn(answer))
}

fn refusal<T: std::fmt::Debug>(result: Result<T, llm_runtime::Error>) -> LessonError {
    let Cause::Lesson(error) = result.unwrap_err().cause else { panic!("another cause") };
    error
}

fn shown(request: &Request) -> Vec<&str> {
    let texts = request.messages.iter().filter_map(|message| match message {
        Message::User { text, .. } => Some(text.as_str()),
        _ => None,
    });
    texts.take(request.messages.len() / 2).collect()
}

#[tokio::test]
async fn a_promised_precision_holds_on_other_texts() {
    let overconfident = |probability: f32| probability.powi(2);
    let learn = client().learn::<Trip>(samples(1000, 1, overconfident)).example_tokens(0);
    let lesson = learn.precision(0.9).await.unwrap();
    let calibration = lesson.calibration().unwrap();
    assert_eq!((calibration.outlook, calibration.samples), (Outlook::Promised, 1000), "{lesson}");
    assert!(calibration.precision.low < calibration.precision.share && calibration.precision.share >= 0.9);

    let mut right = 0.0;
    let mut given = 0.0;
    let mut confidence = 0.0;
    for Sample { text, value } in samples(600, 2, overconfident) {
        // A lower minimum does not undercut the promise.
        let done = client().extract::<Trip>(text).lesson(&lesson).min_confidence(0.1).await.unwrap();
        let Some(from) = done.value.from else {
            assert_eq!(done.withheld[0].reason, Reason::LowConfidence);
            continue;
        };
        right += f64::from(value["from"] == from);
        given += 1.0;
        confidence += f64::from(done.evidence[0].confidence.unwrap());
    }
    assert!(
        right / given > 0.87 && (confidence - right).abs() / given < 0.05,
        "{right} of {given}, {confidence}"
    );
    assert!((calibration.recall.low..calibration.recall.high).contains(&(right / 600.0)), "{right} {lesson}");
}

#[tokio::test]
async fn with_few_samples_or_a_weak_model_nothing_is_promised() {
    let [flawless, careless]: [fn(f32) -> f32; 2] = [|_| 1.0, |_| 0.6];
    for (count, chance, outlook, words) in [
        (12, flawless, Outlook::TooFewSamples, "too few"),
        (150, careless, Outlook::OutOfReach, "does not reach a precision of 95%"),
    ] {
        let learn = client().learn::<Trip>(samples(count, 3, chance)).example_tokens(100);
        let lesson = learn.precision(0.95).await.unwrap();
        assert_eq!(lesson.calibration().unwrap().outlook, outlook);
        assert!(
            ["Nothing is promised", words].iter().all(|words| lesson.to_string().contains(words)),
            "{lesson}"
        );
    }
}

#[tokio::test]
async fn a_model_without_probabilities_is_promised_only_what_it_does_anyway() {
    let plain = || Client::new(Scripted::from_fn(|request| Ok(answer(request)?.text.into())));
    for (asked, outlook) in [(0.7, Outlook::Promised), (0.95, Outlook::OutOfReach)] {
        let learn = plain().learn::<Trip>(samples(100, 4, |_| 0.85)).example_tokens(0);
        assert_eq!(learn.precision(asked).await.unwrap().calibration().unwrap().outlook, outlook);
    }
}

#[tokio::test]
async fn a_required_value_that_is_withheld_costs_its_whole_record() {
    #[derive(serde::Deserialize, LlmOutput)]
    #[expect(dead_code)]
    struct Departure {
        from: String,
        is_far: bool,
    }
    // Only `from` has a probability, so no minimum applies to `is_far` itself.
    let client = Client::new(Scripted::from_fn(|request| {
        let mut reply = answer(request)?;
        reply.tokens[0].bytes.end = 12;
        Ok(Reply { text: reply.text.replace(r#""to": null"#, r#""is_far": true"#), ..reply })
    }));
    let mut all = samples(100, 5, |probability| f32::from(probability > 0.8));
    all.iter_mut().for_each(|sample| sample.value["is_far"] = true.into());
    let lesson = client.learn::<Departure>(all.clone()).example_tokens(0).precision(0.99).await.unwrap();
    let mut returned = 0;
    for Sample { text, .. } in all {
        returned += 2 * usize::from(client.extract::<Departure>(text).lesson(&lesson).await.is_ok());
    }
    assert!(
        (2..200).contains(&returned) && lesson.calibration().unwrap().values == returned,
        "{returned} {lesson}"
    );
}

#[tokio::test]
async fn each_sample_is_tried_once_with_a_prompt_that_lacks_it() {
    let model = Scripted::from_fn(answer);
    let told = Arc::new(Mutex::new(Vec::new()));
    let mut all = samples(30, 6, |_| 1.0);
    all.push(all[0].clone());
    let client = Client::new(model.clone());
    let heard = told.clone();
    let learn = client.learn::<Trip>(all).example_tokens(600).hint("Be brief.");
    let lesson = learn.progress(move |done, of| heard.lock().unwrap().push((done, of))).await.unwrap();
    assert_eq!(*told.lock().unwrap(), Vec::from_iter((1..=30).map(|done| (done, 30))));
    for request in model.requests() {
        assert!(shown(&request).len() >= 7 && !shown(&request).contains(&last_text(&request)));
    }
    let mut openings = Vec::new();
    for example in &lesson.examples()[25..27] {
        let text = example.text.replace("first", "second");
        client.extract::<Trip>(text).lesson(&lesson).await.unwrap();
        let request = model.requests().pop().unwrap();
        let [fixed @ .., _, _, likest] = &shown(&request)[..] else { panic!() };
        assert!(*likest == example.text && request.system.contains("Be brief."));
        openings.push(fixed.concat());
    }
    assert_eq!(openings[0], openings[1]);
}

#[tokio::test]
async fn a_small_budget_still_shows_each_field_and_its_absence() {
    let mut all = samples(40, 7, |_| 1.0);
    all[33] = Sample { text: "I would so much like to go to Oslo".into(), value: json!({"to": "Oslo"}) };
    let model = Scripted::from_fn(answer);
    let lesson = Client::new(model.clone()).learn::<Trip>(all).example_tokens(200).await.unwrap();
    Client::new(model.clone()).extract::<Trip>("Hello").lesson(&lesson).await.unwrap();
    let request = model.requests().pop().unwrap();
    let texts = shown(&request);
    assert!(texts.len() == 2 && texts.iter().any(|text| text.ends_with("Oslo")), "{texts:?}");
}

#[tokio::test]
async fn an_examples_values_do_not_reach_a_result() {
    #[derive(Debug, serde::Deserialize, LlmOutput)]
    struct Note {
        city: Option<String>,
        country: Option<String>,
        total: Option<f64>,
        #[llm(inferred)]
        summary: Option<String>,
    }
    let value = json!({"city": "Malmö", "country": "Sweden", "total": 120.5, "summary": "A bill from a hotel in Malmö."});
    let sample = Sample { text: "Malmö, Schweden: 120,50 kr".into(), value: value.clone() };
    // It copies the example, and then quotes whatever it finds.
    let client = Client::new(Scripted::from_fn(move |request| {
        let quotations = json!({"city": "Lund", "country": "Schweden", "total": "gratis"});
        Ok(if last_text(request).contains("copy the words") { &quotations } else { &value }
            .to_string()
            .into())
    }));
    let lesson = client.learn::<Note>([sample]).await.unwrap();
    let done = client.extract::<Note>("Lund, Schweden: gratis").lesson(&lesson).await.unwrap();
    let Note { city, country, total, summary } = done.value;
    assert_eq!((city, total, summary, country.as_deref()), (None, None, None, Some("Sweden")));
}

#[tokio::test]
async fn another_schema_or_model_is_an_error() {
    let lesson = client().learn::<Trip>(samples(5, 8, |_| 1.0)).await.unwrap();
    let imported: DynamicType = Trip::json_schema().to_string().parse().unwrap();
    client().extract_as(&imported, "a b 1 first").lesson(&lesson).await.unwrap();
    let changed = client().extract::<Trip>("a b 1 first").lesson(&lesson).choices("from", ["a"]);
    assert_eq!(refusal(changed.await), LessonError::OtherSchema);

    let model = Scripted::from_fn(answer).posing_as(Info::new("other", "large"));
    let call = |lesson| Client::new(model.clone()).extract::<Trip>("a b 0.5 first").lesson(lesson);
    assert!(refusal(call(&lesson).await).to_string().contains("says nothing of other:large"));
    assert!(model.requests().is_empty());
    let examples_only = lesson.without_calibration();
    assert_eq!(call(&examples_only).await.unwrap().evidence[0].confidence, Some(0.5));

    // A fallback gets the examples, and its confidence is its own.
    let down = Scripted::from_fn(|_| Err(ModelError::new(ModelErrorKind::Auth, "no")));
    let client = Client::new(down).fallback(Client::new(model.clone()));
    let done = client.extract::<Trip>("a b 0.5 first").lesson(&lesson).await.unwrap();
    assert_eq!((done.model.as_str(), done.evidence[0].confidence), ("other:large", Some(0.5)));
}

#[tokio::test]
async fn bad_samples_are_all_named_and_an_outage_teaches_nothing() {
    let model = Scripted::from_fn(|_| Err(ModelError::new(ModelErrorKind::Auth, "no")));
    let client = Client::new(model.clone());
    let learn = |values: &[Value]| {
        client.learn::<Trip>(values.iter().map(|value| Sample { text: "same".into(), value: value.clone() }))
    };
    let good = json!({"from": "a"});
    let LessonError::Misfits(misfits) = refusal(
        learn(&[good.clone(), json!({"from": {"a": 1, "b": 2}}), json!({"from": "a", "via": "b"})]).await,
    ) else {
        panic!()
    };
    assert_eq!(Vec::from_iter(misfits.iter().map(|misfit| misfit.index)), [1, 2]);
    assert!(misfits[1].reason.contains("`via`"), "{misfits:?}");
    assert!(
        refusal(learn(&[good.clone(), json!({})]).await)
            .to_string()
            .starts_with("sample 2: an earlier sample")
    );
    assert_eq!(refusal(learn(&[]).await), LessonError::NoSamples);
    assert_eq!(refusal(learn(&[json!({})]).precision(95.0).await), LessonError::Precision(95.0));
    assert!(model.requests().is_empty());
    assert_eq!(learn(&[good]).await.unwrap_err().cause.kind(), "auth");
}

#[tokio::test]
async fn a_saved_lesson_opens_as_it_was() {
    let lesson = client()
        .learn::<Trip>(samples(40, 9, |own| f32::from(own > 0.75)))
        .example_tokens(200)
        .precision(0.9)
        .await
        .unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    lesson.save(&file).unwrap();
    let opened = Lesson::load(&file).unwrap();
    assert_eq!((opened.examples(), opened.calibration()), (lesson.examples(), lesson.calibration()));
}

#[tokio::test]
async fn format_1_still_opens_however_it_was_saved() {
    let stored = std::fs::read_to_string("fixtures/lesson-1.json").unwrap();
    for text in [stored.clone(), format!("\u{feff}{}", stored.replace('\n', "\r\n"))] {
        let lesson: Lesson = text.parse().unwrap();
        assert_eq!(lesson.examples().len(), 40);
        for (text, from) in [("a b 0.999 first", Some("a")), ("a b 0.5 first", None)] {
            assert_eq!(
                client().extract::<Trip>(text).lesson(&lesson).await.unwrap().value.from.as_deref(),
                from
            );
        }
    }
    let error = |from, to| stored.replacen(from, to, 1).parse::<Lesson>().unwrap_err().to_string();
    assert!(error(r#""format": 1"#, r#""format": 4"#).contains("later release"));
    assert!(error(r#""slope": "#, r#""slope": -"#).contains("out of range"));
    assert!(error(r#""from": "w"#, r#""via": 1, "from": "w"#).contains("`via`"));
}

#[tokio::test]
async fn values_that_lack_a_sign_a_point_or_their_row_are_not_counted_right() {
    #[derive(serde::Deserialize, LlmOutput)]
    #[expect(dead_code)]
    struct Row {
        part: String,
        qty: u8,
    }
    #[derive(serde::Deserialize, LlmOutput)]
    #[expect(dead_code)]
    struct Note {
        cold: String,
        dose: String,
        rows: Vec<Row>,
    }
    let note = |cold, dose, [bolts, nuts]: [u8; 2]| json!({"cold": cold, "dose": dose, "rows": [{"part": "bolts", "qty": bolts}, {"part": "nuts", "qty": nuts}]});
    let text = |at| format!("{}: -5 °C and 5 °C, 1.5 mg and 15 mg, bolts 2, nuts 90", word(at));
    let all = (0..40).map(|at| Sample { text: text(at), value: note("-5 °C", "1.5 mg", [2, 90]) });
    let client =
        Client::new(Scripted::from_fn(move |_| Ok(note("5 °C", "15 mg", [90, 2]).to_string().into())));
    let lesson = client.learn::<Note>(all).example_tokens(0).precision(0.9).await.unwrap();
    let calibration = lesson.calibration().unwrap();
    assert_eq!((calibration.outlook, calibration.precision.share), (Outlook::OutOfReach, 0.333));
}

#[tokio::test]
async fn only_a_lesson_of_format_3_repeats_its_promise() {
    let stored = std::fs::read_to_string("fixtures/lesson-3.json").unwrap();
    let lesson: Lesson = stored.parse().unwrap();
    assert_eq!(lesson.calibration().unwrap().outlook, Outlook::Promised);
    assert!(lesson.to_string().contains("Expect a precision of 90%"), "{lesson}");

    let earlier = Lesson::load("fixtures/lesson-1.json").unwrap();
    let saved_again: Lesson = serde_json::to_string(&earlier).unwrap().parse().unwrap();
    for lesson in [earlier, saved_again, Lesson::load("fixtures/lesson-2.json").unwrap()] {
        assert_eq!(lesson.calibration().unwrap().outlook, Outlook::Unverified);
        assert!(
            lesson.to_string().contains("Nothing is promised") && !lesson.to_string().contains('%'),
            "{lesson}"
        );
    }
}
