//! The command of an earlier release, with the same model.

use crate::{Arguments, Contender, Extractor};
use anyhow::{Context, Result};
use extraction_bench::{Set, command};
use std::process::Command;

pub fn start<'s>(contender: Contender, arguments: &Arguments, set: &'s Set) -> Result<Extractor<'s>> {
    let program = arguments.release.as_ref().context("name the release's command with --release")?;
    let subcommand = |name: &str| {
        let mut command = Command::new(program);
        command.args([name, "--threads", "1", "--model", &arguments.model]);
        command
    };
    let mut run = subcommand("run");
    if contender == Contender::ReleaseLesson {
        let lesson = arguments.store.join(format!("release-lesson-{}.json", set.name));
        let mut learn = subcommand("learn");
        learn.arg("--schema").arg(set.folder.join("schema.json")).arg(set.folder.join("learn.jsonl"));
        let cost = command::measure(learn.arg("--out").arg(&lesson))?;
        eprintln!("{}: the release learned in {:.0} s of CPU", set.name, cost.cpu_seconds);
        run.arg("--lesson").arg(lesson);
    }
    let (mut outcomes, _) = command::run(&mut run, set, &set.records)?;
    Ok(Box::new(move |record| {
        let at = outcomes.iter().position(|outcome| outcome.id == record.id);
        Ok(outcomes.swap_remove(at.context("a record has no result")?))
    }))
}
