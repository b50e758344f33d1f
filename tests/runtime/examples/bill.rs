//! What up to 1,000 records with a lesson cost, on a mock that bills as the providers' guides say.
//!
//! `bill COMMAND RELEASED_COMMAND SET...`, where a set is a folder with `schema.json` and lines of `{"text", "value"}`
//! in `learn.jsonl`, `tune.jsonl` and `test.jsonl`, or the folder of the SNIPS benchmark (Coucke et al., 2018).
//! The mock answers with each text's label.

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

/// A set's schema and its labelled texts, the samples first.
fn read_set(set: &Path) -> (Value, Vec<Value>) {
    let Ok(schema) = fs::read_to_string(set.join("schema.json")) else { return read_snips(set) };
    let splits = ["learn", "tune", "test"].map(|split| lines(&set.join(format!("{split}.jsonl"))));
    (schema.parse().unwrap(), splits.concat())
}

/// Three intents in turn, under one schema with the slots of all.
fn read_snips(set: &Path) -> (Value, Vec<Value>) {
    let intents = ["BookRestaurant", "GetWeather", "RateBook"].map(|intent| {
        let read = |split| {
            let file: Value =
                fs::read_to_string(set.join(format!("{split}_{intent}.json"))).unwrap().parse().unwrap();
            file[intent].as_array().unwrap().clone()
        };
        ["validate", "train"].map(read).concat()
    });
    let mut properties = json!({});
    let mut labelled = Vec::new();
    for utterance in (0..intents[0].len()).flat_map(|at| intents.iter().map(move |intent| &intent[at])) {
        let parts = utterance["data"].as_array().unwrap();
        let mut value = json!({});
        for (slot, text) in parts.iter().filter_map(|part| Some((part["entity"].as_str()?, &part["text"]))) {
            properties[slot] = json!({"type": "string"});
            value[slot] = text.clone();
        }
        let text: String = parts.iter().filter_map(|part| part["text"].as_str()).collect();
        labelled.push(json!({"text": text.trim(), "value": value}));
    }
    (json!({"type": "object", "properties": properties}), labelled)
}

fn measure(command: &str, released: &str, set: &Path) {
    let folder = tempfile::tempdir().unwrap();
    let (schema, labelled) = read_set(set);
    // No text is used twice, since it would then find its own examples in the cache.
    let (samples, records) = labelled.split_at(SAMPLES);
    let records = &records[..records.len().min(RECORDS)];
    write(&folder.path().join("schema.json"), &[schema]);
    write(&folder.path().join("samples.jsonl"), samples);
    write(&folder.path().join("in.jsonl"), records);
    let label = |line: &Value| (line["text"].as_str().unwrap().to_owned(), line["value"].to_string());
    let labels: HashMap<String, String> = samples.iter().chain(records).map(label).collect();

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
            let output = command.arg("schema.json").output().unwrap();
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
            assert_eq!(lines(&folder.path().join("out.jsonl")).len(), records.len());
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
