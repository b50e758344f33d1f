//! Builds a crate that uses only the derive from nothing, with its dependencies, against two checkouts.

use crate::project::Project;
use std::fs;
use std::path::Path;

const ROUNDS: usize = 3;
const SOURCE: &str = "
/// A person.
#[derive(serde::Deserialize, llm_runtime::LlmOutput)]
pub struct Profile {
    #[llm(length(min = 1))]
    pub name: String,
    pub age: Option<u8>,
}

pub fn read(reply: &str) -> Option<Profile> {
    <Profile as llm_runtime::LlmOutput>::parse_repair(reply).ok().map(|parsed| parsed.value)
}
";

pub fn compare(this: &Path, other: &Path) {
    let projects = [Project::new("this", this, ""), Project::new("other", other, "")];
    let mut best = [f64::INFINITY; 2];
    println!("| CPU seconds | this checkout | {} | change |\n|---|---|---|---|", other.display());
    for round in 1..=ROUNDS {
        let seconds = projects.each_ref().map(cold_build);
        best = [0, 1].map(|at| best[at].min(seconds[at]));
        print_row(&format!("round {round}"), seconds);
    }
    print_row("best", best);
}

fn cold_build(project: &Project) -> f64 {
    project.write(SOURCE);
    project.cargo("fetch");
    project.cargo("clean");
    let before = children_cpu_seconds();
    project.cargo("build");
    children_cpu_seconds() - before
}

/// The user and system time of every process that this one has waited for. Only Linux has the file.
fn children_cpu_seconds() -> f64 {
    const TICKS_A_SECOND: f64 = 100.0;
    let stat = fs::read_to_string("/proc/self/stat").expect("CPU time is read from /proc");
    let (_, after_name) = stat.rsplit_once(')').unwrap();
    // `cutime` and `cstime`, in proc_pid_stat(5).
    let ticks = after_name.split_whitespace().skip(13).take(2);
    ticks.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / TICKS_A_SECOND
}

fn print_row(name: &str, [this, other]: [f64; 2]) {
    println!("| {name} | {this:.1} | {other:.1} | {:+.0}% |", 100.0 * (this / other - 1.0));
}
