//! A rival is a program in `tests/peers/rivals`. It is given its name, a server and a set's folder, and
//! writes a line when it is ready. Then it answers each line of JSON text with a value, or `null` if it fails.

use crate::meter::Meter;
use crate::{Arguments, Contender, Extractor};
use anyhow::{Context, Result, ensure};
use extraction_bench::{Outcome, Set};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

const PEERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../peers");

pub fn start<'s>(contender: Contender, arguments: &Arguments, set: &'s Set) -> Result<Extractor<'s>> {
    let meter = Meter::start(&arguments.server, arguments.replies())?;
    let mut command;
    if matches!(contender, Contender::HandRolled | Contender::Rstructor | Contender::Rig) {
        command = Command::new("cargo");
        command.args(["run", "-q", "--manifest-path", &format!("{PEERS}/rivals/Cargo.toml"), "--"]);
    } else {
        command = Command::new(&arguments.python);
        command.arg(format!("{PEERS}/rivals/rivals.py"));
    }
    command.args([&contender.name(), &meter.url]).arg(&set.folder);
    // It ends when its input is closed.
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut answers = BufReader::new(child.stdout.take().context("no output")?).lines();
    let mut next = move || Ok::<_, anyhow::Error>(answers.next().context("the rival has ended")??);
    next()?;
    meter.take()?;
    Ok(Box::new(move |record| {
        writeln!(child.stdin.as_ref().context("no input")?, "{}", serde_json::to_string(&record.text)?)?;
        let value = serde_json::from_str(&next()?)?;
        let cost = meter.take()?;
        ensure!(cost.calls > 0, "the rival never asked the model, so it is set up wrongly");
        Ok(Outcome { id: record.id.clone(), value, ..cost })
    }))
}
