//! Files with their right values, each read as the command reads it.

use crate::timed;
use anyhow::{Context, Result};
use extraction_bench::{Counts, Outcome, Score, lines};
use llm_runtime::{Client, DynamicType};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// The start of a PDF's name, and the name of its schema.
const SCHEMAS: [(&str, &str); 3] =
    [("ma_", "swimming-schema.json"), ("Resume", "resume-schema.json"), ("adp_10q", "10kq-schema.json")];

#[derive(clap::Args)]
pub struct Options {
    folder: PathBuf,
    /// Only the files whose names have this text.
    #[arg(long, default_value = "")]
    only: String,
    /// Prints each text and result as JSON, on standard error.
    #[arg(long)]
    verbose: bool,
}

pub struct Case {
    file: PathBuf,
    ty: DynamicType,
    label: Value,
}

pub fn invoices(options: &Options, has_sums: bool) -> Result<Vec<Case>> {
    let mut schema = read(&options.folder.join("schema.json"))?;
    if has_sums {
        // As text, since the order of the fields matters to a model.
        schema = schema.replacen(r#""total": {"#, r#""total": {"x-equals": "net + tax","#, 1);
        anyhow::ensure!(schema.contains("x-equals"), "the schema has no `total`");
    }
    let ty: DynamicType = schema.parse()?;
    let case = |mut line: Value| {
        let file = options.folder.join(line["file"].as_str().context("a label has no `file`")?);
        Ok(Case { file, ty: ty.clone(), label: line["value"].take() })
    };
    lines(&options.folder.join("labels.jsonl"))?.into_iter().map(case).collect()
}

pub fn extract_bench(options: &Options) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for entry in std::fs::read_dir(&options.folder)? {
        let file = entry?.path();
        let Some((_, schema)) = SCHEMAS.iter().find(|(start, _)| name(&file).starts_with(start)) else {
            continue;
        };
        if file.extension().is_some_and(|extension| extension == "pdf") {
            let label = read(&file.with_extension("gold.json"))?.parse()?;
            cases.push(Case { ty: unwrapped(&read(&options.folder.join(schema))?).parse()?, file, label });
        }
    }
    cases.sort_by(|one, other| one.file.cmp(&other.file));
    Ok(cases)
}

/// One of the files has its schema under a last key, `schema_definition`.
fn unwrapped(file: &str) -> &str {
    let inner =
        file.split_once(r#""schema_definition":"#).and_then(|(_, rest)| rest.trim_end().strip_suffix('}'));
    inner.unwrap_or(file)
}

pub async fn score(client: &Client, mut cases: Vec<Case>, options: &Options) -> Result<()> {
    cases.retain(|case| name(&case.file).contains(&options.only));
    let mut all = Score::default();
    println!("| File | F1 | Calls | CPU seconds | Failure |\n|---|---|---|---|---|");
    for Case { file, ty, label } in cases {
        let document = llm_document::open(&file)?;
        let (result, seconds) = timed(client.extract_as(&ty, &document).in_pieces().into_future()).await?;
        let name = name(&file);
        if options.verbose {
            eprintln!("{}", json!({"file": name, "text": document.text, "label": label, "result": result}));
        }
        let outcome = Outcome::of(&name, &result);
        let f1 = Score(vec![Counts::of(&label, &outcome)]).f1();
        let failure = result.as_ref().err().map_or("", |error| error.cause.kind());
        println!("| {name} | {f1:.0} | {} | {seconds:.0} | {failure} |", outcome.calls);
        all.0.push(Counts::of(&label, &outcome));
    }
    println!("\n{}\n| {} | {} | {} |", Score::HEADER, name(&options.folder), client.model(), all.cells());
    Ok(())
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}
