use super::{Change, Impact, Snapshot, compare};
use crate::markdown::cell;
use semver::Version;
use serde::Serialize;
use std::fmt;

/// The changes between two versions of a schema. It displays as a Markdown migration report.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The type's name.
    pub name: String,
    /// The earlier version.
    pub from: Version,
    /// The later version.
    pub to: Version,
    /// What changed, the gravest first.
    pub changes: Vec<Change>,
}

impl Diff {
    /// Compares two snapshots by structure: the names of nested types and the order of fields do not count.
    pub fn between(old: &Snapshot, new: &Snapshot) -> Self {
        let mut changes = compare::changes(&(&old.schema).into(), &(&new.schema).into());
        changes.sort_by_key(|change| std::cmp::Reverse(change.impact));
        Self { name: new.name.clone(), from: old.version.clone(), to: new.version.clone(), changes }
    }

    /// The gravest impact, if anything changed.
    pub fn impact(&self) -> Option<Impact> {
        self.changes.iter().map(|change| change.impact).max()
    }

    /// The lowest version that these changes allow. Before 1.0.0 each bump is one place lower, as in Cargo.
    pub fn least_version(&self) -> Version {
        let Version { major, minor, patch, .. } = self.from;
        match (self.impact(), major) {
            (None, _) => self.from.clone(),
            (Some(Impact::Breaking), 1..) => Version::new(major.saturating_add(1), 0, 0),
            (Some(Impact::Breaking), 0) | (Some(Impact::Compatible), 1..) => {
                Version::new(major, minor.saturating_add(1), 0)
            }
            _ => Version::new(major, minor, patch.saturating_add(1)),
        }
    }

    /// Whether the version rose as much as the changes need.
    pub fn is_bump_enough(&self) -> bool {
        let release = |version: &Version| (version.major, version.minor, version.patch);
        // A pre-release promises nothing to what follows it.
        let leaves_pre_release = !self.from.pre.is_empty() && self.to > self.from;
        leaves_pre_release || release(&self.to) >= release(&self.least_version())
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# {} {} to {}\n", cell(&self.name), self.from, self.to)?;
        let summary = match self.impact() {
            None => return writeln!(f, "No changes."),
            Some(Impact::Breaking) => "Migrate stored values for each breaking change.",
            Some(_) => "Stored values need no migration.",
        };
        writeln!(f, "{summary}\n\n| Field | Change | Impact |\n|---|---|---|")?;
        for Change { path, impact, what } in &self.changes {
            let impact = if *impact == Impact::Breaking { "**breaking**" } else { "compatible" };
            writeln!(
                f,
                "| {} | {} | {impact} |",
                cell(if path.is_empty() { "(root)" } else { path }),
                cell(what)
            )?;
        }
        Ok(())
    }
}
