//! Against a real Redis, with real worker processes.

use serde_json::{Value, json};
use std::io::Write;
use std::process::Command;
use std::time::Duration;
use test_support::{ChatServer, Process, wait_until};

struct Queue {
    name: String,
    server: ChatServer,
}

impl Queue {
    fn new() -> Self {
        Self { name: test_support::unique("queue"), server: ChatServer::tickets(Duration::from_millis(5)) }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_queue"));
        command
            .args(arguments)
            .args(["--queue", &self.name])
            .env("REDIS_URL", test_support::server("TEST_REDIS_URL"))
            .env("LLM_BASE_URL", &self.server.url);
        command
    }

    fn print(&self, what: &str) -> String {
        String::from_utf8(self.command(&[what]).output().unwrap().stdout).unwrap()
    }

    /// Gives standard error.
    fn submit(&self, rows: impl IntoIterator<Item = Value>) -> String {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        rows.into_iter().for_each(|row| writeln!(file, "{row}").unwrap());
        String::from_utf8(self.command(&["submit", file.path().to_str().unwrap()]).output().unwrap().stderr)
            .unwrap()
    }

    fn worker(&self) -> Process {
        Process(
            self.command(&["work", "--model", "compatible:any", "--concurrency", "32", "--heartbeat", "2"])
                .spawn()
                .unwrap(),
        )
    }

    fn wait_for(&self, status: &str) {
        wait_until(status, || {
            std::thread::sleep(Duration::from_millis(200));
            self.print("status").trim() == status
        });
    }
}

#[test]
#[ignore = "needs Redis"]
fn ten_thousand_jobs_give_one_result_each_though_a_worker_is_killed() {
    let queue = Queue::new();
    assert_eq!(
        queue.submit((0..10_000).map(|id| json!({"id": id, "text": format!("job {id}")}))),
        "10000 queued, 0 refused\n"
    );
    let [killed, _second, _third] = [(); 3].map(|()| queue.worker());
    wait_until("half are done", || queue.server.requests() >= 5_000);
    drop(killed);
    queue.wait_for("10000 submitted, 10000 done, 0 failed");

    let mut ids = Vec::new();
    for record in queue.print("results").lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let id: u32 = record["id"].as_str().unwrap().parse().unwrap();
        assert_eq!(record["value"]["summary"], format!("job {id}"));
        ids.push(id);
    }
    ids.sort_unstable();
    assert!(ids.into_iter().eq(0..10_000));
    println!("{} requests", queue.server.requests());
}

#[test]
#[ignore = "needs Redis"]
fn failed_jobs_are_kept_and_bad_rows_refused() {
    let queue = Queue::new();
    let errors = queue.submit([
        json!({"id": "a", "text": "hopeless"}),
        json!({"id": "a", "text": "other"}),
        json!({"text": "no id"}),
    ]);
    assert!(
        errors.contains("line 2: the id \"a\" was already")
            && errors.contains("line 3: the row needs an `id`"),
        "{errors}"
    );
    let _worker = queue.worker();
    queue.wait_for("1 submitted, 0 done, 1 failed");
    assert!(queue.print("failures").contains(r#""replies":["No idea.","No idea.","No idea."]"#));
}

#[test]
#[ignore = "needs Redis"]
fn jobs_and_results_of_format_1_open() {
    let (queue, id) = (Queue::new(), "01JZ0000000000000000000000");
    let (key, result) =
        (|suffix: &str| format!("{}:{suffix}", queue.name), include_str!("../fixtures/result-1.json").trim());
    redis::pipe()
        .hset(key("data"), id, include_str!("../fixtures/job-1.json"))
        .hset_multiple(
            key(&format!("meta:{id}")),
            &[("attempts", "0"), ("max_attempts", "25"), ("status", "Pending"), ("idempotency_key", "")],
        )
        .rpush(key("active"), id)
        .hset_multiple(key("inputs"), &[("queued", "from an earlier release"), ("done", "one")])
        .hset(key("results"), "done", result)
        .exec(&mut redis::Client::open(test_support::server("TEST_REDIS_URL")).unwrap())
        .unwrap();
    assert_eq!(queue.submit([json!({"id": "done", "text": "one"})]), "0 queued, 0 refused\n");
    let _worker = queue.worker();
    queue.wait_for("2 submitted, 2 done, 0 failed");
    assert!(
        queue.print("results").contains(result) && queue.print("results").contains("from an earlier release")
    );
}
