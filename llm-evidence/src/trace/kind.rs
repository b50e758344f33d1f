//! The kinds of trace.

use crate::input::Input;
use llm_core::__private::{Part, Stated, stated_offset};
use std::ops::Range;

/// What the input shows of one value, and at which place.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Trace {
    /// The input has this text.
    Quoted(Range<usize>),
    /// The input has this number, date, time or currency in another spelling.
    Converted(Range<usize>),
    /// The input has these words in another order or spacing.
    Paraphrased(Range<usize>),
    /// The value is a reading of these words, as a translation is, or `coke` for `cokes`.
    RestsOn(Range<usize>),
    /// Code has worked it out again from these words.
    Derived(Range<usize>),
    /// The words that the model quoted for it say something else.
    Contradicted(Range<usize>),
    /// The input lacks it, but these words are a few edits away.
    NearMiss(Range<usize>),
    /// It is a copy of these words, which can be read as more than one date or number.
    Ambiguous(Range<usize>),
    /// It is a label, a boolean or an `inferred` value, which is not looked for.
    NotSought,
    /// It is empty, or a word for nothing such as `N/A`.
    Blank,
    /// It is not of its type.
    Invalid,
    /// The text lacks it, but an image or a PDF may have it.
    Unsearchable,
    /// The input lacks it, and has no words that could bear on it.
    Unquotable,
    /// The input lacks it.
    #[default]
    Nowhere,
}

impl Trace {
    /// The words that the value rests on, or that contradict it.
    pub fn place(&self) -> Option<&Range<usize>> {
        use Trace::{Ambiguous, Contradicted, Converted, Derived, Paraphrased, Quoted, RestsOn};
        match self {
            Quoted(place) | Converted(place) | Paraphrased(place) | Ambiguous(place) => Some(place),
            RestsOn(place) | Derived(place) | Contradicted(place) => Some(place),
            _ => None,
        }
    }

    pub fn place_mut(&mut self) -> Option<&mut Range<usize>> {
        use Trace::{Ambiguous, Contradicted, Converted, Derived, Paraphrased, Quoted, RestsOn};
        match self {
            Quoted(place) | Converted(place) | Paraphrased(place) | Ambiguous(place) => Some(place),
            RestsOn(place) | Derived(place) | Contradicted(place) => Some(place),
            _ => None,
        }
    }

    /// Whether the input has this very value, in any spelling.
    pub fn is_found(&self) -> bool {
        matches!(self, Self::Quoted(_) | Self::Converted(_))
    }

    /// Whether the value was looked for, and not found.
    pub fn is_lacking(&self) -> bool {
        matches!(self, Self::NearMiss(_) | Self::Unquotable | Self::Nowhere)
    }

    /// For a value that is known to stand at a place.
    pub fn at<Note>(leaf: &Part<Note>, input: &Input, place: Range<usize>) -> Self {
        if input.text()[place.clone()] == *leaf.text() {
            return Self::Quoted(place);
        }
        match Stated::of(leaf) {
            // The zone is the model's own idea.
            Some(Stated::Time(time) | Stated::DateTime(_, time))
                if time.offset_minutes.is_some() && stated_offset(&input.haystack, &place).is_none() =>
            {
                Self::RestsOn(place)
            }
            Some(_) => Self::Converted(place),
            None => Self::Quoted(place),
        }
    }
}
