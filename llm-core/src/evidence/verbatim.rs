//! `verbatim` where nothing is withheld: a value that is not in the input is a fault.

use super::input::Input;
use super::{Reason, Status, trace};
use crate::answer::{Answer, Data, Need};
use crate::repair::quote;
use crate::shape::Shape;
use crate::{Fault, FaultKind, ParseError, ParseErrorKind, ParseOptions, Parsed, RepairKind};
use serde::de::DeserializeOwned;

/// `parse_repair` with a source.
pub fn parse<T: DeserializeOwned>(
    shape: &Shape,
    reply: &str,
    options: &ParseOptions<'_>,
    source: &str,
) -> Result<Parsed<T>, ParseError> {
    let mut answer = Answer::read(shape, reply, options)?;
    if answer.root.leaves().iter().any(|leaf| leaf.role.is_verbatim) {
        trace::trace(&mut answer, &Input::new(source), options.level);
    }
    match (answer.faults.take(), check(&mut answer)) {
        (Some(mut error), more) => {
            error.faults.extend(more.err().into_iter().flat_map(|more| more.faults));
            Err(error.shortened())
        }
        (None, Err(error)) => Err(error.shortened()),
        (None, Ok(())) if answer.repairs.level() > options.level => {
            Err(ParseError::beyond(options.level, &answer.repairs))
        }
        (None, Ok(())) => Ok(Parsed { value: answer.build_as(shape)?, repairs: answer.repairs }),
    }
}

/// An optional value that is blank becomes `null`.
pub fn check(answer: &mut Answer) -> Result<(), ParseError> {
    let mut faults = Vec::new();
    for leaf in answer.root.leaves().into_iter().filter(|leaf| leaf.role.is_verbatim) {
        match leaf.finding.status {
            Status::Supported(_) => {}
            Status::Withheld(Reason::Blank) if matches!(leaf.role.need, Need::Nullable | Need::Omittable) => {
                answer.repairs.add_at(RepairKind::Null, &leaf.path, &quote(leaf.text()), "null");
                leaf.data = Data::Null;
                answer.is_edited = true;
            }
            _ => {
                let found = format!("{}, which is not in it", quote(leaf.text()));
                faults.push(Fault::new(
                    FaultKind::NotInInput,
                    leaf.path.clone(),
                    "text copied exactly from the input",
                    found,
                ));
            }
        }
    }
    if faults.is_empty() {
        Ok(())
    } else {
        Err(ParseError { kind: ParseErrorKind::Invalid, faults, unlisted: 0 })
    }
}
