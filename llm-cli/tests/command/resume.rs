//! Running again into the same file.

use crate::desk::{Desk, RUN, TICKET, all_rows, outcomes, records, rows};
use serde_json::json;

const FILES: &[&str] = &["in.jsonl", "--out", "out.jsonl"];

#[test]
fn kills_at_random_points_lose_no_row_and_double_none() {
    let desk = Desk::new();
    let mut random = fastrand::Rng::with_seed(1);
    desk.write("in.jsonl", rows(2_000));
    for _ in 0..12 {
        let _running = desk.start(&[RUN, FILES]);
        desk.model.wait_for_requests(2_000.min(desk.model.requests() + random.usize(..120)));
    }
    // A kill in the middle of a write, and of a character.
    let written = desk.read("out.jsonl");
    desk.write("out.jsonl", [&written.as_bytes()[..written.len() - 20], &"李".as_bytes()[..2]].concat());
    desk.call(&[RUN, FILES]).says(0, "2000 inputs");
    assert_eq!(outcomes(&desk.read("out.jsonl")), all_rows(2_000));
    assert!(desk.model.requests() <= 2_001 + 12 * 8, "only rows in flight are asked for twice");
}

#[test]
fn bad_rows_are_reported_with_their_lines_and_may_be_mended_or_deleted() {
    let desk = Desk::new();
    let first = "{\"id\": 12345678901234567890123, \"text\": \"a\"}";
    let rest = b"\r\n\r\n{\"text\": \r\n{\"text\": \"hopeless\"}\r\n{\"text\": \"\xff\"}\r\n{\"text\": \"b\"}\n{\"text\": \"b\"}";
    desk.write("in.jsonl", ["\u{feff}".as_bytes(), first.as_bytes(), rest].concat());
    desk.call(&[RUN, FILES]).says(2, "in.jsonl, line 3: ").says(2, "line 5: the line is not UTF-8");
    let later = || json!(outcomes(&desk.read("out.jsonl")).as_array().unwrap()[1..]);
    assert_eq!(
        later(),
        json!([
            ["in.jsonl:3", "malformed_row"],
            ["in.jsonl:4", "no_value"],
            ["in.jsonl:5", "malformed_row"],
            ["in.jsonl:6", "b"],
            ["in.jsonl:7", "b"]
        ])
    );

    desk.write("in.jsonl", first.to_owned() + "\n{\"text\": \"c\"}\n" + &"{\"text\": \"b\"}\n".repeat(3));
    let asked = desk.model.requests();
    desk.call(&[RUN, FILES]).says(0, "3 done before, 2 done now");
    assert_eq!(desk.model.requests() - asked, 2);
    assert_eq!(
        later(),
        json!([["in.jsonl:2", "c"], ["in.jsonl:3", "b"], ["in.jsonl:4", "b"], ["in.jsonl:5", "b"]])
    );
    assert!(desk.read("out.jsonl").contains(r#""id":12345678901234567890123,"#));
}

#[test]
fn a_folder_is_resumed_when_documents_are_added_and_renamed() {
    let desk = Desk::new();
    let arguments = [RUN, &["docs", "--out", "docs/out.jsonl"]];
    desk.write("docs/a.txt", "one");
    desk.call(&arguments).says(0, "1 input:");
    std::fs::rename(desk.path("docs/a.txt"), desk.path("docs/c.txt")).unwrap();
    desk.write("docs/b.txt", "two");
    desk.call(&arguments).says(0, "1 done before, 1 done now");
    assert_eq!(outcomes(&desk.read("docs/out.jsonl")), json!([["docs/b.txt", "two"], ["docs/c.txt", "one"]]));
}

#[test]
fn results_of_another_model_or_task_are_not_mixed_in_silence() {
    let desk = Desk::new();
    desk.write("in.jsonl", rows(1));
    desk.call(&[RUN, FILES]).says(0, "");
    desk.write("in.jsonl", rows(2));
    let other = &["run", "--schema", TICKET, "--model", "compatible:other"];
    desk.call(&[other, FILES]).says(1, "values from compatible:any, and this run uses compatible:other");
    desk.call(&[RUN, FILES, &["--hint", "Be brief."]]).says(1, "another schema or other settings");
    desk.call(&[&["run", "--fields", "a", "--model", "compatible:any"], FILES]).says(1, "another schema");
    desk.call(&[other, FILES, &["--mix-models"]]).says(0, "1 done now");
    let models: Vec<_> =
        records(&desk.read("out.jsonl")).iter().map(|record| record["model"].clone()).collect();
    assert_eq!(models, ["compatible:any", "compatible:other"]);
}

#[test]
fn an_output_that_belongs_to_something_else_is_left_alone() {
    let desk = Desk::new();
    desk.write("in.jsonl", "{\"text\": \"changed\"}\n");
    for (output, complaint) in [
        (&include_bytes!("../../fixtures/results-1.jsonl")[..], "changed or removed"),
        (b"my notes", "not a result"),
        (b"{\"format\":2}\r{\"format\":2}\r", "not a result"),
        (b"\xff\x00 my picture", "not a result"),
        (b"{\"format\":3}\n", "format 3, from a later release"),
    ] {
        desk.write("out.jsonl", output);
        desk.call(&[RUN, FILES]).says(1, complaint);
        assert_eq!(std::fs::read(desk.path("out.jsonl")).unwrap(), output);
    }
}

#[test]
fn two_runs_cannot_write_one_file() {
    let desk = Desk::new();
    desk.write("in.jsonl", "{\"text\": \"slow\"}\n");
    desk.write("out.jsonl", "\n");
    let _first = desk.start(&[RUN, FILES]);
    desk.model.wait_for_requests(1);
    desk.call(&[RUN, FILES]).says(1, "another run is writing to it");
}

#[test]
fn results_of_each_format_are_resumed() {
    for stored in
        [include_str!("../../fixtures/results-1.jsonl"), include_str!("../../fixtures/results-2.jsonl")]
    {
        let desk = Desk::new();
        desk.write("in.jsonl", "{\"id\": \"a\", \"text\": \"one\"}\n{\"text\": \"two\"}\n");
        desk.write("out.jsonl", stored);
        desk.call(&[&["run", "--fields", "summary", "--model", "compatible:any"], FILES])
            .says(1, "another schema");
        desk.call(&[RUN, FILES]).says(0, "1 done before");
        assert_eq!(outcomes(&desk.read("out.jsonl")), json!([["a", "stored"], ["in.jsonl:2", "two"]]));
        assert_eq!(desk.model.requests(), 1);
    }
}
