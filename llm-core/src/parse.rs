//! `parse_repair`: a reply and a shape in, a typed value out.

use crate::shape::Shape;
use crate::tape::Text;
use crate::{ParseError, ParseOptions, Parsed, evidence, repair};
use serde::de::DeserializeOwned;

pub fn parse<T: DeserializeOwned>(
    shape: &Shape,
    reply: &str,
    options: &ParseOptions<'_>,
) -> Result<Parsed<T>, ParseError> {
    let parsed = match options.source {
        Some(source) => evidence::parse_verbatim(shape, reply, options, source)?,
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
