//! What one candidate is worth by its trace alone.

use crate::candidate::{Origin, Reader};
use crate::policy::{Job, Policy};
use crate::report::{Reason, Support};
use crate::trace::Trace;
use llm_core::__private::{Answer, Need, Part};
use llm_core::Fault;
use std::ops::Range;

/// An answer that is being decided.
pub type Draft = Answer<Verdict>;

/// A part of a draft.
pub type Leaf = Part<Verdict>;

#[derive(Clone, Default)]
pub struct Verdict {
    pub origin: Origin,
    pub status: Status,
    pub confidence: Option<f32>,
    /// How likely a tagger thinks the value, if it reads such values.
    pub tagger_chance: Option<f32>,
    /// What makes it invalid, if that is why it is withheld.
    pub fault: Option<Box<Fault>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Status {
    /// The input has no trace of it so far. It is withheld, unless a second look finds one.
    #[default]
    Open,
    Supported(Support),
    Withheld(Reason),
}

impl Verdict {
    pub fn of<Note>(leaf: &Part<Note>, origin: &Origin, policy: &Policy) -> Self {
        let status = match status(leaf, origin) {
            _ if policy.leaks.as_ref().is_some_and(|leaks| leaks.explains(leaf, &origin.trace)) => {
                Status::Withheld(Reason::NotInInput)
            }
            // Instructions may ask for anything, so what is not found is taken as the model's judgement.
            Status::Open | Status::Withheld(Reason::Blank)
                if policy.job == Job::Instructed
                    && !leaf.role.is_verbatim
                    && origin.trace.place().is_none() =>
            {
                Status::Supported(Support::Inferred)
            }
            status => status,
        };
        Self {
            origin: origin.clone(),
            status,
            confidence: origin.probability,
            tagger_chance: None,
            fault: None,
        }
    }

    pub fn place(&self) -> Option<&Range<usize>> {
        self.origin.trace.place()
    }

    pub fn is_supported(&self) -> bool {
        matches!(self.status, Status::Supported(_))
    }

    /// Whether it stands, and the input has this very value.
    pub fn is_found(&self) -> bool {
        self.is_supported() && self.origin.trace.is_found()
    }

    pub fn is_quoted(&self) -> bool {
        self.status == Status::Supported(Support::Quoted)
    }

    pub(super) fn withhold(&mut self, reason: Reason) {
        self.status = Status::Withheld(reason);
    }
}

fn status<Note>(leaf: &Part<Note>, origin: &Origin) -> Status {
    use Status::{Open, Supported, Withheld};
    let role = &leaf.role;
    let was_asked = origin.reader == Reader::SecondLook;
    match origin.trace {
        Trace::Quoted(_) | Trace::Converted(_) if leaf.loses_digits() => Withheld(Reason::TooPrecise),
        Trace::Quoted(_) => Supported(Support::Quoted),
        Trace::Converted(_) => Supported(Support::Converted),
        Trace::NotSought => Supported(Support::Inferred),
        Trace::Unsearchable => Supported(Support::Unchecked),
        // Empty text claims nothing, and it is the only way to say so where the type takes no `null`.
        Trace::Blank
            if leaf.text().trim().is_empty()
                && !role.is_verbatim
                && matches!(role.need, Need::Required | Need::Item) =>
        {
            Supported(Support::Inferred)
        }
        Trace::Blank => Withheld(Reason::Blank),
        Trace::Invalid => Withheld(Reason::Invalid),
        Trace::Contradicted(_) => Withheld(Reason::Contradicted),
        Trace::Paraphrased(_) if !role.is_verbatim => Supported(Support::Paraphrased),
        Trace::RestsOn(_) | Trace::Derived(_) if !role.is_verbatim => Supported(Support::Inferred),
        Trace::Ambiguous(_) if was_asked => Withheld(Reason::Ambiguous),
        _ if was_asked => Withheld(Reason::NotInInput),
        _ => Open,
    }
}
