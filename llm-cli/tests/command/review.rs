//! `review`. `.ci/browser` installs what the ignored tests need, and `../browser` has their scripts.

use crate::desk::{Desk, RUN};
use crate::export::sheets;
use crate::reports::lines;
use llm_runtime::DynamicType;
use serde_json::{Value, json};
use std::process::Command;

pub const REVIEW: &[&str] = &["review", "results.jsonl", "--out", "review.html"];
const RELEASED_RESULTS: &str = include_str!("../../fixtures/review-1.jsonl");
const RELEASED_PAGE: &str = include_str!("../../fixtures/review-1.html");

const INVOICE: &str = "ℕ𝕋  Nordwind Tools Ltd · 北风工具\n14 Harbour Road, Bergen\n\nINVOICE\nIssued on March 15, 2027, for order A-7731\n\n\
    Hex bolts: 400 at €2.10\nWashers: 250 at €1.20\n\nSubtotal €1,140.00\nTax €228.82\nAmount due €1,368.82\n\nPlease pay by 03/04/2027.";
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
        json!({"kind": "not_stated", "message": "rows[0].qty: no number", "rest": {"vendor": "Acme", "total": null}}),
    ));
    all[9_999]["text"] = "Acme writes.".into();
    all
}

/// Runs a script of `../browser` in the desk's folder.
pub fn browse(desk: &Desk, script: &str, arguments: &[&str]) {
    let mut node = Command::new("node");
    node.arg(format!("{}/tests/browser/{script}.js", env!("CARGO_MANIFEST_DIR")));
    assert!(node.args(arguments).current_dir(desk.path("")).status().unwrap().success());
}

#[test]
#[ignore = "needs Chromium and Node"]
fn a_person_corrects_records_in_a_browser_and_saves_samples() {
    let desk = Desk::new();
    let results = results();
    let sample =
        |record: &Value| json!({"id": record["id"], "text": record["text"], "value": record["value"]});
    desk.write("all.jsonl", lines(results[100..9_100].iter().map(sample)));
    desk.write("results.jsonl", lines(results));
    desk.call(&[REVIEW]).says(0, "10000 records");
    browse(&desk, "editing", &[]);

    let saved = desk.read("samples.jsonl");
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
#[ignore = "needs Chromium and Node"]
fn what_is_corrected_in_a_browser_outlasts_more_runs_and_reaches_the_workbook() {
    let desk = Desk::new();
    let line = json!({"properties": {"item": {"type": "string"}, "amount": {"type": "number"}}});
    let properties = json!({
        "number": {"type": "string"},
        "lines": {"type": "array", "items": line},
        "total": {"type": "number", "x-equals": "sum(lines.amount)"},
    });
    desk.write("invoice.json", json!({"properties": properties}).to_string());
    let run =
        &["run", "--schema", "invoice.json", "--model", "compatible:any", "scans", "--out", "results.jsonl"];
    // The model misses a row, and takes a subtotal for the total.
    let rows = json!([{"item": "loaves", "amount": 160}, {"item": "croissants", "amount": 180}]);
    let answer = json!({"number": "EB-2041", "lines": rows, "total": 340});
    let text =
        "Invoice EB-2041\nsourdough loaves 160.00\nwedding cake 1,000.00\ncroissants 180.00\nBread 340.00";
    desk.write("scans/bakery.txt", format!("{text}\nTo pay: £1,340.00\nanswer {answer}"));
    desk.write("scans/shop.txt", r#"answer {"number": "S-1"}"#);
    desk.call(&[run]).says(0, "2 done now");
    desk.call(&[REVIEW]).says(0, "");
    browse(&desk, "round-trip", &["correct"]);

    desk.write("scans/agency.txt", r#"answer {"number": "A-1"}"#);
    desk.write("scans/zoo.txt", r#"answer {"number": "Z-1"}"#);
    desk.call(&[run]).says(0, "2 done before, 2 done now");
    desk.call(&[REVIEW]).says(0, "");
    browse(&desk, "round-trip", &["save"]);

    desk.call(&[&["export", "results.jsonl", "--corrections", "samples.jsonl", "--out", "invoices.xlsx"]])
        .says(0, "");
    let sheets = sheets(&desk, "invoices.xlsx");
    let id = "scans/bakery.txt";
    assert_eq!(sheets["Results"][0], json!(["id", "number", "lines count", "total", "confirmed", "error"]));
    assert_eq!(sheets["Results"][2], json!([id, "EB-2041", 3, 1340, true, null]));
    assert_eq!((&sheets["Results"][3][1], &sheets["Results"][3][4]), (&json!("S-1"), &json!(false)));
    assert_eq!(
        sheets["lines"],
        json!([
            ["id", "lines row", "item", "amount"],
            [id, 1, "sourdough loaves", 160],
            [id, 2, "wedding cake", 1000],
            [id, 3, "croissants", 180],
        ])
    );
}

#[test]
#[ignore = "needs Chromium and Node"]
fn no_work_is_lost_in_a_browser() {
    let desk = Desk::new();
    let value = json!({"vendor": "Acme", "total": 5, "rows": [{"part": "x"}, {"part": "y"}, {"part": "z"}]});
    let results =
        ["a", "b", "c", "d"].map(|id| record(id.into(), "Acme", value.clone(), &[("vendor", "Acme", 1.0)]));
    desk.write("results.jsonl", lines(results));
    desk.call(&[REVIEW]).says(0, "");
    browse(&desk, "safety", &[]);
}

#[test]
#[ignore = "needs Chromium and Node"]
fn what_each_release_stored_in_a_browser_is_found() {
    let released = || {
        let desk = Desk::new();
        desk.write("results.jsonl", RELEASED_RESULTS);
        desk.write("review.html", RELEASED_PAGE);
        desk
    };
    let is_found = |desk: &Desk, arguments: &[&str]| {
        browse(desk, "formats", arguments);
        let value = json!({"summary": "two", "topic": "billing", "urgent": false});
        assert_eq!(
            desk.read("samples.jsonl"),
            lines([json!({"id": "b", "text": "€ two <b>", "value": value})])
        );
    };

    // Results were added, and the page has a new name.
    let desk = released();
    browse(&desk, "formats", &["store"]);
    desk.write("results.jsonl", RELEASED_RESULTS.to_owned() + include_str!("../../fixtures/results-2.jsonl"));
    desk.call(&[&["review", "results.jsonl", "--out", "new.html"]]).says(0, "");
    is_found(&desk, &["find", "new.html"]);

    // A resumed run dropped the failure and moved the rows, and the page was written twice before it was opened.
    let desk = released();
    browse(&desk, "formats", &["store"]);
    let rows =
        [json!({"text": "new"}), json!({"id": "a", "text": "one"}), json!({"id": "b", "text": "€ two <b>"})];
    desk.write("in.jsonl", lines(rows) + r#"{"text": "three"}"#);
    desk.call(&[RUN, &["in.jsonl", "--out", "results.jsonl"]]).says(0, "2 done before");
    desk.call(&[REVIEW]).says(0, "");
    desk.call(&[REVIEW]).says(0, "");
    is_found(&desk, &["find", "review.html"]);

    let desk = released();
    desk.call(&[REVIEW]).says(0, "");
    is_found(&desk, &["fixture", concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/corrections-2.json")]);
}

#[test]
fn a_released_page_is_replaced_unless_it_was_edited() {
    let desk = Desk::new();
    desk.write("results.jsonl", RELEASED_RESULTS);
    for (from, to) in [("Start over", "Begin again"), ("three", "drei")] {
        desk.write("review.html", RELEASED_PAGE.replace(from, to));
        desk.call(&[REVIEW]).says(1, "is not a page");
    }
    desk.write("review.html", RELEASED_PAGE);
    desk.call(&[REVIEW]).says(0, "3 records");
}

#[test]
fn a_page_is_written_whole_or_not_at_all() {
    let desk = Desk::new();
    // A span that is not in its text is passed over.
    let mut good = record("a".into(), MARKUP, json!({"vendor": MARKUP}), &[("vendor", MARKUP, 1.0)]);
    good["evidence"][0]["span"]["end"] = 1_000.into();
    desk.write("results.jsonl", lines([good]));
    desk.call(&[REVIEW]).says(0, "");
    let first = desk.read("review.html");
    assert!(first.contains("onerror") && !first.contains("<img"));

    for (results, why) in [("", "no results"), ("{}\n", "line 1")] {
        desk.write("results.jsonl", results);
        desk.call(&[REVIEW]).says(1, why);
    }
    desk.call(&[&["review", "results.jsonl", "--out", "./results.jsonl"]]).says(1, "both input and output");
    assert!(desk.read("review.html") == first);
    assert_eq!(desk.path("").read_dir().unwrap().count(), 3, "the results, the page and its stamp");
}

/// It has the results of the PDFs `a.pdf` and `b.pdf`, of which the second is doubtful.
fn desk_with_pdfs() -> Desk {
    let desk = Desk::new();
    let results = [("a.pdf", 1.0), ("b.pdf", 0.5)].map(|(name, confidence)| {
        desk.write(name, pdf(&["Acme", "Terms", "Total 5"]));
        let text = llm_document::open(desk.path(name)).unwrap().text;
        let found = [("vendor", "Acme", 1.0), ("total", "5", confidence)];
        let mut result = record(name.into(), &text, json!({"vendor": "Acme", "total": 5}), &found);
        result["file"] = name.into();
        result["evidence"][0]["page"] = 1.into();
        result["evidence"][1]["page"] = 3.into();
        result
    });
    desk.write("results.jsonl", lines(results));
    desk
}

/// With one line on each page.
fn pdf(pages: &[&str]) -> String {
    let kids: String = (0..pages.len()).map(|at| format!("{} 0 R ", 4 + 2 * at)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}/MediaBox[0 0 100 400]>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
    ];
    for line in pages {
        let content = format!("BT /F 12 Tf 20 200 Td ({line}) Tj ET");
        let number = objects.len() + 2;
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents {number} 0 R>>"
        ));
        objects.push(format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()));
    }
    let body: String =
        (1..).zip(objects).map(|(number, object)| format!("{number} 0 obj\n{object}\nendobj\n")).collect();
    format!("%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n")
}

#[test]
fn pictures_go_to_the_doubtful_first_and_never_show_another_document() {
    let desk = desk_with_pdfs();
    let pages_of = |position: usize| {
        let page = desk.read("review.html");
        let (_, rest) = page.split_once(&format!("id=\"pictures-{position}\">"))?;
        let pictures: Value = rest.split_once('<')?.0.parse().unwrap();
        Some(Value::from_iter(pictures["pages"].as_array()?.iter().map(|page| page[0].clone())))
    };
    desk.call(&[REVIEW, &["--pages", "2"]]).says(0, "past the 2 that --pages allows: 1");
    assert_eq!([pages_of(0), pages_of(1)], [None, Some(json!([1, 3]))]);

    // Both files are newer than the results, and one has another text.
    let results = std::fs::File::options().write(true).open(desk.path("results.jsonl")).unwrap();
    results.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    desk.write("b.pdf", pdf(&["Another invoice"]));
    desk.call(&[REVIEW]).says(0, "cannot be shown: 1, such as b.pdf: it has changed since the run");
    assert_eq!([pages_of(0), pages_of(1)], [Some(json!([1, 2, 3])), None]);
}

#[test]
#[ignore = "needs Chromium and Node"]
fn a_page_is_beside_its_text_in_a_browser() {
    let desk = desk_with_pdfs();
    desk.call(&[REVIEW]).says(0, "");
    browse(&desk, "pictures", &[]);
}
