//! The decoder and its guide, on a made-up model that has a few replies in mind, each with its probability.

use super::tiny::{Tiny, guided, request};
use crate::engine::{Decoder, Engine, ReplyPrefix};
use llm_runtime::evidence::Token;
use llm_runtime::model::{Reply, Stop, Usage};
use serde_json::{Value, json};

fn record(properties: Value) -> Value {
    let keys = Vec::from_iter(properties.as_object().unwrap().keys());
    json!({"type": "object", "properties": properties, "required": keys, "additionalProperties": false})
}

/// Each token is as likely as the replies that go on with it. One that no reply has is all but impossible.
fn logits(engine: &Engine, context: &[u32], replies: &[(f32, String)]) -> Vec<f32> {
    let vocabulary = &engine.processor.vocabulary;
    let written = vocabulary.bytes(context);
    let tokens =
        Vec::from_iter((0..engine.network.config.vocab_size as u32).map(|token| vocabulary.bytes(&[token])));
    let mut shares = vec![1e-12; tokens.len()];
    for (probability, reply) in replies {
        let Some(rest) = reply.as_bytes().strip_prefix(&written[..]) else { continue };
        let starts =
            (0..tokens.len()).filter(|token| !tokens[*token].is_empty() && rest.starts_with(&tokens[*token]));
        starts
            .max_by_key(|token| tokens[*token].len())
            .into_iter()
            .for_each(|token| shares[token] += probability);
    }
    shares.into_iter().map(f32::ln).collect()
}

/// `ty` is the user's schema, and `asked` that of the grammar. What is streamed must be the reply.
fn write(ty: &Value, asked: &Value, text: &str, replies: &[(f32, String)]) -> Reply {
    write_after(None, ty, asked, text, replies)
}

fn write_after(
    prefix: Option<&ReplyPrefix>,
    ty: &Value,
    asked: &Value,
    text: &str,
    replies: &[(f32, String)],
) -> Reply {
    let engine = Tiny::llama().engine().unwrap();
    let request = guided(request("", text, Some(asked.clone())), ty, text);
    let grammar = engine.processor.grammar(&request, prefix.is_some()).unwrap();
    let mut decoder = Decoder::new(&engine, &request, prefix, grammar, 900);
    let mut shown = String::new();
    let mut stop = decoder.go_on().unwrap();
    while stop.is_none() {
        shown.extend(decoder.take_new_text(false));
        stop = decoder.hear(&logits(&engine, decoder.context(), replies)).unwrap();
    }
    shown.extend(decoder.take_new_text(true));
    let reply = decoder.writer.reply(Stop::End, Usage::default());
    assert_eq!((stop, &shown), (Some(Stop::End), &reply.text));
    reply
}

fn or_null(schema: &Value) -> Value {
    json!({"anyOf": [schema, {"type": "null"}]})
}

/// What is written for one field, which another follows.
fn field(schema: Value, is_required: bool, text: &str, values: &[(f32, &str)]) -> (String, f32) {
    let mut ty = record(json!({"x": schema, "y": {"const": 0}}));
    if !is_required {
        ty["required"] = json!(["y"]);
    }
    let free = if schema["format"] == "date" { json!({"type": "string"}) } else { schema };
    let asked = record(json!({"x": or_null(&free), "y": {"const": 0}}));
    let replies =
        Vec::from_iter(values.iter().map(|(share, value)| (*share, format!(r#"{{"x": {value}, "y": 0}}"#))));
    let reply = write(&ty, &asked, text, &replies);
    let value = reply.text.strip_prefix(r#"{"x": "#).unwrap().strip_suffix(r#", "y": 0}"#).unwrap();
    let own =
        reply.tokens.iter().filter(|Token { bytes, .. }| bytes.end >= 6 && bytes.start <= 6 + value.len());
    (value.into(), own.map(|token| token.logprob).sum::<f32>().exp())
}

#[test]
fn a_value_that_the_input_lacks_gives_way_to_one_that_it_has() {
    let text = json!({"type": "string"});
    let number = json!({"type": "number"});
    let date = json!({"type": "string", "format": "date"});
    let short = json!({"type": "string", "maxLength": 5});
    let judged = json!({"type": "string", "x-inferred": true});
    /// The field's schema, the input, the model's values with their probabilities, and what it should write.
    type Case<'c> = (&'c Value, &'c str, &'c [(f32, &'c str)], &'c str);
    let cases: &[Case<'_>] = &[
        (&text, "Invoice INV-20417", &[(0.8, r#""INV-20471""#), (0.2, r#""INV-20417""#)], r#""INV-20417""#),
        (&text, "收款人：李雷", &[(0.7, r#""李蕾""#), (0.3, r#""李雷""#)], r#""李雷""#),
        (&text, "Tom Berg", &[(0.6, r#""Smith""#), (0.3, r#""Jones""#), (0.1, r#""Berg""#)], r#""Berg""#),
        (&text, "Hello", &[(0.9, r#""Smith""#), (0.1, "null")], "null"),
        // The model's own choice of null stands, and so does what it is sure of.
        (&text, "Tom Berg", &[(0.6, "null"), (0.4, r#""Berg""#)], "null"),
        (&text, "aus Schweden", &[(0.99, r#""Sweden""#), (0.01, r#""Schweden""#)], r#""Sweden""#),
        (&text, "two cokes", &[(0.6, r#""coke""#), (0.4, r#""cokes""#)], r#""coke""#),
        (&judged, "Tom Berg", &[(0.6, r#""a name""#), (0.4, r#""Berg""#)], r#""a name""#),
        (&short, "Tom Bergmann", &[(0.6, r#""Smith""#), (0.4, r#""Bergmann""#)], r#""Smith""#),
        // A text keeps a number that the input spells out, unless the model is sure that digits are wanted.
        (&text, "for five people", &[(0.7, r#""5""#), (0.3, r#""five""#)], r#""five""#),
        (&text, "for five people", &[(0.99, r#""5""#), (0.01, r#""five""#)], r#""5""#),
        // An amount may be written as the input has it, which JSON does not allow.
        (&number, "Total $1,368.82", &[(1.0, "1,368.82")], "1368.82"),
        (&number, "Summe 1.300,55 €", &[(1.0, "1.300,55")], "1300.55"),
        (&number, "1 chair, total $1,368.82", &[(1.0, "1,368.82")], "1368.82"),
        (&number, "1 or 2 chairs, total $1,368.82", &[(0.6, "1"), (0.4, "2")], "1"),
        (&number, "Total €12.50", &[(0.6, "14"), (0.4, "€12.50")], "12.50"),
        (&number, "Tea 36,000", &[(0.9, "36,000"), (0.1, "36")], "36000"),
        (&number, "Gewicht 36,000 kg", &[(0.999, "36"), (0.001, "36,000")], "36"),
        (&number, "Net 12.5, tax 2", &[(0.7, "14"), (0.3, "12.50")], "12.50"),
        (
            &date,
            "Tel 03-41318972, 28/02/2018",
            &[(0.8, r#""03-41318972""#), (0.2, r#""28/02/2018""#)],
            r#""28/02/2018""#,
        ),
        (
            &date,
            "Date: 14 March 2025",
            &[(0.8, r#""2023-03-14""#), (0.2, r#""2025-03-14""#)],
            r#""2025-03-14""#,
        ),
    ];
    for (schema, text, values, expected) in cases {
        assert_eq!(field((*schema).clone(), false, text, values).0, *expected, "{text}");
    }
}

#[test]
fn a_steered_value_has_its_own_probability_and_a_guess_is_not_taken() {
    let name = |values| field(json!({"type": "string"}), true, "Tom Berg", values);
    let (value, probability) = name(&[(0.6, r#""Smith""#), (0.3, "null"), (0.1, r#""Berg""#)]);
    assert!(value == r#""Berg""# && (probability - 0.1).abs() < 1e-3, "{value} at {probability}");
    assert_eq!(name(&[(0.6, r#""Smith""#), (0.4, "null"), (0.0005, r#""Berg""#)]).0, r#""Smith""#);
}

#[test]
fn spellings_of_one_value_add_up() {
    for (text, values) in [
        ("tom", [(0.4, r#""tom""#), (0.3, r#""Tom""#), (0.3, r#""Smith""#)]),
        ("for five", [(0.5, r#""5""#), (0.2, r#""five""#), (0.3, r#""Smith""#)]),
    ] {
        let (value, probability) = field(json!({"type": "string"}), true, text, &values);
        assert!((probability - 0.7).abs() < 1e-3, "{value} at {probability}");
    }
}

#[test]
fn a_label_has_its_probability_among_the_labels() {
    let values = [(0.6, r#""positive""#), (0.3, r#""good""#), (0.1, r#""bad""#)];
    let (value, probability) = field(json!({"enum": ["good", "bad"]}), true, "Fine.", &values);
    assert!(value == r#""good""# && (probability - 0.75).abs() < 1e-3, "{value} at {probability}");
}

/// Each list is rows of `a` and `b`, of which the type requires both.
fn rows(b: &str, text: &str, lists: &[(f32, Value)]) -> Value {
    let list = |b: Value| {
        record(json!({"rows": {"type": "array", "items": record(json!({"a": {"type": "string"}, "b": b}))}}))
    };
    let row = |row: &Value| format!(r#"{{"a": {}, "b": {}}}"#, row[0], row[1]);
    let reply = |rows: &Value| {
        format!(r#"{{"rows": [{}]}}"#, Vec::from_iter(rows.as_array().unwrap().iter().map(row)).join(", "))
    };
    let replies = Vec::from_iter(lists.iter().map(|(share, rows)| (*share, reply(rows))));
    let b = json!({"type": b});
    let written: Value =
        serde_json::from_str(&write(&list(b.clone()), &list(or_null(&b)), text, &replies).text).unwrap();
    written["rows"].as_array().unwrap().iter().map(|row| json!([row["a"], row["b"]])).collect()
}

#[test]
fn rows_move_forward_and_cannot_loop() {
    let text = "tea 2\nrice 5\nsalt 7";
    let all = json!([["tea", 2], ["rice", 5], ["salt", 7]]);
    let looping = Value::from_iter([json!(["tea", 2])].into_iter().chain(vec![json!(["rice", 5]); 30]));
    assert_eq!(rows("integer", text, &[(0.9, looping.clone()), (0.1, all.clone())]), all);
    assert_eq!(rows("integer", text, &[(1.0, looping)]), json!([["tea", 2], ["rice", 5]]));

    let cycle = Value::from_iter(["tea", "rice"].repeat(9).into_iter().map(|name| json!([name, "kg"])));
    assert_eq!(
        rows("string", "tea, rice. kg kg kg kg kg", &[(1.0, cycle)]),
        json!([["tea", "kg"], ["rice", "kg"]])
    );

    let from_another_line = json!([["tea", 2], ["rice", 7]]);
    let lacking = json!([["tea", 2], ["rice", null]]);
    for slip in [from_another_line, lacking] {
        assert_eq!(rows("integer", text, &[(0.6, slip), (0.4, all.clone())]), all);
    }
}

#[test]
fn rows_that_are_rightly_equal_or_share_a_value_stay() {
    for (b, text, list) in [
        ("integer", "tea 2\ntea 2\ntea 2", json!([["tea", 2], ["tea", 2], ["tea", 2]])),
        ("string", "three large cokes", json!([["cokes", "large"], ["cokes", "large"], ["cokes", "large"]])),
        ("string", "Tom:\ntea\nrice\nsalt", json!([["Tom", "tea"], ["Tom", "rice"], ["Tom", "salt"]])),
        ("string", "Tom:\ntea\nrice\ntea", json!([["Tom", "tea"], ["Tom", "rice"], ["Tom", "tea"]])),
        ("integer", "Tee 2\nReis 5", json!([["tea", 2], ["rice", 5]])),
        ("integer", "tea 2\nwater", json!([["tea", 2], ["water", null]])),
    ] {
        let first_only = json!([list[0]]);
        assert_eq!(rows(b, text, &[(0.995, list.clone()), (0.005, first_only)]), list, "{text}");
    }
}

#[test]
fn a_field_gives_up_the_words_of_its_neighbour() {
    let wide = json!([["2 cups", "cups"]]);
    let narrow = json!([["2", "cups"]]);
    assert_eq!(rows("string", "2 cups flour", &[(0.8, wide.clone()), (0.2, narrow.clone())]), narrow);
    assert_eq!(rows("string", "2 cups flour", &[(0.999, wide.clone()), (0.001, narrow)]), wide);
}

#[test]
fn a_required_number_is_null_only_if_the_model_has_none_in_mind() {
    let alone = |kind: &str, required: &[&str], text: &str, values: &[(f32, &str)]| {
        let ty = json!({"type": "object", "properties": {"x": {"type": kind}}, "required": required});
        let prefix = ReplyPrefix { text: r#"{"x":"#.into(), plain: Some(r#"{"x":"#.into()) };
        let replies = Vec::from_iter(values.iter().map(|(share, value)| (*share, format!(" {value}, "))));
        let reply = write_after(Some(&prefix), &ty, &or_null(&json!({"type": kind})), text, &replies);
        reply.text.trim_matches([' ', ',']).to_owned()
    };
    assert_eq!(alone("number", &["x"], "Total 238", &[(0.8, "null"), (0.2, "238")]), "238");
    assert_eq!(alone("number", &["x"], "Room 238", &[(0.92, "null"), (0.08, "238")]), "null");
    assert_eq!(alone("number", &["x"], "Hello", &[(0.6, "null"), (0.4, "238")]), "null");
    assert_eq!(alone("number", &[], "Total 238", &[(0.8, "null"), (0.2, "238")]), "null");
    assert_eq!(alone("string", &["x"], "Tom", &[(0.8, "null"), (0.2, r#""Tom""#)]), "null");
}

#[test]
fn a_text_that_runs_on_is_no_value_unless_the_input_repeats_itself_so() {
    let chant = "and again and so on ".repeat(30);
    let value = json!(chant).to_string();
    let write =
        |text: &str| field(json!({"type": "string"}), false, text, &[(1.0, &value), (1e-6, "null")]).0;
    assert_eq!(write("Once, and again."), "null");
    assert_eq!(write(&chant), value);
}

fn whole(ty: &Value, asked: &Value, text: &str, replies: &[(f32, &str)]) -> String {
    write(ty, asked, text, &Vec::from_iter(replies.iter().map(|(share, reply)| (*share, reply.to_string()))))
        .text
}

fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

#[test]
fn a_list_whose_first_item_the_input_lacks_may_be_empty() {
    let ty = record(json!({"a": list(json!({"type": "string"}))}));
    let replies = [(0.8, r#"{"a": ["Smith"]}"#), (0.2, r#"{"a": []}"#)];
    assert_eq!(whole(&ty, &ty, "Hello", &replies), replies[1].1);
    assert_eq!(whole(&ty, &ty, "Hello Smith", &replies), replies[0].1);
}

#[test]
fn a_list_of_lists_cannot_loop() {
    let ty = list(record(json!({"a": list(record(json!({"b": {"type": "string"}})))})));
    let group = r#"{"a": [{"b": "tea"}, {"b": "rice"}]}"#;
    let looping = format!("[{}]", [group; 20].join(", "));
    assert_eq!(whole(&ty, &ty, "tea, rice", &[(1.0, &looping)]), format!("[{group}]"));
    assert_eq!(whole(&ty, &ty, "tea, rice\ntea, rice", &[(1.0, &looping)]), format!("[{group}, {group}]"));

    let ty =
        list(record(json!({"a": {"type": "string"}, "b": list(record(json!({"c": {"type": "string"}})))})));
    let both = r#"[{"a": "Ann", "b": [{"c": "tea"}]}, {"a": "Bob", "b": [{"c": "tea"}]}]"#;
    for text in ["Ann and Bob each had tea", "Ann and her brother each had tea"] {
        assert_eq!(whole(&ty, &ty, text, &[(1.0, both)]), both);
    }
}

#[test]
fn a_hollow_row_is_not_copied_into_the_next_list() {
    let lists = |price: Value| {
        let rows = list(record(json!({"unit": {"type": "string"}, "price": price})));
        record(json!({"a": rows, "b": rows}))
    };
    let price = json!({"type": "number"});
    let hollow = r#"[{"unit": "kg", "price": null}]"#;
    let reply = format!(r#"{{"a": {hollow}, "b": {hollow}}}"#);
    let written = whole(&lists(price.clone()), &lists(or_null(&price)), "Sold by the kg", &[(1.0, &reply)]);
    assert_eq!(written, format!(r#"{{"a": {hollow}, "b": []}}"#));
}
