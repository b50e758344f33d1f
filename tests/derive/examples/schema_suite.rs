//! Imports each schema of the JSON Schema Test Suite, and judges its instances with repair off.
//!
//! `cargo run -p derive-tests --example schema_suite -- FOLDER`. It fails if an invalid instance is accepted.

use llm_runtime::{DynamicType, ParseOptions, RepairLevel};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::error::Error;

#[derive(Deserialize)]
struct Group {
    description: String,
    schema: Value,
    tests: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    description: String,
    data: Value,
    valid: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args().nth(1).ok_or("give the folder of the suite's tests")?;
    let exact = ParseOptions { level: RepairLevel::None, ..ParseOptions::default() };
    let mut outcomes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_none_or(|extension| extension != "json") {
            continue;
        }
        for Group { description, schema, tests } in
            serde_json::from_str::<Vec<_>>(&std::fs::read_to_string(path)?)?
        {
            let imported = DynamicType::from_json_schema(&schema);
            let outcome = imported
                .as_ref()
                .map_or_else(|error| format!("refused, {:?}", error.kind), |_| "imported".into());
            outcomes
                .entry(format!("schemas {outcome}"))
                .or_default()
                .push(format!("{description}: {imported:?}"));
            let Ok(ty) = imported else { continue };
            let again = DynamicType::from_json_schema(&ty.json_schema());
            for case in tests {
                let reply = case.data.to_string();
                let outcome = match (case.valid, ty.parse_repair_with(&reply, &exact)) {
                    (true, Ok(_)) => "valid accepted".into(),
                    (true, Err(error)) => {
                        format!("valid refused: {}", cause(&ty, &schema, &case.data, &error.to_string()))
                    }
                    (false, Err(_))
                        if again.iter().all(|ty| ty.parse_repair_with(&reply, &exact).is_err()) =>
                    {
                        "invalid refused".into()
                    }
                    (false, _) => "INVALID ACCEPTED".to_owned(),
                };
                outcomes
                    .entry(outcome)
                    .or_default()
                    .push(format!("{description}: {}: {reply}", case.description));
            }
        }
    }
    for (outcome, cases) in &outcomes {
        println!("{:5} {outcome}", cases.len());
        let shown = if outcome.ends_with(": other") || outcome.contains("INVALID") { cases.len() } else { 0 };
        cases.iter().take(shown).for_each(|case| println!("        {case}"));
    }
    if outcomes.contains_key("INVALID ACCEPTED") {
        Err("an invalid instance was accepted".into())
    } else {
        Ok(())
    }
}

/// Why a valid instance was refused.
fn cause(ty: &DynamicType, schema: &Value, data: &Value, error: &str) -> &'static str {
    let own = Value::from(ty.json_schema());
    let own_errors: Vec<String> = match jsonschema::draft202012::new(&own) {
        Ok(judge) => judge.iter_errors(data).map(|error| error.schema_path().to_string()).collect(),
        Err(_) => return "other",
    };
    let breaks = |keyword: &str| own_errors.iter().any(|path| path.ends_with(keyword));
    let is_unknown = |key: &String| !own.to_string().contains(&Value::from(key.as_str()).to_string());
    let has_unknown_key = data.as_object().is_some_and(|members| members.keys().any(is_unknown));
    match () {
        _ if breaks("/type") || breaks("/anyOf") => {
            "the schema gives no type, and its keywords imply another"
        }
        _ if breaks("Items") => "`prefixItems` is read as a tuple of just that length",
        _ if schema.get("format").is_some() => "the format is enforced",
        _ if breaks("/minimum") => "`$schema` switches validation off, which is not followed",
        _ if has_unknown_key => "a key that the schema does not name, which only repair drops",
        _ if error.contains("(number)") => "an integer with a fraction of zero, which only repair rewrites",
        _ if schema.get("anyOf").is_some() && data.is_object() => "it has the keys of several branches",
        _ => "other",
    }
}
