//! A bank statement of any length, and a model that reads the rows which it is shown.

use crate::ledger::{after, shown};
use llm_runtime::LlmOutput;
use llm_runtime::model::Scripted;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A bank statement.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, LlmOutput)]
pub struct Statement {
    /// Who holds the account.
    pub holder: String,
    pub transactions: Vec<Transaction>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, LlmOutput)]
pub struct Transaction {
    pub date: chrono::NaiveDate,
    pub payee: String,
    /// As printed, with its sign.
    pub amount: f64,
}

pub const HEADER: [&str; 4] = ["Date", "Payee", "Amount", "Balance"];

impl Statement {
    /// One row in eight is the same as the one before it.
    pub fn new(rows: usize, seed: u64) -> Self {
        const NAMES: [&str; 6] = ["Corner", "Harbour", "Maple", "Nordwind", "Union", "Vale"];
        const TRADES: [&str; 5] = ["Cafe", "Books", "Energy", "Garage", "Market"];
        let mut random = fastrand::Rng::with_seed(seed);
        let mut transactions = Vec::<Transaction>::new();
        for at in 0..rows {
            let first_day = chrono::NaiveDate::from_ymd_opt(2026, 1, 1).unwrap();
            let new = Transaction {
                date: first_day + chrono::Days::new((at * 365 / rows) as u64),
                payee: format!("{} {}", NAMES[random.usize(..6)], TRADES[random.usize(..5)]),
                amount: f64::from(random.i32(-250_000..250_000)) / 100.0,
            };
            transactions.push(transactions.last().filter(|_| random.u8(..8) == 0).cloned().unwrap_or(new));
        }
        Self { holder: "Ada Berg".into(), transactions }
    }

    /// The cells under [`HEADER`].
    pub fn rows(&self) -> Vec<[String; 4]> {
        let mut balance = 1_000.0;
        let cells = |one: &Transaction| {
            balance += one.amount;
            [one.date.to_string(), one.payee.clone(), format!("{:.2}", one.amount), format!("{balance:.2}")]
        };
        self.transactions.iter().map(cells).collect()
    }

    /// As Markdown, with the header and a footer on each page.
    pub fn text(&self, rows_per_page: usize) -> String {
        let mut text = format!("Holder: {}\n\n", self.holder);
        for (page, rows) in (1..).zip(self.rows().chunks(rows_per_page)) {
            text += &format!("| {} |\n|---|---|---|---|\n", HEADER.join(" | "));
            text.extend(rows.iter().map(|cells| format!("| {} |\n", cells.join(" | "))));
            text += &format!("\nPage {page}\n\n");
        }
        text
    }
}

/// The cells of each line that has any, whatever parts them.
pub fn cells(text: &str) -> Vec<Vec<&str>> {
    let lines = text.lines().map(|line| line.trim_matches('|'));
    lines.map(|line| line.split(['|', '\t', ';']).map(str::trim).collect()).collect()
}

/// What a faultless model makes of a part of a statement.
pub fn read(text: &str) -> Value {
    let rows = cells(text).into_iter().filter_map(|cells| {
        let amount: f64 = cells.get(2)?.parse().ok()?;
        cells[0].starts_with('2').then(|| json!({"date": cells[0], "payee": cells[1], "amount": amount}))
    });
    json!({"holder": after("Holder: ", text).next(), "transactions": Vec::from_iter(rows)})
}

pub fn reader() -> Scripted {
    Scripted::from_fn(|request| Ok(read(shown(request)).to_string().into()))
}
