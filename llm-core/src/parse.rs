//! `parse_repair`: a reply and a shape in, a typed value out.

use crate::answer::Answer;
use crate::search::Haystack;
use crate::shape::Shape;
use crate::tape::Text;
use crate::{ParseError, ParseOptions, Parsed, repair, verbatim};
use serde::de::DeserializeOwned;

pub fn parse<T: DeserializeOwned>(
    shape: &Shape,
    reply: &str,
    options: &ParseOptions<'_>,
) -> Result<Parsed<T>, ParseError> {
    let parsed = match options.source {
        Some(source) => with_source(shape, reply, options, source)?,
        // With no input to search, serde reads the tape as it is.
        None => {
            let mut text = Text::new(reply);
            let reading =
                repair::read(shape, &mut text, options).map_err(|failure| failure.error.shortened())?;
            reading.build(&text, options.level)?
        }
    };
    parsed.repairs.trace();
    Ok(parsed)
}

fn with_source<T: DeserializeOwned>(
    shape: &Shape,
    reply: &str,
    options: &ParseOptions<'_>,
    source: &str,
) -> Result<Parsed<T>, ParseError> {
    let mut answer = Answer::read(shape, reply, options)?;
    let source = Haystack::new(source);
    verbatim::respell(&mut answer, &source, options.level);
    let faults = verbatim::check(&mut answer, &source);
    if let Some(error) = repair::with_faults(answer.faults.take(), faults) {
        return Err(error.shortened());
    }
    if answer.repairs.level() > options.level {
        return Err(ParseError::beyond(options.level, &answer.repairs));
    }
    let value = answer.validate(shape).map_err(ParseError::shortened)?.build()?;
    Ok(Parsed { value, repairs: answer.repairs })
}
