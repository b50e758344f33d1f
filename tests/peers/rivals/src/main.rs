//! The rivals in Rust. `tests/extraction/src/rival.rs` runs this program, and says how.

mod contenders;
mod record;

use anyhow::{Result, bail};
use std::path::Path;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let [_, name, server, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("give a rival's name, a server's address and a set's folder");
    };
    record::SCHEMA.get_or_init({
        let schema = serde_json::from_slice(&std::fs::read(Path::new(folder).join("schema.json"))?)?;
        || schema
    });
    println!("ready");
    for line in std::io::stdin().lines() {
        let text: String = serde_json::from_str(&line?)?;
        let result = match name.as_str() {
            "hand-rolled" => contenders::hand_rolled(server, &text).await,
            "rstructor" => contenders::rstructor(server, &text).await,
            "rig" => contenders::rig(server, &text).await,
            _ => bail!("there is no rival named {name}"),
        };
        let record = result.inspect_err(|error| eprintln!("{name}: {error:#}"));
        println!("{}", serde_json::to_string(&record.ok())?);
    }
    Ok(())
}
