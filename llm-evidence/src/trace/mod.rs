//! Facts about a value and the input. Finding one decides nothing.

mod bent;
mod paraphrase;
mod place;
mod quotation;

pub use bent::Originals;
pub use quotation::{Bearing, bearing};

use crate::input::Input;
use llm_core::__private::{Nature, Part, Stated, other_spelling, says_nothing, stated_offset};
use paraphrase::Passages;
use std::cell::LazyCell;
use std::ops::Range;

/// What the input shows of one value, and at which place.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Trace {
    /// The input has this text.
    Quoted(Range<usize>),
    /// The input has this number, date or time in another spelling.
    Converted(Range<usize>),
    /// The input has these words in another order or spacing.
    Paraphrased(Range<usize>),
    /// The value is a reading of these words, as a translation is.
    RestsOn(Range<usize>),
    /// It can be worked out from these words.
    Derived(Range<usize>),
    /// The words that the model quoted for it say something else.
    Contradicted(Range<usize>),
    /// It is a label, a boolean or an `inferred` value, which is not looked for.
    NotSought,
    /// It is empty, or a word for nothing such as `N/A`.
    Blank,
    /// The text lacks it, but an image or a PDF may have it.
    Unsearchable,
    /// The input lacks it, and a grammar may have bent it.
    Bent,
    #[default]
    Nowhere,
}

impl Trace {
    pub fn place(&self) -> Option<&Range<usize>> {
        use Trace::{Contradicted, Converted, Derived, Paraphrased, Quoted, RestsOn};
        match self {
            Quoted(place) | Converted(place) | Paraphrased(place) => Some(place),
            RestsOn(place) | Derived(place) | Contradicted(place) => Some(place),
            _ => None,
        }
    }

    pub fn place_mut(&mut self) -> Option<&mut Range<usize>> {
        use Trace::{Contradicted, Converted, Derived, Paraphrased, Quoted, RestsOn};
        match self {
            Quoted(place) | Converted(place) | Paraphrased(place) => Some(place),
            RestsOn(place) | Derived(place) | Contradicted(place) => Some(place),
            _ => None,
        }
    }

    /// Whether the input has this very value, in any spelling.
    pub fn is_found(&self) -> bool {
        matches!(self, Self::Quoted(_) | Self::Converted(_))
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

/// Looks for the leaves of one answer in the input.
pub fn trace(leaves: &[&Part], input: &Input) -> Vec<Trace> {
    let mut places = input.haystack.find_leaves(leaves);
    for (leaf, places) in leaves.iter().zip(&mut places) {
        if other_spelling(leaf, &input.haystack, places).is_some() {
            *places = Default::default();
        }
    }
    let passages = LazyCell::new(|| Passages::new(&input.haystack));
    let trace = |(leaf, place): (&&Part, Option<Range<usize>>)| match (place, leaf.role.nature) {
        (Some(place), _) => Trace::at(leaf, input, place),
        (None, Nature::Judgement) => Trace::NotSought,
        (None, Nature::Text) if leaf.text().trim().is_empty() => Trace::Blank,
        _ if input.has_media => Trace::Unsearchable,
        (None, Nature::Text) if says_nothing(leaf.text()) => Trace::Blank,
        (None, Nature::Text) => passages.find(leaf.text()).map_or(Trace::Nowhere, Trace::Paraphrased),
        _ => Trace::Nowhere,
    };
    leaves.iter().zip(place::choose(leaves, &places, input.text())).map(trace).collect()
}
