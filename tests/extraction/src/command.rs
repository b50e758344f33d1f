//! Runs `llm-extract`, of this version or another, on a set.

use crate::{Outcome, Record, Set, lines, process};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The exit code of a command that went through, but not with all its inputs.
const SOME_FAILED: i32 = 2;

/// What a command took, from its start to its end.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
}

/// Gives `command`, which is `llm-extract run` with any options, the set's schema and these records.
pub fn run(command: &mut Command, set: &Set, records: &[Record]) -> Result<(Vec<Outcome>, Cost)> {
    let folder = tempfile::tempdir()?;
    let input = folder.path().join("input.jsonl");
    let output = folder.path().join("results.jsonl");
    let rows = records.iter().map(|record| format!("{}\n", json!({"id": record.id, "text": record.text})));
    std::fs::write(&input, rows.collect::<String>())?;
    command.arg("--schema").arg(set.folder.join("schema.json")).arg(input).arg("--out").arg(&output);
    let cost = measure(command)?;
    let outcome = |line: Value| {
        Ok(Outcome {
            id: line["id"].as_str().context("a result has no id")?.into(),
            input_tokens: line["tokens"]["input"].as_u64().unwrap_or(0),
            output_tokens: line["tokens"]["output"].as_u64().unwrap_or(0),
            value: line["value"].clone(),
            seconds: Some(cost.cpu_seconds / records.len() as f64),
            ..Outcome::default()
        })
    };
    Ok((lines(&output)?.into_iter().map(outcome).collect::<Result<_>>()?, cost))
}

/// Runs any command of `llm-extract` to its end. One that stops early would look fast, so that is an error.
pub fn measure(command: &mut Command) -> Result<Cost> {
    let cpu_start = process::cpu_seconds(std::process::id())?;
    let start = Instant::now();
    let mut child =
        command.stdin(Stdio::null()).spawn().with_context(|| format!("cannot run {command:?}"))?;
    let mut peak_megabytes = 0.0;
    let status = loop {
        peak_megabytes = process::peak_megabytes(child.id()).unwrap_or(peak_megabytes);
        match child.try_wait()? {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    };
    ensure!(status.success() || status.code() == Some(SOME_FAILED), "{command:?} ended with {status}");
    Ok(Cost {
        seconds: start.elapsed().as_secs_f64(),
        cpu_seconds: process::cpu_seconds(std::process::id())? - cpu_start,
        peak_megabytes,
    })
}
