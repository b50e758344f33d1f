//! The command's peak memory at two sizes of input. It reads `/proc`, so it needs Linux.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use test_support::{ChatServer, Process};

fn main() {
    let server = ChatServer::tickets(Duration::ZERO);
    println!(
        "| Input | Rows | Run | Resume | Export to CSV | Export to a workbook |\n|---|---|---|---|---|---|"
    );
    for input in ["in.jsonl", "in.csv"] {
        for rows in [10_000, 100_000] {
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
            let export = |out| vec!["export", "out.jsonl", "--out", out];
            print!("| {input} | {rows} |");
            for arguments in [&run, &run, &export("out.csv"), &export("out.xlsx")] {
                print!(" {:.1} MB |", peak_megabytes(folder.path(), arguments, &server));
            }
            println!();
        }
    }
}

fn peak_megabytes(folder: &Path, arguments: &[&str], server: &ChatServer) -> f64 {
    let mut command = Command::new(env!("CARGO_BIN_EXE_llm-extract"));
    command.current_dir(folder).args(arguments).env("LLM_BASE_URL", &server.url).stderr(Stdio::null());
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
