//! The `llm-extract` command. `docs/command.md` in the repository is its manual.

#![forbid(unsafe_code)]

mod account;
mod destination;
mod diff;
mod export;
mod extractor;
mod input;
mod learn;
mod lines;
mod peft;
mod queue;
mod results;
mod review;
mod run;
mod samples;
mod score;
mod task;

use anyhow::Result;
use clap::Parser;
use std::process::ExitCode;

/// Extracts typed data from documents and tables, with the evidence for each value.
#[derive(Parser)]
#[command(name = "llm-extract", version)]
enum Command {
    Run(run::Arguments),
    Export(export::Arguments),
    Review(review::Arguments),
    Learn(learn::Arguments),
    Peft(peft::Arguments),
    Score(score::Arguments),
    Diff(diff::Arguments),
    Submit(queue::submit::Arguments),
    Work(queue::work::Arguments),
    /// Prints how many jobs of a queue are submitted, done and failed.
    Status(queue::Address),
    /// Prints the record of each job of a queue that has ended.
    Results(queue::Address),
}

/// How a command ends.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Done = 0,
    /// It was called wrongly, or something that it needs cannot be used.
    Error = 1,
    /// It went through, but some inputs failed, a correction found no result, or a lesson promises nothing.
    SomeFailed = 2,
    /// The model does not answer or the budget is spent, and the rest of the work is left for later.
    Stopped = 3,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let exit = match Command::try_parse() {
        Ok(command) => command.run().await.unwrap_or_else(report),
        // clap's own code for a mistake is 2, which here means that inputs failed.
        Err(message) if message.print().is_err() || message.use_stderr() => Exit::Error,
        Err(_help) => Exit::Done,
    };
    ExitCode::from(exit as u8)
}

impl Command {
    async fn run(self) -> Result<Exit> {
        match self {
            Self::Run(arguments) => return run::run(arguments).await,
            Self::Learn(arguments) => return learn::run(arguments).await,
            Self::Export(arguments) => return export::run(arguments),
            Self::Diff(arguments) => return diff::run(arguments),
            Self::Submit(arguments) => return queue::submit::run(arguments).await,
            Self::Work(arguments) => return queue::work::run(arguments).await,
            Self::Review(arguments) => review::run(arguments)?,
            Self::Peft(arguments) => peft::run(arguments)?,
            Self::Score(arguments) => score::run(arguments)?,
            Self::Status(address) => queue::status(address).await?,
            Self::Results(address) => queue::results(address).await?,
        }
        Ok(Exit::Done)
    }
}

fn report(error: anyhow::Error) -> Exit {
    // A reader such as `head` has seen enough.
    let is_unread = error.downcast_ref().map(std::io::Error::kind) == Some(std::io::ErrorKind::BrokenPipe);
    if !is_unread {
        eprintln!("error: {error:#}");
    }
    Exit::Error
}
