//! The review page's Confirm refuses just what the library refuses.

use crate::desk::Desk;
use crate::reports::lines;
use crate::review::{REVIEW, browse};
use fastrand::Rng;
use llm_runtime::{DynamicType, RepairKind};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::collections::HashSet;

/// A schema, and values of which some fit it. They stay text, so that their digits stay as they are.
struct Cases {
    schema: Value,
    values: Vec<String>,
}

#[test]
#[ignore = "needs Chromium and Node"]
fn the_checks_in_a_browser_agree_with_the_library() {
    let mut results = Vec::new();
    let mut samples = String::new();
    let mut verdicts = Vec::new();
    for Cases { schema, values } in listed().into_iter().chain(sums()) {
        let ty: DynamicType = schema.to_string().parse().unwrap();
        let first = verdicts.len();
        for value in values {
            let id = verdicts.len();
            results.push(
                json!({"format": 2, "id": id, "input": "", "text": "t", "schema": schema, "value": {}}),
            );
            samples += &format!("{{\"id\": {id}, \"text\": \"t\", \"value\": {value}}}\n");
            let parsed = ty.parse_repair(&value);
            let fits =
                parsed.is_ok_and(|parsed| parsed.repairs.iter().all(|one| one.kind == RepairKind::Default));
            verdicts.push((fits, format!("{value} for {schema}")));
        }
        let kinds: HashSet<bool> = verdicts[first..].iter().map(|(fits, _)| *fits).collect();
        assert_eq!(kinds.len(), 2, "some values should fit {schema}, and some not");
    }
    let desk = Desk::new();
    desk.write("results.jsonl", lines(results));
    desk.write("cases.jsonl", samples);
    desk.call(&[REVIEW]).says(0, "");
    browse(&desk, "checks", &[]);

    let id = |line: &str| line.parse::<Value>().unwrap()["id"].as_u64().unwrap();
    let confirmed: HashSet<u64> = desk.read("samples.jsonl").lines().map(id).collect();
    let differences = (0..).zip(verdicts).filter(|(id, (fits, _))| *fits != confirmed.contains(id));
    let differences: Vec<_> =
        differences.map(|(_, (fits, case))| format!("the library says {fits}: {case}")).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// Each keyword and format, as the schema of a field `v`.
fn listed() -> Vec<Cases> {
    #[derive(Deserialize)]
    struct Line {
        schema: Value,
        values: Vec<Box<RawValue>>,
    }
    let cases = |line| {
        let Line { schema, values } = serde_json::from_str(line).unwrap();
        let values = values.iter().map(|value| format!("{{\"v\": {value}}}")).collect();
        Cases { schema: json!({"properties": {"v": schema}, "required": ["v"]}), values }
    };
    include_str!("../browser/cases.jsonl").lines().map(cases).collect()
}

/// The numbers are few and small, so that sums often hold, or fail only by how they are rounded.
fn sums() -> Vec<Cases> {
    const FORMULAS: [&str; 7] = [
        "a + b",
        "a - b",
        "-a * b",
        "(a + b) * 0.5 - part.n",
        "sum(rows.n)",
        "sum(rows.n * rows.m) + a",
        "1 - sum(rows.n * a - rows.m)",
    ];
    let mut random = Rng::with_seed(1);
    let number = json!({"type": "number"});
    let part = json!({"properties": {"n": number, "m": number}});
    let mut all = Vec::new();
    for formula in FORMULAS {
        for ty in ["number", "integer"] {
            let total = json!({"type": ty, "x-equals": formula});
            let rows = json!({"type": "array", "items": part});
            let schema =
                json!({"properties": {"a": number, "b": number, "part": part, "rows": rows, "total": total}});
            all.push(Cases { schema, values: (0..200).map(|_| record(&mut random, ty)).collect() });
        }
    }
    all
}

fn record(random: &mut Rng, total_type: &str) -> String {
    const WHOLE: [&str; 4] = ["0", "1", "-1", "2"];
    const FRACTIONS: [&str; 9] = ["0.5", "-0.5", "1.0", "0.50", "0.25", "0.125", "0.12", "0.13", "15e-1"];
    let numbers = [&WHOLE[..], &FRACTIONS].concat();
    // Each field is absent now and then.
    let fields = |random: &mut Rng, keys: [&str; 2]| {
        let field =
            |key| (random.u8(..6) > 0).then(|| format!("\"{key}\": {}", random.choice(&numbers).unwrap()));
        keys.into_iter().filter_map(field).collect::<Vec<_>>()
    };
    let part = |random: &mut Rng| format!("{{{}}}", fields(random, ["n", "m"]).join(", "));
    let mut members = fields(random, ["a", "b"]);
    if random.bool() {
        members.push(format!("\"part\": {}", part(random)));
    }
    if random.u8(..6) > 0 {
        let rows: Vec<String> = (0..random.u8(..3)).map(|_| part(random)).collect();
        members.push(format!("\"rows\": [{}]", rows.join(", ")));
    }
    let totals = if total_type == "integer" { &WHOLE[..] } else { &numbers };
    members.push(format!("\"total\": {}", random.choice(totals).unwrap()));
    format!("{{{}}}", members.join(", "))
}
