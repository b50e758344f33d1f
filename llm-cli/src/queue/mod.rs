//! Workers on many machines, with apalis and Redis.

mod health;
mod job;
mod session;
mod store;
pub mod submit;
pub mod work;

use anyhow::Result;
use std::io::{Write, stdout};
use store::Store;

#[derive(clap::Args)]
#[command(next_help_heading = "Queue")]
pub struct Address {
    #[arg(
        long,
        value_name = "URL",
        env = "REDIS_URL",
        hide_env_values = true,
        default_value = "redis://127.0.0.1:6379"
    )]
    redis: String,
    /// The prefix of its keys. A queue has one schema.
    #[arg(long, value_name = "NAME", default_value = "llm-extract")]
    queue: String,
}

pub async fn status(address: Address) -> Result<()> {
    let (submitted, done, failed) = Store::connect(address).await?.counts().await?;
    Ok(writeln!(stdout(), "{submitted} submitted, {done} done, {failed} failed")?)
}

pub async fn results(address: Address) -> Result<()> {
    Store::connect(address).await?.each_record(|record| writeln!(stdout(), "{record}")).await
}
