//! The command's peak memory at two sizes of input. It reads `/proc`, so it needs Linux.
//!
//! With the argument `export`, it measures only that.

use serde_json::json;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use test_support::{ChatServer, Process};

const SIZES: [usize; 2] = [10_000, 100_000];

fn main() {
    if !std::env::args().any(|argument| argument == "export") {
        runs();
    }
    exports();
}

fn runs() {
    let server = ChatServer::tickets(Duration::ZERO);
    println!("| Input | Rows | Peak memory | When it resumes |\n|---|---|---|---|");
    for input in ["in.jsonl", "in.csv"] {
        for rows in SIZES {
            let folder = tempfile::tempdir().unwrap();
            let text: String = match input {
                "in.csv" => ["id,text\n".into()]
                    .into_iter()
                    .chain((0..rows).map(|id| format!("{id},row {id}\n")))
                    .collect(),
                _ => (0..rows).map(|id| format!("{{\"id\": {id}, \"text\": \"row {id}\"}}\n")).collect(),
            };
            std::fs::write(folder.path().join(input), text).unwrap();
            let schema = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/ticket.json");
            let model = ["--model", "compatible:any", "--concurrency", "64"];
            let run = [&["run", input, "--out", "out.jsonl", "--schema", schema][..], &model].concat();
            let [first, resumed] = [(); 2]
                .map(|()| peak_megabytes(command(folder.path(), &run).env("LLM_BASE_URL", &server.url)));
            println!("| {input} | {rows} | {first:.1} MB | {resumed:.1} MB |");
        }
    }
}

/// Invoices of three lines, each a file of its own, in another order than they are exported in.
fn exports() {
    println!("\n| Results | To CSV | To a workbook |\n|---|---|---|");
    for rows in SIZES {
        let folder = tempfile::tempdir().unwrap();
        let result = |at: usize| {
            let file = format!("scans/{}.pdf", rows - at);
            let lines =
                [1, 2, 3].map(|line| json!({"item": format!("part {at}-{line}"), "amount": at + line}));
            let value = json!({"vendor": format!("Vendor {at}"), "lines": lines, "total": 3 * at + 6});
            json!({"format": 2, "id": file, "file": file, "input": "", "value": value}).to_string() + "\n"
        };
        std::fs::write(folder.path().join("out.jsonl"), String::from_iter((0..rows).map(result))).unwrap();
        let [csv, workbook] = ["out.csv", "out.xlsx"]
            .map(|out| peak_megabytes(&mut command(folder.path(), &["export", "out.jsonl", "--out", out])));
        println!("| {rows} | {csv:.1} MB | {workbook:.1} MB |");
    }
}

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_llm-extract"));
    command.current_dir(folder).args(arguments).stderr(Stdio::null());
    command
}

fn peak_megabytes(command: &mut Command) -> f64 {
    let mut run = Process(command.spawn().unwrap());
    let mut peak = None;
    while run.0.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", run.0.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak = line.map(|line| line.trim_end_matches("kB").trim().parse::<f64>().unwrap()).or(peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(run.0.wait().unwrap().success());
    peak.unwrap() * 1024.0 / 1e6
}
