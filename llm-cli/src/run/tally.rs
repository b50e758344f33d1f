//! Progress, and the account at the end. Both go to standard error.

use crate::Exit;
use crate::account::{self, Account};
use crate::input::Input;
use crate::results::{Record, Tokens};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use llm_runtime::Cause;
use std::collections::BTreeMap;

/// Inputs that cannot be read are named at once, up to this many. All are in the results.
const MAX_NAMED: u64 = 20;
const MAX_CAUSES: usize = 5;

pub struct Tally {
    bar: ProgressBar,
    /// Inputs are read while others are worked on, so their number is not known.
    is_live: bool,
    done_before: u64,
    to_do: u64,
    unreadable: u64,
    done: u64,
    failed: u64,
    withheld: usize,
    tokens: Tokens,
    /// For each kind of failure, its count and a word on the first.
    causes: BTreeMap<String, (u64, String)>,
}

impl Tally {
    pub fn new() -> Result<Self> {
        let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("Reading inputs: {pos}")?);
        let (done_before, to_do, unreadable, done, failed, withheld, tokens, causes) = Default::default();
        Ok(Self {
            bar,
            is_live: false,
            done_before,
            to_do,
            unreadable,
            done,
            failed,
            withheld,
            tokens,
            causes,
        })
    }

    pub fn total(&self) -> u64 {
        self.done_before + self.to_do
    }

    pub fn found(&mut self, input: &Input, is_done: bool) {
        *if is_done { &mut self.done_before } else { &mut self.to_do } += 1;
        self.bar.inc((!self.is_live).into());
        if let Err(failure) = &input.document {
            self.unreadable += 1;
            if self.unreadable <= MAX_NAMED {
                self.bar.suspend(|| eprintln!("{}: {}", input.place(), failure.message));
            }
        }
    }

    pub fn count_as_they_end(&mut self) {
        self.is_live = true;
        self.end_reading();
    }

    /// Leaves the terminal to the download of a model, which shows its own progress.
    pub fn end_reading(&self) {
        self.bar.finish_and_clear();
    }

    pub fn start(&mut self) -> Result<()> {
        let template =
            if self.is_live { "{pos} ended{msg}" } else { "{wide_bar} {pos}/{len}{msg}, {eta} left" };
        self.bar = ProgressBar::new(self.to_do).with_style(ProgressStyle::with_template(template)?);
        self.bar.tick();
        Ok(())
    }

    pub fn ended(&mut self, input: &Input, record: &Record) {
        if self.is_live {
            self.found(input, false);
        }
        let tokens = record.tokens.unwrap_or_default();
        self.tokens.input = self.tokens.input.saturating_add(tokens.input);
        self.tokens.output = self.tokens.output.saturating_add(tokens.output);
        self.withheld += record.withheld.len();
        self.bar.inc(1);
        let Some(failure) = &record.error else { return self.done += 1 };
        self.failed += 1;
        self.bar.set_message(format!(", {} failed", self.failed));
        let first = || {
            let id = record.id.as_ref().map_or("", |id| id.get());
            // Standard error may be a log, and a message about a reply quotes it.
            let is_shown = failure.replies.is_empty() || failure.kind == "not_stated";
            (0, if is_shown { format!("{id}: {}", failure.message) } else { id.into() })
        };
        self.causes.entry(failure.kind.clone()).or_insert_with(first).0 += 1;
    }

    pub fn finish(self, halt: Option<Cause>, can_resume: bool, account: &Account) -> Exit {
        let Self { done_before, done, failed, withheld, tokens, .. } = self;
        self.bar.finish_and_clear();
        let left = self.to_do - done - failed;
        let rest = if left > 0 { format!(", {left} left") } else { String::new() };
        let inputs = if self.total() == 1 { "input" } else { "inputs" };
        eprintln!(
            "{} {inputs}: {done_before} done before, {done} done now, {failed} failed{rest}",
            self.total()
        );
        eprintln!("Tokens: {} in, {} out. Values withheld: {withheld}", tokens.input, tokens.output);
        account.report();
        let mut causes = Vec::from_iter(&self.causes);
        causes.sort_by_key(|(_, (count, _))| std::cmp::Reverse(count));
        for (kind, (count, first)) in causes.into_iter().take(MAX_CAUSES) {
            eprintln!("{count:>6} {kind}, such as {first}");
        }
        match halt {
            Some(cause) => {
                eprintln!("{}", account::stopped(&cause));
                match account::is_over_budget(&cause) {
                    _ if !can_resume => {}
                    true => eprintln!("The same command resumes, and may spend that budget again."),
                    false => eprintln!("When it does, the same command resumes."),
                }
                Exit::Stopped
            }
            None if failed > 0 => Exit::SomeFailed,
            None => Exit::Done,
        }
    }
}
