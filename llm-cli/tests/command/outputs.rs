//! No command loses a file's content: each output is written whole or not at all, and only over what it wrote itself.

use crate::desk::{Desk, RUN};
use crate::learn::{LEARN, samples};

const WRITERS: [(&[&str], &str); 4] = [
    (&["export", "r.jsonl"], "out.csv"),
    (&["export", "r.jsonl"], "out.xlsx"),
    (&["review", "r.jsonl"], "out.html"),
    (LEARN, "out.json"),
];

/// It has the input `rows.csv`, its results `r.jsonl`, and `samples.jsonl`.
fn desk() -> Desk {
    let desk = Desk::new();
    let rows: String = (0..100).map(|id| format!("{id},row {id}\n")).collect();
    desk.write("rows.csv", format!("id,text\n{rows}"));
    desk.write("samples.jsonl", samples(12));
    desk.call(&[RUN, &["rows.csv", "--out", "r.jsonl"]]).says(0, "");
    desk
}

fn bytes(desk: &Desk, name: &str) -> Vec<u8> {
    std::fs::read(desk.path(name)).unwrap()
}

#[test]
fn a_file_is_replaced_only_if_it_is_as_the_command_wrote_it_or_when_told_to() {
    let desk = desk();
    let input = desk.read("rows.csv");
    for (command, out) in WRITERS {
        desk.call(&[command, &["--out", "rows.csv"]]).says(1, "rows.csv is not a");
        assert_eq!(desk.read("rows.csv"), input);

        // An empty file holds nothing to lose.
        desk.write(out, "");
        desk.call(&[command, &["--out", out]]).says(0, "");
        desk.call(&[command, &["--out", out]]).says(0, "");
        let edited = [bytes(&desk, out), b"my note".into()].concat();
        desk.write(out, &edited);
        desk.call(&[command, &["--out", out]]).says(1, "was edited after llm-extract wrote it");
        assert_eq!(bytes(&desk, out), edited);
        desk.call(&[command, &["--out", out, "--overwrite"]]).says(0, "");
        assert!(!bytes(&desk, out).ends_with(b"my note"));
    }
    desk.call(&[&["export", "r.jsonl", "--out", "out.json"]]).says(1, "is not a table");
    desk.call(&[&["export", "r.jsonl", "--out", "./r.jsonl", "--overwrite"]])
        .says(1, "both input and output");
}

#[test]
fn a_run_keeps_a_cell_that_was_edited_and_asks_nothing() {
    let desk = Desk::new();
    let run = [RUN, &["in.csv", "--out", "out.csv"]].concat();
    desk.write("in.csv", "id,text\na,one\n");
    desk.call(&[&run]).says(0, "");
    let written = desk.read("out.csv");
    desk.write("out.csv", written.replace("one", "uno"));
    desk.write("in.csv", "id,text\na,one\nb,two\n");
    desk.call(&[&run]).says(1, "out.csv was edited");
    assert!(desk.read("out.csv").contains("uno") && desk.model.requests() == 1);

    // A table with no stamp is known by its results.
    desk.write("out.csv", written);
    std::fs::remove_file(desk.path(".out.csv.llm-extract")).unwrap();
    desk.call(&[&run]).says(0, "1 done before, 1 done now");
}

#[test]
fn a_table_that_is_edited_during_a_run_is_kept_too() {
    let desk = Desk::new();
    desk.write("in.csv", "id,text\na,slow\n");
    let mut run = desk.start(&[RUN, &["in.csv", "--out", "out.csv"]]);
    desk.model.wait_for_requests(1);
    desk.write("out.csv", "mine");
    desk.model.lets_slow_through.store(true, std::sync::atomic::Ordering::SeqCst);
    assert_eq!(run.0.wait().unwrap().code(), Some(1));
    assert!(desk.read("out.csv") == "mine" && desk.read("out.csv.jsonl").contains("slow"));
}

#[test]
fn a_stamp_of_format_1_is_read() {
    let desk = desk();
    desk.write("out.csv", "id,summary,topic,urgent,error\n");
    desk.write(".out.csv.llm-extract", include_str!("../../fixtures/stamp-1.json"));
    desk.call(&[&["export", "r.jsonl", "--out", "out.csv"]]).says(0, "");
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_old_file_whole_and_no_other() {
    let desk = desk();
    let resume = [RUN, &["rows.csv"]].concat();
    for (command, out) in WRITERS.into_iter().chain([(&resume[..], "r.jsonl")]) {
        let arguments = [command, &["--out", out]];
        desk.call(&arguments).says(0, "");
        let state = || (bytes(&desk, out), desk.path("").read_dir().unwrap().count());
        let before = state();

        // With this limit, a write past the first block of any file fails as it does on a full disk.
        let unlimited = desk.command(&arguments);
        let mut limited = std::process::Command::new("sh");
        limited.args(["-c", r#"trap '' XFSZ; ulimit -f 1; exec "$@""#, "sh"]);
        limited.arg(unlimited.get_program()).args(unlimited.get_args()).current_dir(desk.path(""));
        limited.envs(unlimited.get_envs().map(|(name, value)| (name, value.unwrap())));
        let ended = limited.output().unwrap();
        let errors = String::from_utf8_lossy(&ended.stderr);
        assert!(ended.status.code() == Some(1) && errors.contains("File too large"), "{out}: {errors}");
        assert!(state() == before, "{out}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_private_file_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let desk = desk();
    desk.write("real.csv", "");
    std::fs::set_permissions(desk.path("real.csv"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("real.csv", desk.path("link.csv")).unwrap();
    desk.call(&[&["export", "r.jsonl", "--out", "link.csv"]]).says(0, "");
    assert!(desk.path("link.csv").is_symlink() && desk.read("real.csv").contains("row 99"));
    assert_eq!(desk.path("real.csv").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let piped = desk.call(&[&["export", "r.jsonl", "--out", "/dev/stdout"]]).says(0, "");
    assert_eq!(piped.out, desk.read("real.csv"));
}
