//! Pages a second and peak memory for each reader, beside pdftotext and anydoc, on a statement of 50 rows a page.
//! Each further argument is a file to measure too. It reads `/proc`, so it needs Linux.

#[allow(dead_code)]
#[path = "../tests/read/make.rs"]
mod make;

use make::{ROWS_A_PAGE, Statement};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

/// A reader is run until it has used this much processor time, in seconds.
const MIN_TIME: f64 = 1.0;
const TICKS_A_SECOND: f64 = 100.0;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let [flag, reader, path] = &arguments[..]
        && flag == "--read"
    {
        return read(reader, Path::new(path));
    }
    println!("| File | Pages | llm-document | anydoc | pdftotext |\n|---|---|---|---|---|");
    let folder = tempfile::tempdir().unwrap();
    for rows in [5_000, 50_000] {
        let statement = Statement::of(rows);
        for (extension, bytes) in
            [("html", statement.html()), ("docx", statement.docx()), ("pdf", statement.pdf())]
        {
            let path = folder.path().join(format!("{rows} rows.{extension}"));
            fs::write(&path, bytes).unwrap();
            let document = llm_document::open(&path).unwrap();
            let cells: Vec<_> = document.tables.iter().flat_map(|table| document.cells(table)).collect();
            assert!(cells == statement.0, "{path:?} is misread");
            measure(&path, rows / ROWS_A_PAGE);
        }
    }
    for path in arguments.iter().map(Path::new) {
        measure(path, llm_document::open(path).unwrap().page_starts.len().max(1));
    }
}

/// Runs in a process of its own, and prints its peak memory.
fn read(reader: &str, path: &Path) {
    match reader {
        "anydoc" => drop(anydoc::to_markdown(path).unwrap()),
        _ => drop(llm_document::open(path).unwrap()),
    }
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    print!(", {:.0} MB", peak.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1024.0 / 1e6);
}

fn measure(path: &Path, pages: usize) {
    let own = |reader: &str| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--read", reader]).arg(path);
        command
    };
    let mut pdftotext = Command::new("pdftotext");
    pdftotext.arg("-layout").arg(path).arg("/dev/null");
    let speeds = [own("llm-document"), own("anydoc"), pdftotext].map(|command| speed(command, pages));
    println!("| {} | {pages} | {} |", path.file_name().unwrap().display(), speeds.join(" | "));
}

/// It is empty if the reader cannot read the file.
fn speed(mut command: Command, pages: usize) -> String {
    let start = time_of_children();
    let mut runs = 0;
    loop {
        let output = command.stderr(Stdio::null()).output();
        let Some(output) = output.ok().filter(|output| output.status.success()) else { return String::new() };
        runs += 1;
        let time = time_of_children() - start;
        if time >= MIN_TIME {
            return format!("{:.1}{}", (pages * runs) as f64 / time, String::from_utf8_lossy(&output.stdout));
        }
    }
}

/// The processor time of the processes that this one has waited for, in seconds.
fn time_of_children() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let ticks = stat.rsplit_once(") ").unwrap().1.split(' ').skip(13).take(2);
    ticks.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / TICKS_A_SECOND
}
