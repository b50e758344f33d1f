//! A long bank statement in each format. It must come back exact, and in order.

use crate::{files, timed};
use anyhow::{Result, ensure};
use extraction_bench::process::peak_megabytes;
use llm_document::Format;
use llm_runtime::{Client, DynamicType};
use serde_json::{Value, json};

const SCHEMA: &str = r#"{
    "description": "A bank statement.",
    "type": "object",
    "required": ["holder", "transactions"],
    "properties": {
        "holder": {"type": "string", "description": "Who holds the account."},
        "transactions": {"type": "array", "items": {
            "type": "object",
            "required": ["date", "payee", "amount"],
            "properties": {"date": {"type": "string", "format": "date"}, "payee": {"type": "string"}, "amount": {"type": "number"}}
        }}
    }
}"#;
const HOLDER: &str = "Nordwind Trading Ltd";
const NAMES: [&str; 6] = ["Corner", "Harbour", "Maple", "Northern", "Union", "Valley"];
const TRADES: [&str; 5] = ["Cafe", "Books", "Energy", "Garage", "Market"];

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 5_000)]
    rows: usize,
    /// How many rows the model copies for comparison.
    #[arg(long, default_value_t = 50)]
    copied_rows: usize,
    /// Peak memory only grows, so give one to measure that.
    #[arg(long, value_delimiter = ',', default_value = "html,docx,pdf")]
    formats: Vec<String>,
}

pub async fn run(client: &Client, options: &Options) -> Result<()> {
    let ty: DynamicType = SCHEMA.parse()?;
    let (rows, transactions) = generate(options.rows);
    let title = format!("Bank statement. Account holder: {HOLDER}");
    println!(
        "| Format | Rows | Exact | Calls | CPU seconds to open | To extract | Peak MB |\n|---|---|---|---|---|---|---|"
    );
    for name in &options.formats {
        let (bytes, format) = match name.as_str() {
            "html" => (files::html(&title, &rows), Format::Html),
            "docx" => (files::docx(&title, &rows)?, Format::Office),
            "pdf" => (files::pdf(&title, &rows), Format::Pdf),
            other => anyhow::bail!("`{other}` is not html, docx or pdf"),
        };
        let (document, to_open) = timed(async { llm_document::from_bytes(&bytes, format) }).await?;
        let (done, to_extract) = timed(client.extract_as(&ty, document?).in_pieces().into_future()).await?;
        let done = done?;
        let is_exact =
            done.value["holder"] == HOLDER && right(&done.value, &transactions) == Some(options.rows);
        let calls = done.attempts.len();
        let peak = peak_megabytes(std::process::id())?;
        println!(
            "| {name} | {} | {is_exact} | {calls} | {to_open:.2} | {to_extract:.2} | {peak:.0} |",
            options.rows
        );
    }
    if options.copied_rows > 0 {
        ensure!(options.copied_rows <= options.rows, "there are fewer rows than are to be copied");
        let sample =
            llm_document::from_bytes(&files::html(&title, &rows[..=options.copied_rows]), Format::Html)?;
        // Under instructions the model copies each row, and code reads none.
        let call = client
            .extract_as(&ty, sample)
            .instructions("Extract data from the user's text. Copy its exact words.");
        let (done, seconds) = timed(call.in_pieces().into_future()).await?;
        // Only the time counts here, so a small model's wrong rows do too.
        let attempts = done.map_or_else(|error| error.attempts, |done| done.attempts);
        let given: usize = attempts.iter().map(|attempt| attempt.reply.matches("payee").count()).sum();
        let for_all = seconds / given as f64 * options.rows as f64;
        println!("\nThe model copies {given} rows in {seconds:.1} CPU seconds, and so all in {for_all:.0}.");
    }
    Ok(())
}

/// How many transactions are right and in their place, unless there are too many.
fn right(statement: &Value, wanted: &[Value]) -> Option<usize> {
    let given = statement["transactions"].as_array().filter(|given| given.len() <= wanted.len())?;
    let is_right = |(one, other): &(&Value, &Value)| {
        one["date"] == other["date"]
            && one["payee"] == other["payee"]
            && one["amount"].as_f64() == other["amount"].as_f64()
    };
    Some(given.iter().zip(wanted).filter(is_right).count())
}

/// The cells, with a header first, and the value of each row. Some payments are made twice.
fn generate(count: usize) -> (Vec<[String; 4]>, Vec<Value>) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut rows = vec![["Date", "Payee", "Amount", "Balance"].map(String::from)];
    let mut transactions = Vec::new();
    let mut payment = (String::new(), 0);
    let mut balance = 5_000_000;
    for at in 0..count {
        if at == 0 || random.u8(..10) > 0 {
            let payee =
                format!("{} {}", NAMES[random.usize(..NAMES.len())], TRADES[random.usize(..TRADES.len())]);
            payment = (payee, random.i64(-250_000..250_000));
        }
        let (payee, cents) = &payment;
        let day = at * 12 * 28 / count;
        let date = format!("2026-{:02}-{:02}", 1 + day / 28, 1 + day % 28);
        balance += cents;
        transactions.push(json!({"date": date, "payee": payee, "amount": *cents as f64 / 100.0}));
        rows.push([date, payee.clone(), money(*cents), money(balance)]);
    }
    (rows, transactions)
}

/// Such as `-1,234.50`.
fn money(cents: i64) -> String {
    let mut text = format!("{}.{:02}", cents.abs() / 100, cents.abs() % 100);
    for at in (1..text.len() - 3).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    if cents < 0 { format!("-{text}") } else { text }
}
