use serde::Serialize;

/// One change to a schema.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Where, such as `rows[].qty`; empty for the root.
    pub path: String,
    /// What it means for values of the earlier version.
    pub impact: Impact,
    /// What changed.
    pub what: String,
}

/// What a change means for values that were stored under the earlier version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Impact {
    /// Compatible, and only what the model is told differs: a patch bump.
    Wording,
    /// They all still read, whole: a minor bump.
    Compatible,
    /// Some no longer read, or lose data: a major bump.
    Breaking,
}
