//! Prices, the budget and batches, against a hosted mock that keeps its own bill.

use crate::desk::{Desk, Ended, records};
use llm_runtime::LlmOutput;
use runtime_tests::KEY;
use runtime_tests::hosted::orders::{self, Order, order};
use runtime_tests::hosted::{Fault, Hosted, SERVICES};
use serde_json::json;
use std::process::{Command, Stdio};
use test_support::{Process, wait_until};

/// The mock's own.
const PRICES: &[&str] = &["--prices", "input=3,output=15,cached=0.3"];
const BATCH: &[&str] = &["--batch"];

struct Job {
    desk: Desk,
    hosted: Hosted,
    /// The orders are numbered from 1. Order 13 needs a re-ask.
    count: u32,
}

impl Job {
    fn new(service: usize, count: u32) -> Self {
        Self::answered_by(service, count, orders::answer)
    }

    fn answered_by(service: usize, count: u32, answer: fn(&str) -> String) -> Self {
        let desk = Desk::new();
        let row = |number| json!({"id": number, "text": order(number)}).to_string() + "\n";
        desk.write("in.jsonl", String::from_iter((1..=count).map(row)));
        desk.write("schema.json", Order::json_schema().to_string());
        desk.write("lesson.json", json!(orders::lesson()).to_string());
        Self { desk, hosted: Hosted::start(SERVICES[service], answer), count }
    }

    fn command(&self, more: &[&[&str]]) -> Command {
        let run =
            ["run", "in.jsonl", "--schema", "schema.json", "--lesson", "lesson.json", "--out", "out.jsonl"];
        let mut command = self.desk.command(&[&run, &["--model", self.hosted.model], &more.concat()]);
        for provider in ["OPENAI", "ANTHROPIC"] {
            command
                .env(format!("{provider}_BASE_URL"), &self.hosted.url)
                .env(format!("{provider}_API_KEY"), KEY);
        }
        command
    }

    fn run(&self, more: &[&[&str]]) -> Ended {
        let output = self.command(more).output().unwrap();
        Ended {
            code: output.status.code().unwrap(),
            out: String::new(),
            errors: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts that what it says that it spent is what the mock has billed meanwhile, and gives that.
    #[track_caller]
    fn spends(&self, more: &[&[&str]], code: i32) -> f64 {
        let before = self.hosted.bill();
        let ended = self.run(&[PRICES, &more.concat()]).says(code, "Spent: ");
        let said: f64 =
            ended.errors.split("Spent: ").nth(1).unwrap().split([',', '\n']).next().unwrap().parse().unwrap();
        let billed = self.hosted.bill() - before;
        assert!((said - billed).abs() < 0.000_1, "the bill is {billed}: {ended:#?}");
        billed
    }

    #[track_caller]
    fn assert_whole(&self) {
        let numbers =
            records(&self.desk.read("out.jsonl")).into_iter().map(|record| record["value"]["number"].clone());
        assert_eq!(json!(Vec::from_iter(numbers)), json!(Vec::from_iter(1..=self.count)));
        assert!(!self.desk.path("out.jsonl.batches").exists());
    }

    /// How often the first request of the order with most of them was paid for.
    fn most_payments(&self) -> usize {
        let state = self.hosted.state();
        let payments = |number| state.charges.iter().filter(|charge| charge.text == order(number)).count();
        (1..=self.count).map(payments).max().unwrap()
    }
}

/// They spend their time waiting.
fn side_by_side<T: Send>(cases: impl IntoIterator<Item = T>, check: impl Fn(T) + Sync) {
    std::thread::scope(|scope| cases.into_iter().for_each(|case| drop(scope.spawn(|| check(case)))));
}

#[test]
fn the_money_shown_is_the_bill_and_batches_halve_it() {
    side_by_side(0..SERVICES.len(), |service| {
        let [direct, batched] = [&[], BATCH].map(|more| {
            let job = Job::new(service, 20);
            job.spends(&[more], 0);
            job.assert_whole();
            let charges = job.hosted.state().charges.clone();
            assert!(charges[1..].iter().all(|charge| charge.is_batched == (more == BATCH)));
            job.hosted.bill() - charges[0].tokens.cost()
        });
        assert!((0.45..0.55).contains(&(batched / direct)), "{batched} against {direct}");
    });
}

#[test]
fn a_budget_is_never_passed_and_the_run_resumes() {
    side_by_side(
        [(0, &[][..], "0.08"), (2, &[], "0.08"), (0, BATCH, "0.12"), (2, BATCH, "0.12")],
        |(service, more, budget)| {
            let job = Job::new(service, if more == BATCH { 12 } else { 60 });
            job.run(&[PRICES, more, &["--budget", "0"]]).says(3, "is left of --budget");
            assert_eq!(job.hosted.bill(), 0.0);
            if more == BATCH {
                job.spends(&[more, &["--budget", budget]], 0);
            } else {
                let spent = job.spends(&[&["--budget", budget]], 3);
                assert!((0.04..=0.08).contains(&spent), "{spent}");
                assert!(records(&job.desk.read("out.jsonl")).iter().all(|record| record["error"].is_null()));
                job.spends(&[], 0);
            }
            job.assert_whole();
            assert_eq!(job.most_payments(), 1);
        },
    );
}

#[test]
fn a_budget_holds_against_replies_that_run_to_their_limit() {
    side_by_side([&[], BATCH], |more| {
        let endless = |_: &str| String::from_iter((0..50_000).map(|number| format!("{number} ")));
        let job = Job::answered_by(2, 20, endless);
        let spent = job.spends(&[more, &["--budget", "1"]], 3);
        assert!((0.5..=1.0).contains(&spent), "{spent}");
    });
}

#[test]
fn killed_at_any_step_of_a_batch_it_pays_for_no_record_twice() {
    for service in [0, 2] {
        let whole = Job::new(service, 13);
        whole.run(&[BATCH]).says(0, "13 done now");
        let steps = whole.hosted.state().steps;
        side_by_side(1..=steps, |step| {
            let job = Job::new(service, 13);
            job.hosted.state().hangs_at = Some(step);
            let process = Process(job.command(&[BATCH]).stderr(Stdio::null()).spawn().unwrap());
            wait_until("the step is reached", || job.hosted.state().steps >= step);
            drop(process);
            job.run(&[BATCH]).says(0, "0 failed");
            job.assert_whole();
            assert_eq!((job.most_payments(), job.hosted.batched_requests()), (1, 14), "step {step}");
        });
    }
}

#[test]
fn what_is_paid_for_is_not_left_behind_by_a_run_without_batch() {
    let job = Job::new(2, 13);
    job.hosted.state().batches.faults.push_back(Fault::IsCancelled);
    job.run(&[BATCH]).says(3, "the batch was cancelled");
    job.run(&[]).says(1, "give --batch");
    job.spends(&[BATCH], 0);
    job.assert_whole();
    assert_eq!(job.most_payments(), 1);
}

#[test]
fn options_that_cannot_work_are_refused() {
    let desk = Desk::new();
    desk.write("in.txt", "text");
    let run = |more: &[&str]| desk.call(&[&["run", "in.txt", "--fields", "name"], more]);
    run(&["--budget", "5"]).says(1, "--prices");
    run(&["--batch"]).says(1, "--out");
    run(&["--batch", "--out", "out.jsonl"]).says(1, "has no batches");
    run(&["--batch", "--out", "out.jsonl", "--model", "compatible:m"]).says(1, "not compatible");
    run(&[PRICES, &["--model", "compatible:m", "--escalate", "compatible:n"]].concat())
        .says(1, "once for each");
    assert_eq!(desk.model.requests(), 0);
}
