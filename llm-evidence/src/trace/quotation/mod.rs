//! What a quotation from the input shows of the value that it is given for. It must bear on that value.

mod arithmetic;
mod bearing;
mod count;
mod date;
mod number;
mod quoted;
mod text;
mod time;

pub use bearing::Bearing;

use crate::input::Input;
use crate::trace::kind::Trace;
use llm_core::__private::{Nature, Part, Stated, on_one_line};
use quoted::Quotation;
use std::ops::Range;

pub fn bearing<Note>(leaf: &Part<Note>, input: &Input, place: Range<usize>) -> Bearing {
    let quotation = Quotation { input, place };
    match Stated::of(leaf) {
        _ if leaf.role.is_verbatim && leaf.role.nature == Nature::Text => {
            Bearing::Corrects(on_one_line(quotation.text()), Trace::Quoted(quotation.place))
        }
        Some(Stated::Number(own)) if leaf.role.nature != Nature::Text => {
            number::bearing(leaf, &own, &quotation)
        }
        Some(Stated::Date(own)) => date::bearing(own, &quotation),
        Some(Stated::Time(own)) => quotation.verdict(time::follows(own, &quotation)),
        Some(Stated::DateTime(day, own)) => quotation.verdict(time::follows_on(day, own, &quotation)),
        _ => text::bearing(leaf.text(), &quotation),
    }
}

/// Whether any quotation could bear on a value. If none could, there is no use in asking for one.
pub fn could_bear_on(leaf: &Part, input: &Input) -> bool {
    match Stated::of(leaf) {
        _ if leaf.role.is_verbatim && leaf.role.nature == Nature::Text => true,
        Some(Stated::Number(own)) if leaf.role.nature != Nature::Text => {
            number::could_follow(&own, &input.field_words(leaf), input)
        }
        Some(Stated::Date(own) | Stated::DateTime(own, _)) => date::could_follow(own, input),
        Some(Stated::Time(_)) => !input.haystack.mentions().is_empty(),
        _ => text::could_rest_on(leaf.text(), input),
    }
}
