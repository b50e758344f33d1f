//! `diff`: what a change of schema means for values that are stored.

use crate::{Exit, task};
use anyhow::{Context, Result, ensure};
use llm_runtime::DynamicType;
use llm_runtime::schema::{Diff, Snapshot};
use serde_json::json;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Reports on the changes between two JSON Schemas, or two snapshots.
///
/// If both have a version, it exits with 2 when that rose less than the schema changed.
#[derive(clap::Args)]
pub struct Arguments {
    old: PathBuf,
    new: PathBuf,
}

pub fn run(Arguments { old, new }: Arguments) -> Result<Exit> {
    let (from, old_has_version) = snapshot(&old)?;
    let (to, new_has_version) = snapshot(&new)?;
    let diff = Diff::between(&from, &to);
    let mut out = std::io::stdout();
    let report = diff.to_string();
    if !(old_has_version && new_has_version) {
        let (_title, changes) = report.split_once('\n').unwrap_or_default();
        write!(out, "# {} to {}\n{changes}", old.display(), new.display())?;
        return Ok(Exit::Done);
    }
    write!(out, "{report}")?;
    if diff.is_bump_enough() {
        return Ok(Exit::Done);
    }
    eprintln!("These changes need version {} or later, not {}", diff.least_version(), diff.to);
    Ok(Exit::SomeFailed)
}

/// Also tells whether the file has a version. If not, the snapshot's stands for nothing.
fn snapshot(path: &Path) -> Result<(Snapshot, bool)> {
    let json = task::read_json(path)?;
    let read = || {
        if json.get("lite_schema").is_some() {
            ensure!(json["format"] == 1, "snapshot format {} needs a later release", json["format"]);
            return Ok((serde_json::from_value(json)?, true));
        }
        let ty: DynamicType = json.to_string().parse()?;
        Ok(match ty.snapshot() {
            Ok(snapshot) => (snapshot, true),
            Err(_) => {
                ensure!(
                    json.get("x-version").is_none(),
                    "`x-version` must be like \"1.2.0\", and needs a `title`"
                );
                let schema = ty.json_schema();
                let lite = ty.lite_schema();
                let json = json!({"format": 1, "name": "", "version": "0.0.0", "schema": schema, "lite_schema": lite});
                (serde_json::from_value(json)?, false)
            }
        })
    };
    read().with_context(|| path.display().to_string())
}
