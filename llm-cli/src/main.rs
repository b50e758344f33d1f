//! The `llm-extract` command. `docs/command.md` in the repository is its manual.

#![forbid(unsafe_code)]
#![allow(dead_code)]

mod documents;
mod lines;
mod results;
mod review;

use clap::Parser;

/// Extracts typed data from documents and tables, with the evidence for each value.
#[derive(Parser)]
#[command(name = "llm-extract", version)]
enum Command {
    Review(review::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Review(arguments) => review::run(arguments),
    }
}
