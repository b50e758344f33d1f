//! Builds one crate of 200 types with serde alone, with our derive, and with schemars'.

use crate::project::Project;
use std::path::Path;
use std::time::{Duration, Instant};

/// A name, the derive, and its attribute.
const DERIVES: [(&str, &str, &str); 3] = [
    ("serde alone", "", ""),
    ("LlmOutput", "llm_runtime::LlmOutput", "llm"),
    ("schemars", "schemars::JsonSchema", "schemars"),
];

fn source(derive: &str, attribute: &str) -> String {
    let constraint = |rule| if derive.is_empty() { String::new() } else { format!("#[{attribute}({rule})]") };
    let range = constraint("range(min = 1, max = 99)");
    let length = constraint("length(min = 1, max = 50)");
    let head = format!("/// A type.\n#[derive(serde::Deserialize, {derive})]");
    let group = |at| {
        format!(
            "{head} pub enum Kind{at} {{ /** One. */ One, /** Two. */ Two, Three }}
            {head} #[serde(tag = \"type\")] pub enum Event{at} {{ Start {{ at: u64 }}, Stop {{ why: String }} }}
            {head} pub struct Line{at} {{ /** A name. */ {length} pub name: String, /** A count. */ {range} pub count: u32, pub kind: Kind{at} }}
            {head} pub struct Order{at} {{ /** Lines. */ pub lines: Vec<Line{at}>, pub note: Option<String>, #[serde(default)] pub paid: bool, pub price: f64, pub last: Event{at} }}\n"
        )
    };
    // Each schema is used, so that no code is left ungenerated.
    let used = |at| match attribute {
        "llm" => format!("<Order{at} as {derive}>::json_schema().to_string(),"),
        "schemars" => format!("schemars::schema_for!(Order{at}).as_value().to_string(),"),
        _ => String::new(),
    };
    format!(
        "{}pub fn schemas() -> Vec<String> {{ vec![{}] }}",
        (0..50).map(group).collect::<String>(),
        (0..50).map(used).collect::<String>()
    )
}

fn build(project: &Project, source: &str, command: &str) -> Duration {
    project.write(source);
    let started = Instant::now();
    project.cargo(command);
    started.elapsed()
}

pub fn compare(checkout: &Path) {
    let project = Project::new("types", checkout, "schemars = \"1\"");
    println!("| cargo | {} |\n|---|---|---|---|", DERIVES.map(|(name, ..)| name).join(" | "));
    for command in ["check", "build"] {
        build(&project, "", command);
        let rounds = [(); 3].map(|()| {
            DERIVES.map(|(_, derive, attribute)| build(&project, &source(derive, attribute), command))
        });
        let best = [0, 1, 2].map(|at| format!("{:.2?}", rounds.iter().map(|round| round[at]).min().unwrap()));
        println!("| {command} | {} |", best.join(" | "));
    }
}
