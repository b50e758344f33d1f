//! The command's peak memory at two sizes of input. It reads `/proc`, so it needs Linux.

use std::process::Command;
use std::time::Duration;
use test_support::{ChatServer, Process};

fn main() {
    let server = ChatServer::tickets(Duration::ZERO);
    for rows in [10_000, 100_000] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(
            folder.path().join("in"),
            (0..rows).map(|row| format!("{{\"text\": \"row {row}\"}}\n")).collect::<String>(),
        )
        .unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_batch"));
        command
            .current_dir(&folder)
            .args(["in", "out", "--model", "compatible:any", "--concurrency", "64"])
            .env("LLM_BASE_URL", &server.url);
        let (mut batch, mut peak) = (Process(command.spawn().unwrap()), None);
        while batch.0.try_wait().unwrap().is_none() {
            let status =
                std::fs::read_to_string(format!("/proc/{}/status", batch.0.id())).unwrap_or_default();
            peak = status.lines().find(|line| line.starts_with("VmHWM")).map(String::from).or(peak);
            std::thread::sleep(Duration::from_millis(5));
        }
        println!("{rows} rows: {}", peak.unwrap());
    }
}
