//! Time and memory of an extraction in pieces, at one size and at ten times that. The model is scripted. Linux only.

use llm_runtime::Client;
use runtime_tests::ledger::{Ledger, Planted, reader};

fn kilobytes(field: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

fn measure(pages: usize) {
    let planted = Planted::new(pages, pages * 10 / 3, 1);
    let client = Client::new(reader());
    let before = kilobytes("VmRSS:");
    let started = cpu_time::ProcessTime::now();
    let done = client.extract::<Ledger>(&planted.text).in_pieces().blocking().unwrap();
    let took = started.elapsed();
    let grown = kilobytes("VmHWM:") - before;
    planted.check(&done);
    let rows = planted.rows.len();
    let megabytes = planted.text.len() as f64 / 1e6;
    let pieces = done.attempts.len();
    println!(
        "| {pages} | {rows} | {megabytes:.1} | {pieces} | {} | {:.1} |",
        took.as_millis(),
        grown * 1024.0 / 1e6
    );
}

fn main() {
    if let Some(pages) = std::env::args().nth(1).and_then(|pages| pages.parse().ok()) {
        return measure(pages);
    }
    println!("| Pages | Rows | Text, MB | Pieces | CPU, ms | Memory added, MB |\n|---|---|---|---|---|---|");
    // A process has one peak of memory.
    for pages in ["300", "3000"] {
        assert!(
            std::process::Command::new(std::env::current_exe().unwrap())
                .arg(pages)
                .status()
                .unwrap()
                .success()
        );
    }
}
