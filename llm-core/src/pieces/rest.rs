use crate::Path;
use crate::evidence::{Evidence, Withheld};
use serde::Serialize;
use std::ops::Range;

/// What an extraction in pieces had found when it failed. It is not validated, and its lists may be short.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rest {
    /// What the other pieces state, as JSON.
    pub value: serde_json::Value,
    /// The evidence for it.
    pub evidence: Vec<Evidence>,
    /// What the model said besides.
    pub withheld: Vec<Withheld>,
    /// The bytes of each piece that gave no answer.
    pub unread: Vec<Range<usize>>,
    /// The fields on which pieces disagree, and that the model has not decided. They have no value.
    pub undecided: Vec<Path>,
}

/// Says what is missing, for the message of an error.
impl std::fmt::Display for Rest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.unread[..], &self.undecided[..]) {
            ([only], _) => write!(f, "the piece at bytes {only:?} was not read"),
            ([first, ..], _) => {
                write!(f, "{} pieces were not read, the first at bytes {first:?}", self.unread.len())
            }
            (_, [path, ..]) if path.last().is_some() => {
                write!(f, "the pieces disagree on `{path}`, and the model did not decide")
            }
            (_, [_, ..]) => f.write_str("the pieces disagree, and the model did not decide"),
            _ => f.write_str("after merging the pieces"),
        }
    }
}
