//! Made-up inputs of any size, and what a model makes of them.

use crate::files;
use anyhow::Result;
use llm_runtime::LlmOutput;
use runtime_tests::ledger::{self, Ledger, Planted, after};
use runtime_tests::statement::{self, HEADER, Statement};
use serde_json::{Value, json};
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Records,
    Table,
    Prose,
    /// One text, for a type with that many fields.
    Fields,
}

impl Input {
    /// Writes `schema.json`, and the input in each of its formats.
    pub fn write(self, folder: &Path, size: usize) -> Result<()> {
        let files = match self {
            Self::Records => records(size),
            Self::Table => table(size)?,
            Self::Prose => {
                let text = Planted::new(size, 3 * size, 0).text;
                vec![("schema.json", Ledger::json_schema().to_string().into()), ("in.txt", text.into())]
            }
            Self::Fields => {
                let properties: Value =
                    (0..size).map(|at| (format!("f{at}"), json!({"type": "integer"}))).collect();
                let text = String::from_iter((0..size).map(|at| format!("f{at} is {}.\n", 10_000 + at)));
                let schema = json!({"type": "object", "properties": properties});
                vec![("schema.json", schema.to_string().into()), ("in.txt", text.into())]
            }
        };
        Ok(files.into_iter().try_for_each(|(name, bytes)| std::fs::write(folder.join(name), bytes))?)
    }

    pub fn answer(self, text: &str) -> Value {
        match self {
            Self::Records => {
                let number = |label| after(label, text).next().and_then(|rest| rest.parse::<u32>().ok());
                // It gives the total for the net amount.
                json!({"vendor": after("From ", text).next(), "net": number("Total "), "tax": number("VAT "), "total": number("Total ")})
            }
            Self::Table => statement::read(text),
            Self::Prose => ledger::read(text),
            Self::Fields => {
                let field = |line: &str| {
                    let (name, number) = line.trim_end_matches('.').split_once(" is ")?;
                    Some((name.to_owned(), number.parse::<u32>().ok()?))
                };
                text.lines().filter_map(field).collect()
            }
        }
    }
}

type Files = Vec<(&'static str, Vec<u8>)>;

fn records(count: usize) -> Files {
    let number = json!({"type": "number"});
    let total = json!({"type": "number", "x-equals": "net + tax"});
    let properties = json!({"vendor": {"type": "string"}, "net": number, "tax": number, "total": total});
    let schema = json!({"type": "object", "properties": properties});
    let sample = |at: usize| {
        let vendor = format!("Harbour Books {at}");
        let net = 100_000 + 10 * at;
        let tax = net / 5;
        let text =
            format!("From {vendor}\nNet {net}\nVAT {tax}\nTotal {}\nThank you for your order.", net + tax);
        json!({"id": at, "text": text, "value": {"vendor": vendor, "net": net, "tax": tax, "total": net + tax}})
    };
    let lines = |count: usize, line: &dyn Fn(Value) -> String| {
        String::from_iter((0..count).map(|at| line(sample(at)) + "\n")).into_bytes()
    };
    let csv = lines(count, &|one| format!("{},\"{}\"", one["id"], one["text"].as_str().unwrap_or_default()));
    vec![
        ("schema.json", schema.to_string().into()),
        ("in.jsonl", lines(count, &|one| json!({"id": one["id"], "text": one["text"]}).to_string())),
        ("in.csv", [b"id,text\n".to_vec(), csv].concat()),
        ("samples.jsonl", lines(count, &|one| one.to_string())),
        ("few.jsonl", lines(50, &|one| one.to_string())),
    ]
}

fn table(count: usize) -> Result<Files> {
    let statement = Statement::new(count, 0);
    let title = format!("Holder: {}", statement.holder);
    let rows = [vec![HEADER.map(String::from)], statement.rows()].concat();
    let html = files::html(&title, &rows);
    let mail = [b"From: bank@example.com\r\nContent-Type: text/html\r\n\r\n", &html[..]].concat();
    Ok(vec![
        ("schema.json", Statement::json_schema().to_string().into()),
        ("in.md", statement.text(45).into()),
        ("in.docx", files::docx(&title, &rows)?),
        ("in.pdf", files::pdf(&title, &rows)),
        ("in.html", html),
        ("in.eml", mail),
    ])
}
