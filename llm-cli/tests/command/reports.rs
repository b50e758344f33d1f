//! `score` and `diff`.

use crate::desk::Desk;
use serde_json::{Value, json};

pub fn lines(values: impl IntoIterator<Item = Value>) -> String {
    values.into_iter().map(|value| value.to_string() + "\n").collect()
}

pub fn result(id: Value, value: Value) -> Value {
    json!({"format": 2, "id": id, "input": "", "value": value})
}

#[test]
fn a_score_counts_field_by_field_and_a_failure_or_a_gap_costs_recall() {
    let desk = Desk::new();
    let failed = json!({"format": 2, "id": 2, "input": "", "error": {"kind": "invalid", "message": ""}});
    let given = json!({"name": "oneil.", "total": 3.0, "tags": ["B", "c"], "city": "Oslo"});
    desk.write("out.jsonl", lines([result(json!("1"), given), failed, result(json!(9), json!({}))]));
    let labels = [
        json!({"name": "O'Neil", "total": 3, "tags": ["a", "b"]}),
        json!({"name": "Li"}),
        json!({"total": 1}),
    ];
    let samples = lines((1..).zip(labels).map(|(id, value)| json!({"id": id, "text": "t", "value": value})));
    desk.write("samples.jsonl", format!("\u{feff}{samples}"));
    let score = || desk.call(&[&["score", "out.jsonl", "samples.jsonl"]]);
    assert_eq!(
        score().says(0, "").out,
        "| Field | Precision | Recall | F1 | Right | Wrong | Missing | Invented |\n\
         |---|---|---|---|---|---|---|---|\n\
         | city | 0.0% | - | 0.0% | 0 | 0 | 0 | 1 |\n\
         | name | 100.0% | 50.0% | 66.7% | 1 | 0 | 1 | 0 |\n\
         | tags[] | 50.0% | 50.0% | 50.0% | 1 | 1 | 0 | 0 |\n\
         | total | 100.0% | 50.0% | 66.7% | 1 | 0 | 1 | 0 |\n\
         | (all) | 60.0% | 50.0% | 54.5% | 3 | 1 | 2 | 1 |\n\n\
         Samples: 3, of which 1 failed and 1 have no result. Results with no sample: 1\n"
    );
    for (samples, words) in [
        (samples.clone() + "\n{\"id\": 4}", "samples.jsonl, line 5: missing field `value`"),
        (samples.repeat(2), "line 4: an earlier sample has the id \"1\""),
        ("{\"id\": 4, \"value\": {}}".into(), "no result has the id of a sample"),
    ] {
        desk.write("samples.jsonl", samples);
        score().says(1, words);
    }
}

#[test]
fn a_diff_reports_on_schemas_and_snapshots() {
    let desk = Desk::new();
    let schema = |required: Value| json!({"title": "Order", "properties": {"qty": {"type": "integer"}}, "required": required});
    let diff = |versions: [Option<&str>; 2]| {
        for ((name, required), version) in
            [("old", json!([])), ("new", json!(["qty"]))].into_iter().zip(versions)
        {
            let mut schema = schema(required);
            version.inspect(|version| schema["x-version"] = json!(version));
            desk.write(name, schema.to_string());
        }
        desk.call(&[&["diff", "old", "new"]])
    };
    let report = diff([None, None]).says(0, "").out;
    assert!(
        report.starts_with("# old to new\n") && report.contains("| qty |") && report.contains("**breaking**"),
        "{report}"
    );
    assert!(diff([Some("1.0.0"), Some("2.0.0")]).says(0, "").out.starts_with("# Order 1.0.0 to 2.0.0"));
    diff([Some("1.0.0"), Some("1.1.0")]).says(2, "need version 2.0.0");
    diff([Some("1"), None]).says(1, "old: ");
    let snapshot = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/derive/fixtures/Order-1.9.0.json");
    assert!(desk.call(&[&["diff", snapshot, snapshot]]).says(0, "").out.contains("No changes."));
}
