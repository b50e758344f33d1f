//! These download their models.

use futures_util::TryStreamExt;
use llm_local::{LocalModel, Shortcuts};
use llm_runtime::lesson::Sample;
use llm_runtime::model::{Message, Model, ModelErrorKind, Request, ToolSpec};
use llm_runtime::{Cause, Client, DynamicType, Event, LlmOutput};
use serde_json::{Value, json};

const SMALL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const TEXT: &str = "Maria Lopez, 34, lives at 12 Oak Street in Denver and likes chess.";

#[derive(Debug, serde::Deserialize, LlmOutput)]
struct Person {
    #[llm(length(min = 1, max = 50))]
    name: String,
    #[llm(range(max = 150))]
    age: Option<u8>,
}

/// The figures are those of transformers 5 in 32 bits. Ollama 0.24.0, in 8 bits as we are, is up to 0.15 off them.
async fn agrees_with_transformers(model: LocalModel, prompt_tokens: u64, text: &str, logprobs: &[f32]) {
    let mut request = Request::default();
    request.system = "Answer in one sentence.".into();
    request.messages = vec![Message::user(format!("{TEXT} What do we know about her?"))];
    request.logprobs = true;
    request.max_tokens = Some(logprobs.len() as u32);
    let reply = model.complete(&request, None).await.unwrap();
    assert_eq!(
        (reply.usage.input_tokens, reply.text.as_str(), reply.tokens.len()),
        (prompt_tokens, text, logprobs.len())
    );
    for (token, expected) in reply.tokens.iter().zip(logprobs) {
        assert!((token.logprob - expected).abs() < 0.1, "{:?}", reply.tokens);
    }
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn smollm_agrees_with_transformers() {
    agrees_with_transformers(
        LocalModel::load(SMALL).await.unwrap(),
        46,
        "Maria Lopez,",
        &[-0.328, -0.169, -0.319],
    )
    .await;
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn granite_agrees_with_transformers() {
    let logprobs = [-0.196, -0.001, -0.234, -0.178, -0.026, 0.0, 0.0, 0.0, -0.56];
    agrees_with_transformers(
        LocalModel::new().await.unwrap(),
        43,
        "Maria Lopez, a 34-year-old woman",
        &logprobs,
    )
    .await;
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn smollm_streams_a_value_and_refuses_long_input() {
    let client = Client::new(LocalModel::builder().weights(SMALL).context_tokens(500).load().await.unwrap());
    let events: Vec<_> = client.extract::<Person>(TEXT).stream().try_collect().await.unwrap();
    let [Event::Partial(_), .., Event::Done(done)] = events.as_slice() else {
        panic!("nothing was streamed")
    };
    assert_eq!((done.value.name.as_str(), done.value.age), ("Maria Lopez", Some(34)));
    let error = client.extract::<Person>("Hello").instructions(TEXT.repeat(50)).await.unwrap_err();
    assert!(matches!(error.cause, Cause::Model(error) if error.kind == ModelErrorKind::InputTooLong));
}

#[derive(Debug, serde::Deserialize, LlmOutput)]
#[llm(partial)]
struct Receipt {
    shop: String,
    lines: Vec<Line>,
    total: f64,
}

#[derive(Debug, serde::Deserialize, LlmOutput)]
#[llm(partial)]
struct Line {
    item: String,
    price: f64,
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn granite_streams_typed_partials() {
    let text = "Shop: Harbour Street Bakery\nRye bread 14.25\nApple cake 123.75\nTotal 138.00";
    let client = Client::new(LocalModel::new().await.unwrap());
    let events: Vec<_> = client.extract::<Receipt>(text).stream_partials().try_collect().await.unwrap();
    let [partials @ .., Event::Done(done)] = events.as_slice() else { panic!("it did not end") };
    let receipt = &done.value;
    assert_eq!((receipt.lines.len(), receipt.total), (2, 138.0));
    for event in partials {
        let Event::Partial(partial) = event else { panic!("it restarted: {events:?}") };
        println!("{partial:?}");
        assert!(partial.shop.as_ref().is_none_or(|shop| receipt.shop.starts_with(shop)));
        assert!(partial.total.is_none_or(|total| total == receipt.total));
        for (part, line) in partial.lines.iter().flatten().zip(&receipt.lines) {
            assert!(part.item.as_ref().is_none_or(|item| line.item.starts_with(item)));
            assert!(part.price.is_none_or(|price| price == line.price));
        }
    }
    let has_one_line =
        |partial: &ReceiptPartial| partial.lines.as_ref().is_some_and(|lines| lines.len() == 1);
    assert!(partials.iter().any(|event| matches!(event, Event::Partial(partial) if has_one_line(partial))));
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn granite_reads_chinese_and_calls_tools() {
    let model = LocalModel::new().await.unwrap();
    let person =
        Client::new(model.clone()).extract::<Person>("李雷今年28岁，住在上海。").await.unwrap().value;
    assert_eq!((person.name.as_str(), person.age), ("李雷", Some(28)));

    let mut request = Request::default();
    request.messages = vec![Message::user("What is the weather in Oslo and in Lima?")];
    let parameters =
        json!({"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]});
    let parameters = serde_json::from_value(parameters).unwrap();
    request.tools = vec![ToolSpec {
        name: "weather".into(),
        description: "The weather in a city.".into(),
        parameters,
        strict: false,
    }];
    let calls = model.complete(&request, None).await.unwrap().tool_calls;
    let arguments: Vec<Value> =
        calls.iter().map(|call| serde_json::from_str(&call.arguments).unwrap()).collect();
    assert_eq!(arguments, [json!({"city": "Oslo"}), json!({"city": "Lima"})]);
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn granite_gives_the_right_value_or_none() {
    let client = Client::new(LocalModel::new().await.unwrap());
    let record = |fields: Value| {
        let required: Vec<_> = fields.as_object().unwrap().keys().collect();
        DynamicType::from_json_schema(&json!({"type": "object", "properties": fields, "required": required}))
    };
    let text = json!({"type": "string"});
    let day = json!({"type": "string", "format": "date"});
    let person = record(json!({"name": text, "age": {"type": "integer"}})).unwrap();
    let invoice = record(json!({"vendor": text, "date": day, "total": {"type": "number"}})).unwrap();
    let cases = [
        (&person, "Tom Berg lives in Oslo.", json!({"name": "Tom Berg", "age": null})),
        (
            &invoice,
            "Acme Supplies Inc.\nDate: 03/14/2025\n2 desks\nTOTAL DUE $1,368.82",
            json!({"date": "2025-03-14", "total": 1368.82}),
        ),
        (
            &invoice,
            "Müller GmbH\nRechnung vom 04.02.2025\nGesamtbetrag 1.300,55 €",
            json!({"date": "2025-02-04", "total": 1300.55}),
        ),
        (&invoice, "Memo to all staff: the kitchen is closed.", json!({"date": null, "total": null})),
    ];
    for (ty, text, right) in cases {
        let value = match client.extract_as(ty, text).await.map_err(|error| error.cause) {
            Ok(done) => done.value,
            Err(Cause::NotStated(lack)) => lack.rest,
            Err(cause) => panic!("{text}: {cause}"),
        };
        println!("{text:?} -> {value}");
        for (key, right) in right.as_object().unwrap() {
            assert!(value[key].is_null() || value[key] == *right, "{text}: {value}");
        }
    }
}

/// A note from a workshop.
#[derive(Debug, serde::Deserialize, LlmOutput)]
struct Note {
    /// Where it goes.
    desk: Desk,
    part: String,
}

#[derive(Debug, PartialEq, serde::Deserialize, LlmOutput)]
enum Desk {
    North,
    South,
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn granite_learns_an_adapter_for_a_rule_that_only_the_samples_show() {
    let parts = [
        "pump", "valve", "belt", "gear", "hose", "motor", "fuse", "chain", "brake", "filter", "wheel", "lamp",
    ];
    let samples = parts.iter().flat_map(|part| {
        [("is broken", "North"), ("has arrived", "South")].map(|(news, desk)| Sample {
            text: format!("The {part} {news}."),
            value: json!({"desk": desk, "part": part}),
        })
    });
    let client = Client::new(LocalModel::new().await.unwrap());
    let lesson = client.learn::<Note>(samples).example_tokens(0).await.unwrap();
    assert!(lesson.adapter().is_some(), "{lesson}");
    for (text, desk) in [("The spring is broken.", Desk::North), ("The spring has arrived.", Desk::South)] {
        let note = client.extract::<Note>(text).lesson(&lesson).await.unwrap().value;
        assert_eq!((note.desk, note.part.as_str()), (desk, "spring"));
    }

    let folder = tempfile::tempdir().unwrap();
    llm_local::save_peft(&lesson, folder.path()).unwrap();
    let config: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("adapter_config.json")).unwrap()).unwrap();
    assert_eq!(
        config["target_modules"],
        json!(["input_linear", "k_proj", "o_proj", "output_linear", "q_proj", "v_proj"])
    );
    assert!(llm_local::save_peft(&lesson, folder.path()).is_err());
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn granite_is_steered_to_the_same_reply_with_no_shortcuts() {
    let none = Shortcuts {
        prefix_cache: false,
        forcing: false,
        guessing: false,
        batching: false,
        skipped_kernels: 0,
    };
    let plain = Client::new(LocalModel::builder().shortcuts(none).load().await.unwrap());
    let fast = Client::new(LocalModel::new().await.unwrap());
    for (text, total) in [
        ("Warung Sari\n2 Ayam Bakar  55,000\n1 Teh Manis  8,000\nTOTAL  63,000", 63_000.0),
        ("Bäckerei Süd\nTorte 1.250,50\nBrot 4,20\nTotal 1.254,70", 1_254.7),
    ] {
        let done = fast.extract::<Receipt>(text).await.unwrap();
        assert_eq!(done.value.total, total, "{}", done.reply);
        assert_eq!(done.attempts[0].reply, plain.extract::<Receipt>(text).await.unwrap().attempts[0].reply);
    }
}
