//! The models on servers that a command uses: their prices, their batches and the budget.

mod ledger;
mod metered;
mod prices;

use anyhow::{Result, bail, ensure};
use ledger::Ledger;
use llm_runtime::model::{Batched, Model, ModelErrorKind, Provider};
use llm_runtime::{Attempt, Cause, Client};
use metered::Metered;
use prices::Prices;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How many inputs wait for batches at once. Each holds its prompt in memory.
pub const BATCH_INPUTS: usize = 10_000;

#[derive(clap::Args, Default)]
#[group(skip)]
#[command(next_help_heading = "Cost")]
pub struct Arguments {
    /// For a million tokens, such as input=3,output=15,cached=0.3,cache-write=3.75. Give it for each model on a server, in order.
    #[arg(long, value_name = "LIST")]
    prices: Vec<Prices>,
    /// The most that this command may spend, in the currency of --prices.
    #[arg(long, value_name = "AMOUNT", requires = "prices", value_parser = prices::amount)]
    budget: Option<f64>,
}

pub struct Account {
    prices: Vec<Prices>,
    ledger: Arc<Ledger>,
    /// The results file, if requests go in batches.
    batches_for: Option<PathBuf>,
    providers: Vec<Provider>,
    batched: Vec<Batched>,
}

impl Arguments {
    pub fn has_prices(&self) -> bool {
        !self.prices.is_empty()
    }

    /// `models` are all that the command will use.
    pub fn open(&self, models: &[&str], batches_for: Option<&Path>) -> Result<Account> {
        let served = models.iter().filter(|model| !model.starts_with("local:")).count();
        let given = self.prices.len();
        ensure!(
            given == 0 || given == served,
            "give --prices once for each model on a server: that is {served}, and not {given}"
        );
        ensure!(batches_for.is_none() || served == models.len(), "a model in this process has no batches");
        Ok(Account {
            prices: self.prices.clone(),
            ledger: Ledger::new(self.budget).into(),
            batches_for: batches_for.map(PathBuf::from),
            providers: Vec::new(),
            batched: Vec::new(),
        })
    }
}

impl Account {
    /// A client for the next model on a server.
    pub fn client(&mut self, model: &str) -> Result<Client> {
        let position = self.providers.len();
        let provider = Provider::from_env(model)?;
        let journal = self.batches_for.as_ref().map(|results| journals(results)[position].clone());
        let batched = journal.map(|journal| Batched::new(provider.clone(), journal)).transpose()?;
        let batched = batched.map(|batched| batched.progress(|line| eprintln!("{line}")));
        self.providers.push(provider.clone());
        self.batched.extend(batched.clone());
        Ok(match (self.prices.get(position), batched) {
            (Some(prices), batched) => {
                Client::new(Metered::new(provider, batched, *prices, self.ledger.clone()))
            }
            (None, Some(batched)) => Client::new(batched),
            (None, None) => Client::new(provider),
        })
    }

    pub fn has_batches(&self) -> bool {
        !self.batched.is_empty()
    }

    pub fn check_budget(&self) -> Result<(), Cause> {
        if self.ledger.books().is_exhausted { Err(ledger::exhausted().into()) } else { Ok(()) }
    }

    /// Says what was spent, and what the models refused.
    pub fn report(&self) {
        for provider in &self.providers {
            for setting in provider.refused_settings() {
                eprintln!("{} refuses {setting}", provider.info().model);
            }
        }
        let books = *self.ledger.books();
        if books.spent_earlier > 0.0 {
            eprintln!(
                "Spent: {:.4}, besides {:.4} for batches of an earlier run",
                books.spent, books.spent_earlier
            );
        } else if !self.prices.is_empty() {
            eprintln!("Spent: {:.4}", books.spent);
        }
    }

    /// Deletes the journals. Every result must be on the disk.
    pub fn finish(&self) -> Result<()> {
        Ok(self.batched.iter().cloned().try_for_each(Batched::finish)?)
    }
}

/// The journals of the batches for a results file: that of --model, and that of --escalate.
pub fn journals(results: &Path) -> [PathBuf; 2] {
    ["batches", "escalated.batches"].map(|extension| results.with_added_extension(extension))
}

/// Without --batch, what an earlier run has paid for would be paid for again.
pub fn check_no_batches(results: &Path) -> Result<()> {
    let has_batches =
        |journal: &PathBuf| std::fs::read_to_string(journal).is_ok_and(|text| text.lines().count() > 1);
    match journals(results).into_iter().find(has_batches) {
        Some(journal) => bail!(
            "{} has batches that are paid for: give --batch to fetch them, or delete that file",
            journal.display()
        ),
        None => Ok(()),
    }
}

/// Whether a request in a batch got no reply for a fault of its own. A probe of the model would wait for a batch.
pub fn blames_input(cause: &Cause) -> bool {
    use ModelErrorKind::{BadRequest, InputTooLong, ResponseTooLarge, Unsupported};
    matches!(cause, Cause::Model(error) if matches!(error.kind, BadRequest | InputTooLong | ResponseTooLarge | Unsupported))
}

pub fn is_over_budget(cause: &Cause) -> bool {
    *cause == Cause::Model(ledger::exhausted())
}

/// The cause, if the budget held one of these requests back. A value may then lack a second look or an escalation.
pub fn held_back(attempts: &[Attempt]) -> Option<Cause> {
    attempts.iter().filter_map(|attempt| attempt.error.as_ref()).find(|cause| is_over_budget(cause)).cloned()
}

/// How the message begins when work stops for this cause.
pub fn stopped(cause: &Cause) -> String {
    match is_over_budget(cause) {
        true => format!("Stopped, because {}", ledger::exhausted().message),
        false => format!("Stopped, because the model does not answer: {cause}"),
    }
}
