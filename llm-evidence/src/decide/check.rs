//! Takes out of a draft all that does not stand, and checks the rest against the type.

use super::verdict::Draft;
use super::{invalid, prune};
use crate::input::Input;
use crate::report::Withheld;
use llm_core::__private::{Valid, shape_of};
use llm_core::{DynamicType, ParseError, Path};

/// Taking out an invalid value can make the one around it invalid, and so on outwards.
const MAX_ROUNDS: usize = 8;

#[derive(Default)]
pub struct Checked {
    pub withheld: Vec<Withheld>,
    /// The required fields that have no value.
    pub lacking: Vec<Path>,
    /// `None` if a field is lacking, and nothing else is wrong.
    pub valid: Option<Result<Valid, ParseError>>,
    /// The first faults that showed only once values had been taken out or put in.
    pub late_faults: Option<ParseError>,
}

/// `faults` are those of the model's answer.
pub fn check(ty: &DynamicType, draft: &mut Draft, faults: Option<&ParseError>, input: &Input) -> Checked {
    let mut checked = Checked::default();
    let mut faults = faults.cloned();
    for round in 1.. {
        let fatal =
            faults.filter(|error| round > MAX_ROUNDS || invalid::withhold(draft, &error.faults).is_err());
        checked.lacking = prune::prune(draft, input, &mut checked.withheld);
        if fatal.is_some() || !checked.lacking.is_empty() {
            checked.valid = fatal.map(Err);
            break;
        }
        match draft.validate(shape_of(ty)) {
            Ok(valid) => return Checked { valid: Some(Ok(valid)), ..checked },
            Err(error) => faults = Some(error),
        }
        checked.late_faults = checked.late_faults.or_else(|| faults.clone());
    }
    checked
}
