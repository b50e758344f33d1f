//! Cuts a long text into pieces, and merges what a model says of each into one answer.
//!
//! ```text
//! text -> split -> an answer for each piece -> merge -> disputes -> the model decides -> merge -> one answer
//! ```
//!
//! Nothing here asks a model: `llm-runtime` does, between these steps.

mod claim;
mod dispute;
mod items;
mod layout;
mod merge;
mod names;
mod relax;
mod size;
mod split;

pub use dispute::Dispute;
pub use relax::for_pieces;
pub use size::{piece_tokens, tokens};
pub use split::{Piece, split};

use crate::answer::{Answer, Data, Need, Part, assign};
use crate::evidence::{Evidence, Input, NotStated, Reason, Settled, Withheld};
use crate::{DynamicType, Path, Repairs};
use claim::{Claim, Sources};
use merge::Merge;
use serde::Serialize;
use std::collections::HashSet;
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

/// The answers for the pieces of one text.
pub struct Answers<'t> {
    ty: &'t DynamicType,
    sources: Sources<'t>,
    /// One for each piece, with its places in the whole text. `None` if the piece failed.
    roots: Vec<Option<Part>>,
    piece_tokens: usize,
}

impl<'t> Answers<'t> {
    /// `input` starts with the text that the pieces were cut from.
    pub fn new(ty: &'t DynamicType, input: &'t Input, pieces: &'t [Piece], piece_tokens: usize) -> Self {
        Self { ty, sources: Sources { input, pieces }, roots: vec![None; pieces.len()], piece_tokens }
    }

    /// Takes the answer for the piece at a position.
    pub fn add(&mut self, at: usize, mut answer: Answer) {
        for leaf in answer.root.leaves() {
            leaf.finding.place = leaf.finding.place.take().map(|place| self.sources.locate(at, place));
        }
        self.roots[at] = Some(answer.root);
    }

    /// What the model must decide next. Each decision leaves fewer values, so in the end there is nothing.
    pub fn disputes(&self) -> Vec<Dispute> {
        let conflicts = self.merge().1.conflicts;
        conflicts
            .iter()
            .flat_map(|one| Dispute::about(one, self.ty, self.sources, self.piece_tokens))
            .collect()
    }

    /// Withholds each value that the model did not choose.
    pub fn decide<'d>(&mut self, decisions: impl IntoIterator<Item = (&'d Dispute, Answer)>) {
        let lost: HashSet<_> =
            decisions.into_iter().flat_map(|(dispute, answer)| dispute.losers(&answer)).collect();
        for (at, root) in self.roots.iter_mut().enumerate() {
            for leaf in root.iter_mut().flat_map(Part::leaves) {
                if leaf.finding.is_supported() && lost.contains(&(at, leaf.path.clone())) {
                    leaf.finding.withhold(Reason::Overruled);
                }
            }
        }
    }

    /// The merged answer. It has yet to be checked against the type's constraints, which building it does.
    pub fn settle(&self) -> Result<Settled, Box<NotStated>> {
        let (mut root, Merge { left_out, .. }) = self.merge();
        assign(&mut root, self.ty.shape());
        let prune = |root| {
            Answer { root, repairs: Repairs::default(), faults: None, is_edited: true }
                .prune(self.sources.input)
        };
        let left_out = left_out.into_iter().map(|mut leaf| {
            leaf.role.need = Need::Item;
            leaf
        });
        let left_out = prune(Part { data: Data::List(left_out.collect()), ..Part::default() });
        let mut result = prune(root);
        let withheld = match &mut result {
            Ok(settled) => &mut settled.withheld,
            Err(lack) => &mut lack.withheld,
        };
        // Many pieces make up the same value.
        let mut seen = HashSet::new();
        withheld.extend(left_out.into_iter().flat_map(|settled| settled.withheld));
        withheld.retain(|one| seen.insert((one.path.clone(), one.value.to_string())));
        result
    }

    /// What there is so far, for an error.
    pub fn rest(&self) -> Rest {
        let (value, evidence, withheld) = match self.settle() {
            Ok(Settled { answer, evidence, withheld }) => (answer.root.to_json(), evidence, withheld),
            Err(lack) => (lack.rest, lack.evidence, lack.withheld),
        };
        let failed = self.sources.pieces.iter().zip(&self.roots).filter(|(_, root)| root.is_none());
        let unread = failed.map(|(piece, _)| piece.body.clone()).collect();
        let undecided = self.merge().1.conflicts.into_iter().map(|conflict| conflict.path).collect();
        Rest { value, evidence, withheld, unread, undecided }
    }

    fn merge(&self) -> (Part, Merge<'_>) {
        let roots = self.roots.iter().enumerate();
        let claims = roots.filter_map(|(piece, root)| Some(Claim { piece, part: root.as_ref()? })).collect();
        let mut merge = Merge { sources: self.sources, conflicts: Vec::new(), left_out: Vec::new() };
        (merge.value(claims, &Path::default(), None), merge)
    }
}
