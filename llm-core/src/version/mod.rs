//! Versions of a type's schema: snapshots, their differences, and a registry.

mod change;
mod check;
mod compare;
mod diff;
mod error;
mod files;
mod registry;
mod snapshot;

pub use change::{Change, Impact};
pub use check::check_snapshot;
pub use diff::Diff;
pub use error::VersionError;
pub use registry::Registry;
pub use snapshot::Snapshot;
