//! `llm-extract review`. `.ci/browser` installs what the ignored test needs.

use llm_runtime::DynamicType;
use serde_json::{Value, json};
use std::path::Path;
use std::process::{Command, Output};

const INVOICE: &str = "ℕ𝕋  Nordwind Tools Ltd · 北风工具\n14 Harbour Road, Bergen\n\nINVOICE\nIssued on March 15, 2027, for order A-7731\n\n\
    Hex bolts: 400 at €2.10\nWashers: 250 at €1.20\n\nSubtotal €1,140.00\nTax €228.82\nAmount due €1,368.82\n\nPlease pay within 30 days.";
const MARKUP: &str = "</script><img src=x onerror=alert(1)><!--\u{2028}\"&amp;\r\n\0";

fn schema() -> Value {
    let object = |properties: Value, required: &[&str]| json!({"type": "object", "properties": properties, "required": required});
    let way =
        |name, field: &str| object(json!({"by": {"const": name}, field: {"type": "string"}}), &["by", field]);
    let text = json!({"type": "string"});
    let whole = json!({"type": "integer"});
    let properties = json!({
        "vendor": {"type": "string", "description": "Who sends the invoice."},
        "date": {"type": "string", "format": "date"},
        "total": {"type": "number", "description": "The amount due."},
        "order": text,
        "rows": {"type": "array", "items": object(json!({"part": text, "qty": whole}), &["part"])},
        "paid": {"type": "boolean"},
        "ship_to": object(json!({"city": text, "via": {"$ref": "#/properties/ship_to"}}), &["city"]),
        "codes": {"type": "object", "additionalProperties": whole},
        "payment": {"oneOf": [way("card", "holder"), way("transfer", "iban")]},
    });
    object(properties, &["vendor", "total"])
}

fn record(id: Value, text: &str, value: Value, found: &[(&str, &str, f32)]) -> Value {
    let evidence = found.iter().map(|(path, words, confidence)| {
        let start = text.find(words).unwrap();
        let support = if ["date", "total"].contains(path) { "converted" } else { "quoted" };
        json!({"path": path, "support": support, "span": {"start": start, "end": start + words.len()}, "confidence": confidence})
    });
    json!({"format": 2, "id": id, "input": "", "text": text, "schema": schema(), "value": value, "evidence": Vec::from_iter(evidence)})
}

/// Ten thousand, with those that need a look at the end.
fn results() -> Vec<Value> {
    let sure = |id, vendor: &str, confidence| {
        record(
            id,
            &format!("{vendor} asks for 5."),
            json!({"vendor": vendor, "total": 5}),
            &[("vendor", vendor, confidence)],
        )
    };
    let mut all: Vec<_> = (0..9_995).map(|at| sure(json!(format!("row-{at}")), "Acme", 0.99)).collect();
    let parts: Vec<_> = (0..1_000).map(|at| (format!("rows[{at}].part"), format!("P{at}"))).collect();
    let rows = Vec::from_iter(parts.iter().map(|(_, part)| json!({"part": part})));
    let text = String::from_iter(parts.iter().map(|(_, part)| format!("{part}\n")));
    let found = Vec::from_iter(parts.iter().map(|(path, part)| (&path[..], &part[..], 1.0)));
    all.push(record("long".into(), &text, json!({"vendor": "P", "total": 1, "rows": rows}), &found));
    all.push(sure(12_345_678_901_234_567_890_u64.into(), MARKUP, 0.7));

    let rows = json!([{"part": "Hex bolts", "qty": 400}, {"part": "Washers", "qty": 250}]);
    let value = json!({"vendor": "Nordwind Tools Ltd", "date": "2027-03-15", "total": 1140, "order": "A-7731", "rows": rows});
    let found = [
        ("vendor", "Nordwind Tools Ltd", 0.98),
        ("date", "March 15, 2027", 0.99),
        ("total", "1,140.00", 0.41),
        ("order", "A-7731", 0.93),
        ("rows[0].part", "Hex bolts", 0.97),
        ("rows[0].qty", "400", 0.95),
        ("rows[1].part", "Washers", 0.99),
        ("rows[1].qty", "250", 0.72),
    ];
    all.push(record("scans/nordwind.pdf".into(), INVOICE, value, &found));
    let start = INVOICE.find("1,368.82").unwrap();
    all[9_997]["withheld"] = json!([{"path": "total", "value": 1368.82, "reason": "overruled", "span": {"start": start, "end": start + 8}}]);

    let failed = |id, error| json!({"format": 2, "id": id, "input": "", "schema": schema(), "error": error});
    all.push(failed(
        "scans/locked.pdf",
        json!({"kind": "input", "message": "the PDF is locked with a password"}),
    ));
    all.push(failed(
        "letters/reminder.docx",
        json!({"kind": "not_stated", "message": "no total", "rest": {"vendor": "Acme", "total": null}}),
    ));
    all[9_999]["text"] = "Acme writes.".into();
    all
}

fn review(folder: &Path, results: &str, out: &str) -> Output {
    std::fs::write(folder.join("results.jsonl"), results).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_llm-extract"));
    command.current_dir(folder).args(["review", "results.jsonl", "--out", out]).output().unwrap()
}

#[test]
#[ignore = "needs Chromium and Node"]
fn a_person_corrects_records_in_a_browser_and_saves_samples() {
    let folder = tempfile::tempdir().unwrap();
    let lines: String = results().iter().map(|record| format!("{record}\n")).collect();
    assert!(review(folder.path(), &lines, "review.html").status.success());
    let mut browser = Command::new("node");
    browser
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/review.js"))
        .arg(folder.path().join("review.html"));
    assert!(browser.args(std::env::var_os("TEST_SCREENSHOT")).status().unwrap().success());

    let saved = std::fs::read_to_string(folder.path().join("samples.jsonl")).unwrap();
    let [markup, invoice, letter] = Vec::from_iter(saved.lines())[..] else { panic!("{saved}") };
    let value = json!({"vendor": MARKUP, "total": 5});
    let sample = json!({"id": 12_345_678_901_234_567_890_u64, "text": format!("{MARKUP} asks for 5."), "value": value});
    assert_eq!(markup.parse::<Value>().unwrap(), sample);
    let rows = json!([{"part": "Washers", "qty": 250}, {"part": "螺母", "qty": 2}]);
    let value = json!({"vendor": "Nordwind Tools Ltd", "total": 1368.82, "order": "A-7731", "rows": rows, "paid": false});
    assert_eq!(
        invoice.parse::<Value>().unwrap(),
        json!({"id": "scans/nordwind.pdf", "text": INVOICE, "value": value})
    );
    let value = r#"{"vendor":"Acme","total":1234567890.123456789012345,"ship_to":{"city":"Lima"},"codes":{"__proto__":9007199254740993},"payment":{"by":"transfer","iban":"NO93"}}"#;
    assert_eq!(letter, format!(r#"{{"id":"letters/reminder.docx","text":"Acme writes.","value":{value}}}"#));
    assert!(
        DynamicType::from_json_schema(&schema()).unwrap().parse_repair(value).unwrap().repairs.is_empty()
    );
}

#[test]
fn a_page_is_written_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let page = || std::fs::read_to_string(folder.path().join("review.html")).unwrap();
    // A span that is not in its text is passed over.
    let mut good = record("a".into(), MARKUP, json!({"vendor": MARKUP}), &[("vendor", MARKUP, 1.0)]);
    good["evidence"][0]["span"]["end"] = 1_000.into();
    assert!(review(folder.path(), &format!("{good}\n"), "review.html").status.success());
    let first = page();
    assert!(first.contains("onerror") && !first.contains("<img"));

    for (results, out, why) in [
        ("", "review.html", "no results"),
        ("{}\n", "review.html", "line 1"),
        ("", "./results.jsonl", "both input and output"),
    ] {
        let refused = review(folder.path(), results, out);
        assert!(
            !refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains(why),
            "{refused:?}"
        );
    }
    assert!(
        page() == first && folder.path().read_dir().unwrap().count() == 3,
        "the results, the page and its stamp"
    );
}
