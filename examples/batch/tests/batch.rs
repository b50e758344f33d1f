use serde_json::{Value, json};
use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;
use test_support::{ChatServer, Process, wait_until};

struct Job {
    folder: TempDir,
    server: ChatServer,
}

impl Job {
    fn new(input: impl AsRef<[u8]>) -> Self {
        let job =
            Self { folder: TempDir::new().unwrap(), server: ChatServer::tickets(Duration::from_millis(1)) };
        job.write("in.jsonl", input);
        job
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join(name), content).unwrap();
    }

    fn output(&self) -> String {
        fs::read_to_string(self.folder.path().join("out.jsonl")).unwrap()
    }

    fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_batch"));
        command
            .current_dir(&self.folder)
            .args(["in.jsonl", "out.jsonl", "--model", "compatible:any"])
            .env("LLM_BASE_URL", &self.server.url);
        command
    }

    /// The exit code and standard error.
    fn run(&self) -> (i32, String) {
        let output = self.command().output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    /// The line, and the summary or the kind of error, of each result.
    fn results(&self) -> Vec<(u64, String)> {
        let result = |record: Value| {
            (
                record["line"].as_u64().unwrap(),
                record["value"]["summary"].as_str().or(record["error"]["kind"].as_str()).unwrap().into(),
            )
        };
        let mut results: Vec<_> =
            self.output().lines().map(|line| result(serde_json::from_str(line).unwrap())).collect();
        results.sort();
        results
    }
}

#[test]
fn kills_at_random_points_lose_no_row_and_double_none() {
    let job = Job::new(
        (1..=2_000)
            .map(|line| json!({"id": line, "text": format!("row {line}")}).to_string() + "\n")
            .collect::<String>(),
    );
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..12 {
        let (_running, enough) = (
            Process(job.command().stderr(Stdio::null()).spawn().unwrap()),
            job.server.requests() + random.usize(..120),
        );
        wait_until("some rows are done", || job.server.requests() >= enough);
    }
    // A kill in the middle of a write.
    job.write("out.jsonl", &job.output()[..job.output().len() - 20]);
    assert_eq!(job.run().0, 0);
    assert_eq!(job.results(), (1..=2_000).map(|line| (line, format!("row {line}"))).collect::<Vec<_>>());
    assert!(job.server.requests() <= 2_001 + 12 * 8, "only rows in flight are asked for twice");
}

#[test]
fn bad_rows_are_reported_with_their_lines_and_tried_again_once_mended() {
    let job = Job::new(b"\xef\xbb\xbf{\"id\": 12345678901234567890123, \"text\": \"a\"}\r\n\r\n{\"text\": \r\n{\"text\": \"hopeless\"}\r\n{\"text\": \"\xff\"}\r\n{\"text\": \"b\"}");
    let (code, errors) = job.run();
    assert!(
        code == 2
            && errors.contains("in.jsonl, line 3: ")
            && errors.contains("line 5: the line is not UTF-8"),
        "{errors}"
    );
    assert_eq!(
        job.results(),
        [(1, "a"), (3, "malformed_row"), (4, "no_value"), (5, "malformed_row"), (6, "b")]
            .map(|(line, text)| (line, text.into()))
    );
    assert!(job.output().contains("12345678901234567890123") && job.output().contains("No idea."));

    job.write(
        "in.jsonl",
        "{\"id\": 12345678901234567890123, \"text\": \"a\"}\n\n{\"text\": \"c\"}\n\n\n{\"text\": \"b\"}\n",
    );
    let asked = job.server.requests();
    assert_eq!((job.run().0, job.server.requests() - asked), (0, 1));
    assert_eq!(job.results(), [(1, "a"), (3, "c"), (6, "b")].map(|(line, text)| (line, text.into())));
}

#[test]
fn an_output_that_belongs_to_something_else_is_left_alone() {
    let job = Job::new("{\"text\": \"changed\"}\n");
    for (output, complaint) in [
        (include_str!("../fixtures/results-1.jsonl"), "changed, moved or removed"),
        ("my notes", "not a result"),
    ] {
        job.write("out.jsonl", output);
        let (code, errors) = job.run();
        assert!(code == 1 && errors.contains(complaint) && job.output() == output, "{errors}");
    }
}

#[test]
fn results_of_format_1_are_resumed() {
    let job = Job::new("{\"id\": \"a\", \"text\": \"one\"}\n{\"text\": \"two\"}\n");
    job.write("out.jsonl", include_str!("../fixtures/results-1.jsonl"));
    assert_eq!((job.run().0, job.server.requests()), (0, 1));
    assert_eq!(job.results(), [(1, "stored".into()), (2, "two".into())]);
}
