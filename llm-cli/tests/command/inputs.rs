//! Standard input, files and folders.

use crate::desk::{Desk, RUN, all_rows, outcomes, rows};
use serde_json::json;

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
        ("in/photo.png", "?"),
        ("in/~$open.xlsx", "?"),
        ("in/.git/c.txt", "?"),
    ] {
        desk.write(name, content);
    }
    let ended = desk
        .call(&[RUN, &["in"]])
        .says(2, "another kind: 2, such as in/photo.png")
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
    desk.call(&[RUN, &["in/photo.png"]]).says(2, "neither a document nor a table");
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
