//! What 1,000 records with a lesson cost, on a mock that bills as the providers' guides say.
//!
//! `bill COMMAND RELEASED_COMMAND SET...`, where a set is a folder with `schema.json` and lines of `{"text", "value"}`
//! in `learn.jsonl`, `tune.jsonl` and `test.jsonl`. The mock answers with each text's label.

use runtime_tests::KEY;
use runtime_tests::hosted::{Hosted, SERVICES};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

const RECORDS: usize = 1_000;
const SAMPLES: usize = 50;

fn lines(path: &Path) -> Vec<Value> {
    fs::read_to_string(path).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

fn write(path: &Path, lines: &[Value]) {
    fs::write(path, String::from_iter(lines.iter().map(|line| format!("{line}\n")))).unwrap();
}

fn measure(command: &str, released: &str, set: &Path) {
    let folder = tempfile::tempdir().unwrap();
    let samples = &lines(&set.join("learn.jsonl"))[..SAMPLES];
    let labelled = [lines(&set.join("tune.jsonl")), lines(&set.join("test.jsonl"))].concat();
    // The sets are smaller than that, so texts come again, each with a number that keeps it from the cache.
    let numbered = |(id, line): (usize, &Value)| json!({"id": id, "text": format!("{}\n#{id}", line["text"].as_str().unwrap()), "value": line["value"]});
    let records: Vec<Value> = labelled.iter().cycle().take(RECORDS).enumerate().map(numbered).collect();
    write(&folder.path().join("samples.jsonl"), samples);
    write(&folder.path().join("in.jsonl"), &records);
    let label = |line: &Value| (line["text"].as_str().unwrap().to_owned(), line["value"].to_string());
    let labels: HashMap<String, String> = samples.iter().chain(&records).map(label).collect();

    for service in [SERVICES[0], SERVICES[2]] {
        let bill = |program: &str, arguments: &[&str]| {
            let labels = labels.clone();
            let hosted =
                Hosted::start(service, move |text| labels.get(text).map_or("{}", String::as_str).into());
            let mut command = Command::new(program);
            command.current_dir(&folder).args(arguments).args(["--model", hosted.model, "--schema"]);
            for provider in ["OPENAI", "ANTHROPIC"] {
                command
                    .env(format!("{provider}_BASE_URL"), &hosted.url)
                    .env(format!("{provider}_API_KEY"), KEY);
            }
            let output = command.arg(set.join("schema.json")).output().unwrap();
            assert!(
                matches!(output.status.code(), Some(0 | 2)),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            let requests = hosted.state().charges.len();
            (hosted.bill(), requests)
        };
        bill(released, &["learn", "samples.jsonl", "--out", "lesson.json"]);
        let run = |program, more: &[&str]| {
            let run = ["run", "in.jsonl", "--lesson", "lesson.json", "--out", "out.jsonl"];
            let (cost, requests) = bill(program, &[&run, more].concat());
            assert_eq!(lines(&folder.path().join("out.jsonl")).len(), RECORDS);
            fs::remove_file(folder.path().join("out.jsonl")).unwrap();
            format!("${cost:.2} ({requests})")
        };
        let bills = [run(released, &[]), run(command, &[]), run(command, &["--batch"])];
        println!("| {} | {} | {} |", set.file_name().unwrap().display(), service.1, bills.join(" | "));
        fs::remove_file(folder.path().join("lesson.json")).unwrap();
    }
}

fn main() {
    let absolute = |path| fs::canonicalize(path).unwrap().display().to_string();
    let arguments: Vec<String> = std::env::args().skip(1).map(absolute).collect();
    let [command, released, sets @ ..] = &arguments[..] else {
        panic!("usage: bill COMMAND RELEASED_COMMAND SET...")
    };
    println!("| Set | Model | Released (requests) | Now | With `--batch` |\n|---|---|---|---|---|");
    sets.iter().for_each(|set| measure(command, released, set.as_ref()));
}
