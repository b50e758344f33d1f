//! `peft`: a lesson's adapter, for another server.

use crate::task;
use anyhow::{Context, Result};
use std::path::PathBuf;

/// Writes a lesson's adapter in the format of PEFT, to serve it elsewhere.
#[derive(clap::Args)]
pub struct Arguments {
    /// What `learn` wrote.
    lesson: PathBuf,
    /// A folder that is new or empty.
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
}

pub fn run(Arguments { lesson, out }: Arguments) -> Result<()> {
    llm_local::save_peft(&task::read_lesson(&lesson)?, &out)
        .with_context(|| format!("cannot write {}", out.display()))
}
