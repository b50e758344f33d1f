//! Against a real Redis, with real worker processes.

use crate::desk::{Desk, Ended, Model, TICKET, all_rows, outcomes, rows};
use crate::learn::{LEARN, samples};
use serde_json::json;
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;
use test_support::{Process, wait_until};

const WORK: &[&str] = &["work", "--model", "compatible:any", "--heartbeat", "1"];

struct Queue {
    desk: Desk,
    url: String,
    name: String,
}

impl Queue {
    fn new() -> Self {
        Self::at(test_support::server("TEST_REDIS_URL"))
    }

    fn at(url: String) -> Self {
        Self { desk: Desk::new(), url, name: test_support::unique("queue") }
    }

    fn address(&self) -> [&str; 4] {
        ["--redis", &self.url, "--queue", &self.name]
    }

    fn print(&self, what: &str) -> String {
        self.desk.call(&[&[what], &self.address()]).out
    }

    fn submit(&self, lines: &str) -> Ended {
        self.desk.write("in.jsonl", lines);
        self.desk.call(&[&["submit", "in.jsonl", "--schema", TICKET], &self.address()])
    }

    fn worker(&self, more: &[&str]) -> Process {
        self.desk.start(&[WORK, &self.address(), more])
    }

    fn wait_for(&self, status: &str) {
        wait_until(status, || {
            std::thread::sleep(Duration::from_millis(200));
            self.print("status").trim() == status
        });
    }

    fn key(&self, name: &str) -> String {
        format!("{}:{name}", self.name)
    }

    fn redis<T: redis::FromRedisValue>(&self, command: &[&str]) -> T {
        let mut redis = redis::Client::open(&*self.url).unwrap();
        redis::cmd(command[0]).arg(self.key(command[1])).arg(&command[2..]).query(&mut redis).unwrap()
    }

    /// As apalis stores a job.
    fn push(&self, job_id: &str, job: &str) {
        let meta = format!("meta:{job_id}");
        let () = self.redis(&["HSET", "data", job_id, job]);
        let () = self.redis(&["HSET", &meta, "attempts", "0", "max_attempts", "25", "status", "Pending"]);
        let () = self.redis(&["RPUSH", "active", job_id]);
    }
}

fn terminate(process: &Process) {
    assert!(Command::new("kill").arg(process.0.id().to_string()).status().unwrap().success());
}

fn exit_code(process: &mut Process) -> Option<i32> {
    wait_until("the process exits", || process.0.try_wait().unwrap().is_some());
    process.0.wait().unwrap().code()
}

#[test]
#[ignore = "needs Redis"]
fn ten_thousand_jobs_give_one_result_each_though_a_worker_is_killed() {
    let queue = Queue::new();
    queue.submit(&rows(10_000)).says(0, "10000 queued, 0 submitted before, 0 refused");
    let [killed, _second, _third] = [(); 3].map(|()| queue.worker(&["--concurrency", "32"]));
    queue.desk.model.wait_for_requests(5_000);
    drop(killed);
    queue.wait_for("10000 submitted, 10000 done, 0 failed");
    assert_eq!(outcomes(&queue.print("results")), all_rows(10_000));
    println!("{} requests", queue.desk.model.requests());
}

#[test]
#[ignore = "needs Redis"]
fn a_file_that_is_submitted_twice_is_paid_for_once() {
    let queue = Queue::new();
    let _early = queue.worker(&[]);
    let lines = rows(20).replace("row", "slow");
    queue.submit(&lines).says(0, "20 queued");
    queue.submit(&lines).says(0, "0 queued, 20 submitted before");
    // For longer than other workers wait for a sign of life.
    queue.desk.model.wait_for_requests(8);
    let _second = queue.worker(&["--concurrency", "32"]);
    std::thread::sleep(Duration::from_secs(7));
    queue.desk.model.lets_slow_through.store(true, SeqCst);
    queue.wait_for("20 submitted, 20 done, 0 failed");
    queue.submit(&lines).says(0, "0 queued, 20 submitted before");
    assert_eq!(queue.desk.model.requests(), 20);
    queue.desk.call(&[&["submit", "in.jsonl", "--fields", "a"], &queue.address()]).says(1, "another schema");
}

#[test]
#[ignore = "needs Redis"]
fn a_worker_takes_the_queues_lesson_unless_it_has_another_model() {
    let queue = Queue::new();
    queue.desk.write("samples.jsonl", samples(3));
    queue.desk.write("in.jsonl", rows(1));
    queue.desk.call(&[LEARN, &["--out", "lesson.json"]]).says(0, "3 examples");
    let submit = ["submit", "in.jsonl", "--schema", TICKET, "--lesson", "lesson.json"];
    queue.desk.call(&[&submit, &queue.address()]).says(0, "1 queued");
    queue.desk.call(&[&["work", "--model", "compatible:other"], &queue.address()]).says(1, "says nothing of");
    let _worker = queue.worker(&[]);
    queue.wait_for("1 submitted, 1 done, 0 failed");
    let request = queue.desk.model.last_request.lock().unwrap().to_string();
    assert!(request.contains("sample 2") && request.contains("row 1"), "{request}");
}

#[test]
#[ignore = "needs Redis"]
fn failures_are_kept_until_their_text_is_mended_and_bad_rows_are_refused() {
    let queue = Queue::new();
    let lines = [
        r#"{"id": "a", "text": "hopeless"}"#,
        r#"{"id": "a", "text": "other"}"#,
        r#"{"text": "no id"}"#,
        r#"{"id": 2, "text": "poison"}"#,
    ];
    queue
        .submit(&lines.join("\n"))
        .says(2, "line 2: the id \"a\" was already")
        .says(2, "line 3: the row needs an `id`");
    let _worker = queue.worker(&[]);
    queue.wait_for("2 submitted, 0 done, 2 failed");
    assert!(queue.print("results").contains(r#""replies":["No idea.","No idea.","No idea."]"#));
    queue.submit(r#"{"id": "a", "text": "mended"}"#).says(0, "1 queued");
    queue.wait_for("2 submitted, 1 done, 1 failed");
    assert_eq!(outcomes(&queue.print("results")), json!([["a", "mended"], [2, "unavailable"]]));
    queue.submit(r#"{"id": "a", "text": "changed again"}"#).says(2, "already submitted with another text");
}

#[test]
#[ignore = "needs Redis"]
fn a_worker_with_a_wrong_key_hands_its_jobs_back_and_exits() {
    let queue = Queue::new();
    let (refuser, url) = Model::start();
    queue.submit(&rows(200)).says(0, "200 queued");
    refuser.status.store(401, SeqCst);
    let ended = queue.desk.command(&[WORK, &queue.address()]).env("LLM_BASE_URL", url).output().unwrap();
    assert!(ended.status.code() == Some(3) && String::from_utf8_lossy(&ended.stderr).contains("HTTP 401"));
    assert!(refuser.requests() <= 16 && queue.redis::<usize>(&["LLEN", "active"]) == 200);
    let _worker = queue.worker(&[]);
    queue.wait_for("200 submitted, 200 done, 0 failed");
}

#[test]
#[ignore = "needs Redis"]
fn an_outage_costs_no_job_a_run() {
    let queue = Queue::new();
    queue.submit(&rows(50)).says(0, "50 queued");
    queue.desk.model.status.store(503, SeqCst);
    let _worker = queue.worker(&["--concurrency", "1"]);
    // More than five runs of a job would take, at four requests each.
    queue.desk.model.wait_for_requests(21);
    assert_eq!(queue.redis::<usize>(&["LLEN", "active"]), 50, "other workers can have every job meanwhile");
    queue.desk.model.status.store(0, SeqCst);
    queue.wait_for("50 submitted, 50 done, 0 failed");
}

#[test]
#[ignore = "needs Redis"]
fn a_damaged_job_fails_alone_and_can_be_submitted_again() {
    let queue = Queue::new();
    queue.submit(&rows(30)).says(0, "30 queued");
    let job_id = |id| queue.redis::<String>(&["HGET", "pending", id]);
    let () = queue.redis(&["HSET", "data", &job_id("2"), "{torn"]);
    let () = queue.redis(&["HDEL", "data", &job_id("3")]);
    let () = queue.redis(&["HSET", "data", &job_id("4"), r#"{"format": 9, "id": 4}"#]);
    let () = queue.redis(&["DEL", &format!("meta:{}", job_id("5"))]);
    let _worker = queue.worker(&[]);
    queue.wait_for("30 submitted, 27 done, 3 failed");
    assert!(["malformed_job", "unknown_format"].iter().all(|kind| queue.print("results").contains(kind)));
    queue.submit(&rows(30)).says(0, "3 queued");
    queue.wait_for("30 submitted, 30 done, 0 failed");
}

#[test]
#[ignore = "needs Redis"]
fn sigterm_ends_the_jobs_under_way_and_hands_back_the_others() {
    let queue = Queue::new();
    queue.submit(&rows(30).replace("row", "slow")).says(0, "30 queued");
    let mut worker = queue.worker(&[]);
    queue.desk.model.wait_for_requests(8);
    terminate(&worker);
    std::thread::sleep(Duration::from_secs(1));
    queue.desk.model.lets_slow_through.store(true, SeqCst);
    assert_eq!(exit_code(&mut worker), Some(0));
    assert_eq!(queue.print("status"), "30 submitted, 8 done, 0 failed\n");
    let _next = queue.worker(&[]);
    queue.wait_for("30 submitted, 30 done, 0 failed");
    assert_eq!(queue.desk.model.requests(), 30);
}

#[test]
#[ignore = "needs redis-server"]
fn workers_outlast_a_restart_of_redis_and_lose_nothing() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let queue = Queue::at(format!("redis://127.0.0.1:{port}"));
    let start = || {
        let mut command = Command::new("redis-server");
        command
            .args(["--bind", "127.0.0.1", "--port", &port, "--appendonly", "yes", "--dir"])
            .arg(queue.desk.path(""));
        let server = Process(command.stdout(Stdio::null()).spawn().unwrap());
        wait_until("Redis answers", || !queue.print("status").is_empty());
        server
    };
    let server = start();
    queue.submit(&rows(2_000)).says(0, "2000 queued");
    let mut workers = [(); 2].map(|()| queue.worker(&[]));
    queue.desk.model.wait_for_requests(500);
    drop(server);
    // Longer than a connection tries again by itself.
    std::thread::sleep(Duration::from_secs(10));
    let _server = start();
    queue.wait_for("2000 submitted, 2000 done, 0 failed");
    assert_eq!(outcomes(&queue.print("results")), all_rows(2_000));
    assert!(workers.iter_mut().all(|worker| worker.0.try_wait().unwrap().is_none()));
    println!("{} requests", queue.desk.model.requests());
}

#[test]
#[ignore = "needs Redis"]
fn jobs_and_results_of_each_format_open() {
    let queue = Queue::new();
    let result = include_str!("../../fixtures/result-1.json").trim();
    queue.push("01JZ0000000000000000000000", include_str!("../../fixtures/job-1.json"));
    queue.push("01JZ0000000000000000000001", include_str!("../../fixtures/job-2.json"));
    let () =
        queue.redis(&["HSET", "inputs", "queued", "from an earlier release", "done", "one", "7", "a row"]);
    let () = queue.redis(&["HSET", "results", "done", result]);
    let _worker = queue.worker(&["--schema", TICKET]);
    queue.wait_for("3 submitted, 3 done, 0 failed");
    queue.submit(r#"{"id": "done", "text": "one"}"#).says(0, "0 queued, 1 submitted before");
    let results = queue.print("results");
    assert!(results.contains(result) && results.contains("from an earlier release"));
    assert_eq!(outcomes(&results)[2], json!([7, "a row"]));
    assert_eq!(queue.redis::<String>(&["GET", "task"]), include_str!("../../fixtures/task-1.json").trim());
}

#[test]
#[ignore = "needs Redis"]
fn a_worker_reads_the_settings_once_and_notices_a_new_queue() {
    let queue = Queue::new();
    queue.submit(&rows(1)).says(0, "1 queued");
    let _worker = queue.worker(&[]);
    queue.wait_for("1 submitted, 1 done, 0 failed");
    // A worker that fetched the settings for each job would now wait for them.
    let () = queue.redis(&["DEL", "task"]);
    queue.push("second", r#"{"format": 2, "id": "second", "text": "row 2"}"#);
    queue.wait_for("1 submitted, 2 done, 0 failed");

    for key in ["fingerprint", "inputs", "results"] {
        let () = queue.redis(&["DEL", key]);
    }
    queue.desk.call(&[&["submit", "in.jsonl", "--fields", "summary"], &queue.address()]).says(0, "1 queued");
    queue.wait_for("1 submitted, 1 done, 0 failed");
    assert!(!queue.print("results").contains("urgent"));
}
