//! Standard input, files and folders.

use crate::desk::{Desk, RUN, all_rows, outcomes, records, rows};
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use test_support::Process;

#[test]
fn standard_input_is_rows_if_it_starts_with_one_and_else_a_text() {
    let desk = Desk::new();
    let read = |input: &str, more| outcomes(&desk.pipe(input, &[RUN, more]).says(0, "").out);
    assert_eq!(read(&rows(2), &[]), all_rows(2));
    assert_eq!(read("{\"a\": 1}", &["-"]), json!([["-", "{\"a\": 1}"]]));
    assert_eq!(read("id;text\n7;hello\n", &["--as", "csv"]), json!([["7", "hello"]]));
    desk.write("in", rows(2));
    assert_eq!(read("", &["in"]), all_rows(2));
}

#[test]
fn a_file_in_a_folder_fails_alone_and_other_kinds_are_counted() {
    let desk = Desk::new();
    for (name, content) in [
        ("in/a.TXT", "one"),
        ("in/deep/b.csv", "id,text\nb,two"),
        ("in/empty.txt", " \n"),
        ("in/other.csv", "x,y\n1,2"),
        ("in/torn.xlsx", "PK"),
        ("in/results.jsonl", include_str!("../../fixtures/results-2.jsonl")),
        ("in/plan.dwg", "?"),
        ("in/~$open.xlsx", "?"),
        ("in/.git/c.txt", "?"),
    ] {
        desk.write(name, content);
    }
    let ended = desk
        .call(&[RUN, &["in"]])
        .says(2, "another kind: 2, such as in/plan.dwg")
        .says(2, "in/torn.xlsx: it is damaged");
    assert_eq!(
        outcomes(&ended.out),
        json!([
            ["in/a.TXT", "one"],
            ["b", "two"],
            ["in/empty.txt", "unreadable"],
            ["in/other.csv", "unreadable"],
            ["in/torn.xlsx", "unreadable"]
        ])
    );
    desk.call(&[RUN, &["in/plan.dwg"]]).says(2, "neither a document nor a table");
}

#[test]
fn keys_may_have_any_case_or_be_named_and_ids_keep_their_type() {
    let desk = Desk::new();
    let lines = [
        r#"{"ID": "7", "Text": "a"}"#,
        r#"{"id": 7, "text": "b", "TEXT": "other"}"#,
        r#"{"id": 8, "text": "c", "text": "d"}"#,
        r#"{"id": 9, "text": 5}"#,
        r#"{"id": 10, "text": " "}"#,
    ];
    let bad = "malformed_row";
    let ended = desk.pipe(&lines.join("\n"), &[RUN]).says(2, "line 3: it has `text` twice");
    assert_eq!(outcomes(&ended.out), json!([["7", "a"], [7, "b"], [8, bad], [9, bad], [10, bad]]));
    let named = desk
        .pipe(r#"{"编号": 1, "内容": "你好"}"#, &[RUN, &["--id-column", "编号", "--text-column", "内容"]]);
    assert_eq!(outcomes(&named.out), json!([[1, "你好"]]));
}

#[test]
fn a_row_past_the_limit_is_refused() {
    let desk = Desk::new();
    let long = "a".repeat(16 << 20);
    desk.write("in.jsonl", format!("{{\"text\": \"{long}\"}}\n{}", rows(1)));
    desk.call(&[RUN, &["in.jsonl"]])
        .says(2, "line 1: the line reaches the limit of 16 MiB")
        .says(2, "1 done now");
    desk.write("in.csv", format!("id,text\n{}2,\"{long}", "1,a\n".repeat(60)));
    desk.call(&[RUN, &["in.csv"]]).says(2, "line 62 reaches the limit of 16 MiB").says(2, "60 done now");
}

#[test]
fn a_json_array_gives_its_rows() {
    let desk = Desk::new();
    let array =
        "\u{feff}[\r\n {\"id\": 1,\r\n \"text\": \"row 1\"},\r\n {\"id\": 2, \"text\": \"row 2\"}\r\n]\r\n";
    desk.write("in/rows.json", array);
    desk.write("in/schema.json", r#"{"type": "object"}"#);
    assert_eq!(outcomes(&desk.call(&[RUN, &["in/rows.json"]]).says(0, "").out), all_rows(2));
    assert_eq!(outcomes(&desk.call(&[RUN, &["in"]]).says(0, "such as in/schema.json").out), all_rows(2));
    assert_eq!(outcomes(&desk.pipe(array, &[RUN]).says(0, "").out), all_rows(2));
    desk.write("lines.json", rows(2));
    assert_eq!(outcomes(&desk.call(&[RUN, &["lines.json"]]).says(0, "").out), all_rows(2));

    desk.write("cut.json", array.trim_end().trim_end_matches(']'));
    desk.call(&[RUN, &["cut.json"]]).says(2, "cut short or is not JSON, after its item 2");
    desk.write("mixed.json", r#"[{"text": "row 1"}, 7]"#);
    desk.call(&[RUN, &["mixed.json"]]).says(2, "its item 2: it is not an object");
}

#[test]
fn lines_on_standard_input_are_answered_while_it_is_still_open() {
    let desk = Desk::new();
    let mut command = desk.command(&[RUN]);
    let mut run =
        Process(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut input = run.0.stdin.take().unwrap();
    let output = BufReader::new(run.0.stdout.take().unwrap());
    let (sender, answers) = std::sync::mpsc::channel();
    std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
    for (id, row) in (1..).zip(rows(3).lines()) {
        writeln!(input, "{row}").unwrap();
        let answer = answers.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
        assert_eq!(records(&answer)[0]["id"], id);
    }
    drop(input);
    assert!(run.0.wait().unwrap().success());
}

#[test]
fn a_program_may_write_all_its_lines_before_it_reads_a_result() {
    // Both the rows and their results are more than a pipe holds.
    let padded = rows(200).replace('}', &format!(r#", "other": "{}"}}"#, "x".repeat(4_000)));
    assert_eq!(outcomes(&Desk::new().pipe(&padded, &[RUN]).says(0, "").out), all_rows(200));
}
