//! `review`: results as one page.

use anyhow::{Result, bail};
use std::path::PathBuf;

/// Writes a page on which a person can check and correct results.
#[derive(clap::Args)]
pub struct Arguments {
    /// What `run` or `results` wrote.
    results: PathBuf,
    /// The HTML file to write.
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(_: Arguments) -> Result<()> {
    bail!("the review page is not built yet")
}
