//! What `run` writes, and how it ends.

use crate::desk::{Desk, RUN, TICKET, all_rows, outcomes, records, rows};
use serde_json::json;
use std::sync::atomic::Ordering::SeqCst;

const MODEL: &[&str] = &["run", "--model", "compatible:any"];

#[test]
fn a_record_has_the_value_its_evidence_what_is_withheld_and_the_model() {
    let text =
        r#"李雷 owes 1,200.50. answer {"name": "\u674e\u96f7", "total": 1.2005e3, "city": "\u004f\u0073lo"}"#;
    let ended = Desk::new().pipe(text, &[MODEL, &["--fields", "name, total: number, city"]]);
    let record = &records(&ended.says(0, "Tokens: 20 in, 6 out. Values withheld: 1").out)[0];
    assert_eq!(record["value"], json!({"name": "李雷", "total": 1200.5}));
    assert_eq!(
        record["evidence"][0],
        json!({"path": "name", "support": "quoted", "quote": "李雷", "span": {"start": 0, "end": 6}})
    );
    assert_eq!(record["withheld"], json!([{"path": "city", "value": "Oslo", "reason": "not_in_input"}]));
    assert!(record["id"] == "-" && record["model"] == "compatible:any" && record["text"] == text);
}

#[test]
fn a_required_field_that_is_not_stated_fails_and_keeps_the_rest() {
    let desk = Desk::new();
    desk.write(
        "s.json",
        "\u{feff}".to_owned()
            + r#"{"properties": {"a": {"type": "string"}, "b": {"type": "string"}}, "required": ["b"]}"#,
    );
    let ended = desk.pipe(r#"answer {"a": "Acme", "b": null}"#, &[MODEL, &["--schema", "s.json"]]);
    let record =
        &records(&ended.says(2, "1 not_stated, such as \"-\": found no support in the input for `b`").out)[0];
    assert!(record.get("value").is_none() && record["error"]["rest"]["a"] == "Acme", "{record}");
    assert_eq!(record["evidence"][0]["quote"], "Acme");
}

#[test]
fn a_long_text_is_read_in_pieces_and_a_failed_piece_keeps_the_rest() {
    let desk = Desk::new();
    let terms = "The usual terms apply. answer {}\n".repeat(7_000);
    let text = format!("answer {{\"tenant\": \"Tom Berg\"}}\n{terms}");
    let arguments = [MODEL, &["--fields", "tenant"]];
    assert_eq!(records(&desk.pipe(&text, &arguments).says(0, "").out)[0]["value"]["tenant"], "Tom Berg");
    assert!(desk.model.requests() > 2);
    let error = &records(&desk.pipe(&(text + "poison"), &arguments).says(2, "unavailable").out)[0]["error"];
    assert!(
        error["rest"]["tenant"] == "Tom Berg" && error["unread"][0]["start"].as_u64() > Some(0),
        "{error}"
    );
}

#[test]
fn fields_are_a_schema() {
    let list = "vendor，total: Number, 日期：date, tags: [text], state: paid | open,";
    let ended = Desk::new().pipe("answer {}", &[MODEL, &["--fields", list]]).says(0, "");
    assert_eq!(
        records(&ended.out)[0]["schema"]["properties"].to_string(),
        json!({
            "vendor": {"type": "string"},
            "total": {"type": "number"},
            "日期": {"type": "string", "format": "date"},
            "tags": {"type": "array", "items": {"type": "string"}},
            "state": {"type": "string", "enum": ["paid", "open"]},
        })
        .to_string()
    );
}

#[test]
fn mistakes_exit_with_1_before_any_request() {
    let desk = Desk::new();
    desk.write("in.jsonl", rows(1));
    desk.write("mine.csv", "a,b\n");
    desk.write("bad.json", r#"{"type": "thing"}"#);
    for (arguments, words) in [
        (&["in.jsonl"][..], "say what to extract"),
        (&["in.jsonl", "--colour"], "unexpected argument"),
        (&["in.jsonl", "--fields", "a", "--schema", TICKET], "cannot be used with"),
        (&["in.jsonl", "--fields", "a: money"], "`money` is not a type"),
        (&["in.jsonl", "--fields", "a, a"], "`a` is named twice"),
        (&["in.jsonl", "--schema", "bad.json"], "bad.json: cannot use the schema"),
        (&["in.jsonl", "--fields", "a", "--min-confidence", "80"], "from 0 to 1"),
        (&["in.jsonl", "gone.txt", "--fields", "a"], "gone.txt: No such file"),
        (&["in.jsonl", "--fields", "a", "--out", "in.jsonl"], "not a result"),
        (&["in.jsonl", "--fields", "a", "--out", "mine.csv"], "name a new file"),
        (
            &["mine.csv", "--fields", "a"],
            r#"no column `text`: name one with --text-column. Line 1 has ["a", "b"]"#,
        ),
    ] {
        desk.call(&[MODEL, arguments]).says(1, words);
    }
    assert_eq!((desk.model.requests(), desk.read("in.jsonl")), (0, rows(1)));
    assert!(desk.call(&[&["run", "--help"]]).says(0, "").out.contains("--fields"));
}

#[test]
fn a_wrong_key_or_an_outage_stops_the_run_and_the_rest_is_resumed() {
    for (status, words, most_requests) in
        [(401, "auth (HTTP 401): the mock refuses", 9), (503, "unavailable (HTTP 503)", 36)]
    {
        let desk = Desk::new();
        let arguments = [RUN, &["in.jsonl", "--out", "out.jsonl"]];
        desk.write("in.jsonl", rows(300));
        desk.model.status.store(status, SeqCst);
        desk.call(&arguments)
            .says(3, &format!("Stopped, because the model does not answer: {words}"))
            .says(3, "292 left");
        assert!(desk.model.requests() <= most_requests, "{}", desk.model.requests());
        desk.model.status.store(0, SeqCst);
        desk.call(&arguments).says(0, "300 done now");
        assert_eq!(outcomes(&desk.read("out.jsonl")), all_rows(300));
    }
}

#[test]
fn rows_that_upset_the_server_fail_alone() {
    let desk = Desk::new();
    desk.write("in.jsonl", "{\"text\": \"poison\"}\n".repeat(20) + "{\"text\": \"hopeless\"}\n" + &rows(5));
    let ended = desk.call(&[RUN, &["in.jsonl"]]).says(2, "26 inputs: 0 done before, 5 done now, 21 failed\n");
    assert!(ended.errors.find("20 unavailable").unwrap() < ended.errors.find("1 no_value").unwrap());
    assert!(ended.out.contains("No idea.") && !ended.errors.contains("No idea."));
}

#[test]
fn an_input_that_is_shortened_in_mid_run_loses_no_row() {
    let desk = Desk::new();
    desk.write("in.jsonl", "{\"id\": 0, \"text\": \"slow\"}\n".to_owned() + &rows(1_000));
    let mut run = desk.start(&[RUN, &["in.jsonl", "--out", "out.jsonl", "--concurrency", "1"]]);
    desk.model.wait_for_requests(1);
    desk.write("in.jsonl", rows(10));
    desk.model.lets_slow_through.store(true, SeqCst);
    assert!(run.0.wait().unwrap().success());
    assert_eq!(
        outcomes(&desk.read("out.jsonl")).as_array().unwrap()[1..],
        all_rows(1_000).as_array().unwrap()[..]
    );
}
