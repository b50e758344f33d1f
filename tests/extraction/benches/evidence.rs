//! The time that evidence takes, for 1 MB with 1,000 values and for ten times both.

use llm_runtime::evidence;
use serde_json::{Value, json};
use std::time::{Duration, Instant};

type Line = fn(usize) -> (String, Value);

const KINDS: [(&str, Line); 5] = [
    ("English texts", |at| {
        (format!("The parcel for Müller {at} GmbH left the depot late. "), json!(format!("MÜLLER {at} GmbH")))
    }),
    ("Chinese texts", |at| {
        (format!("第{at}号包裹已经从杭州的仓库发出，请注意查收。\n"), json!(format!("第{at}号包裹")))
    }),
    ("Amounts and dates", |at| {
        (
            format!("03/14/2025 {at},368.82 EUR twenty-three\n"),
            json!(if at % 2 == 0 { "2025-03-14" } else { "23" }),
        )
    }),
    ("One value, repeated", |_| ("a a a a a a a a ".into(), json!("a a"))),
    ("Texts that are not there", |at| {
        (
            format!("The parcel {at} left the depot late. "),
            json!(format!("The depot never saw the parcel of shop {at}")),
        )
    }),
];

fn time(line: Line, bytes: usize, values: usize) -> Duration {
    let mut input = String::new();
    let mut all = Vec::new();
    while input.len() < bytes {
        let (text, value) = line(all.len());
        input += &text;
        all.push(value);
    }
    let reply = Value::from_iter(all.iter().step_by(all.len() / values).take(values).cloned()).to_string();
    let once = || {
        let started = Instant::now();
        let done = evidence::read::<Vec<String>>(&reply, &input).unwrap();
        assert_eq!(done.evidence.len() + done.withheld.len(), values);
        started.elapsed()
    };
    (0..5).map(|_| once()).min().unwrap()
}

fn main() {
    println!("| Input | 1 MB, 1,000 values | 10 MB, 10,000 values |\n|---|---|---|");
    for (name, line) in KINDS {
        println!("| {name} | {:.0?} | {:.0?} |", time(line, 1 << 20, 1_000), time(line, 10 << 20, 10_000));
    }
}
