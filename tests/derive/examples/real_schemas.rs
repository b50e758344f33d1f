//! Imports schemas that people wrote, and holds each type against the `jsonschema` crate on generated values.
//!
//! `cargo run -p derive-tests --example real_schemas -- FILE…`, where a file is one schema, or has lines of
//! `{"id", "schema"}` if its name ends in `.jsonl`. It fails if a type gives a value that its schema forbids.

use derive_tests::{damage, sample};
use llm_runtime::{Dialect, DynamicType};
use serde_json::Value;
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let mut schemas: Vec<(String, Value)> = Vec::new();
    for path in std::env::args().skip(1) {
        let text = std::fs::read_to_string(&path)?;
        if !path.ends_with(".jsonl") {
            schemas.push((path, serde_json::from_str(&text)?));
            continue;
        }
        for line in text.lines() {
            let mut row: Value = serde_json::from_str(line)?;
            schemas.push((row["id"].to_string(), row["schema"].take()));
        }
    }
    let mut imported = 0;
    let mut accepted = 0;
    let mut wrong = 0;
    let mut random = fastrand::Rng::with_seed(1);
    for (id, schema) in &schemas {
        let Ok(ty) = DynamicType::from_json_schema(schema).inspect_err(|error| println!("{id}: {error}"))
        else {
            continue;
        };
        imported += 1;
        for dialect in [Dialect::Lite, Dialect::Local, Dialect::LocalLite] {
            ty.schema_for(dialect)?;
        }
        let Ok(judge) =
            jsonschema::validator_for(schema).inspect_err(|error| println!("{id}: not judged: {error}"))
        else {
            continue;
        };
        let own = Value::from(ty.json_schema());
        for round in 0..40 {
            let mut value = sample(&own, &own, &mut random, 0);
            if round % 2 == 1 {
                damage(&mut value, &mut random);
            }
            let Ok(parsed) = ty.parse_repair(&value.to_string()) else { continue };
            accepted += 1;
            if !judge.is_valid(&parsed.value) {
                wrong += 1;
                println!("{id}: gave {}", parsed.value);
            }
        }
    }
    println!(
        "{imported} of {} import; of {accepted} values that they gave, {wrong} break their schema",
        schemas.len()
    );
    if wrong > 0 { Err("a type gave a value that its schema forbids".into()) } else { Ok(()) }
}
