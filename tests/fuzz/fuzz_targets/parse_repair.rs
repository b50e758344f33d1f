//! The first byte picks the type and the dialect, and the rest is the reply. Besides panics and hangs,
//! it looks for results that differ from serde_json's, and for streams that differ from the whole.

#![no_main]

use llm_core::__private::{Items, Preview, shape_of};
use llm_runtime::{Dialect, DynamicType, LlmOutput, ParseErrorKind, ParseOptions, RepairKind};
use repair_tests::types::{Kit, Loose, Order, Row, Rows, Stock};
use serde::Serialize;
use serde_json::{Value, json};

fn add<T: LlmOutput>(parsers: &mut Vec<fn(&str, &ParseOptions<'_>)>) {
    parsers.push(|reply, options| {
        drop(T::parse_repair_with(reply, options).map(|parsed| parsed.repairs.iter().count()))
    });
}

/// By default, serde_json may be off in the last digits of a float.
fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) if left.is_f64() || right.is_f64() => {
            let left = left.as_f64().unwrap();
            let right = right.as_f64().unwrap();
            (left - right).abs() <= left.abs() * 1e-14 + f64::MIN_POSITIVE
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.keys().eq(right.keys())
                && left.values().zip(right.values()).all(|(left, right)| same(left, right))
        }
        _ => left == right,
    }
}

/// Valid JSON that has no key to spare gives serde_json's value, unless it is refused for having two readings.
fn agrees_with_serde<T: LlmOutput + Serialize>(reply: &str) {
    let Ok(expected) = serde_json::from_str::<T>(reply).map(|value| json!(value)) else { return };
    let is_exact = serde_json::from_str(reply).is_ok_and(|written: Value| written == expected);
    match T::parse_repair(reply) {
        Ok(parsed) if is_exact || parsed.repairs.is_empty() => assert!(same(&json!(parsed.value), &expected)),
        Err(error) if is_exact => assert!(is_known_exception(error.kind, reply), "{error}"),
        _ => {}
    }
}

/// serde_json keeps the last value of a repeated key, so it never sees what is wrong with the first.
fn is_known_exception(kind: ParseErrorKind, reply: &str) -> bool {
    let written = serde_json::from_str::<Value>(reply).unwrap().to_string();
    kind == ParseErrorKind::Ambiguous || written.matches(':').count() < reply.matches(':').count()
}

/// Streamed items are those of the whole reply. They are taken back only if the first bracket was not the
/// answer, but stood in reasoning, in prose, under an extra key or in the text of a bullet.
fn streams_as_whole<I: LlmOutput + Serialize + Send>(reply: &str, step: usize) {
    let shape = shape_of(DynamicType::of::<Vec<I>>());
    let options = ParseOptions::default();
    let mut items = Items::default();
    let mut preview = Preview::default();
    let mut streamed = Vec::<I>::new();
    for (end, _) in reply.char_indices().step_by(step) {
        streamed.extend(items.advance(shape, &reply[..end], &options));
        preview.advance(shape, &reply[..end], &options);
    }
    let Ok(whole) = Vec::<I>::parse_repair(reply) else { return };
    let expected = json!(whole.value);
    if whole.repairs.is_empty() {
        assert_eq!(Preview::default().advance(shape, reply, &options), Some(expected.clone()));
    }
    if !expected.as_array().unwrap().starts_with(json!(streamed).as_array().unwrap()) {
        let is_outside = |kind| {
            matches!(
                kind,
                RepairKind::Reasoning | RepairKind::Prose | RepairKind::ExtraKey | RepairKind::Lines
            )
        };
        assert!(whole.repairs.iter().any(|repair| is_outside(repair.kind)));
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, reply)) = data.split_first() else { return };
    let reply = String::from_utf8_lossy(reply);
    let mut parsers = Vec::new();
    derive_tests::for_each_type!(add(&mut parsers));
    let dialect =
        [Dialect::Standard, Dialect::Standard, Dialect::LocalLite, Dialect::OpenAi][usize::from(choice >> 6)];
    let options = ParseOptions { dialect, ..ParseOptions::default() };
    let index = usize::from(choice & 63);
    match repair_tests::TYPES.get(index) {
        Some(ty) => {
            drop(repair_tests::parse(ty, &reply, &options).map(|parsed| parsed.repairs.iter().count()))
        }
        None => parsers[(index - repair_tests::TYPES.len()) % parsers.len()](&reply, &options),
    }

    agrees_with_serde::<Value>(&reply);
    agrees_with_serde::<Rows>(&reply);
    agrees_with_serde::<Order>(&reply);
    agrees_with_serde::<Kit>(&reply);
    agrees_with_serde::<Loose>(&reply);
    agrees_with_serde::<Stock>(&reply);
    agrees_with_serde::<Vec<f64>>(&reply);

    let step = 1 + reply.len() / 16;
    match choice % 3 {
        0 => streams_as_whole::<Row>(&reply, step),
        1 => streams_as_whole::<i64>(&reply, step),
        _ => streams_as_whole::<String>(&reply, step),
    }
});
