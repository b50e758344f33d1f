//! The patterns of JSON Schema, which are JavaScript's, on an engine that takes linear time.

use crate::shape::Limits;
use regex::{Regex, RegexBuilder};
use std::collections::HashMap;
use std::sync::Arc;

/// Compiling takes time in proportion to size, so a document gets many small patterns and a few large ones.
const MAX_PATTERNS: usize = 1_000;
const SMALL_BYTES: usize = 128 << 10;
const MAX_LARGE: usize = 32;

/// What Zod writes beside `"format": "duration"`, and a pattern for the same texts that needs no look-around.
const ZOD_DURATION: [&str; 2] = [
    r"^P(?:(\d+W)|(?!.*W)(?=\d|T\d)(\d+Y)?(\d+M)?(\d+D)?(T(?=\d)(\d+H)?(\d+M)?(\d+([.,]\d+)?S)?)?)$",
    concat!(
        r"^P(\d+W|(\d+Y(\d+M)?(\d+D)?|\d+M(\d+D)?|\d+D)|(\d+Y)?(\d+M)?(\d+D)?",
        r"T(\d+H(\d+M)?|\d+M|(\d+H)?(\d+M)?\d+([.,]\d+)?S))$",
    ),
];

pub struct Pattern {
    /// It means the same in JavaScript and in Rust.
    pub text: String,
    pub regex: Regex,
    /// What must, or must not, follow the start of the text.
    pub lookaheads: Vec<(Regex, bool)>,
}

impl Pattern {
    pub fn is_in(&self, text: &str) -> bool {
        self.regex.is_match(text) && self.lookaheads.iter().all(|(ahead, must)| ahead.is_match(text) == *must)
    }
}

#[derive(Default)]
pub struct Compiler {
    known: HashMap<String, Arc<Pattern>>,
    compiled: usize,
    large: usize,
}

impl Compiler {
    pub fn pattern(&mut self, written: &str) -> Result<Arc<Pattern>, String> {
        if let Some(known) = self.known.get(written) {
            return Ok(known.clone());
        }
        let [zod_duration, equivalent] = ZOD_DURATION;
        let text = unambiguous(if written == zod_duration { equivalent } else { written });
        let mut rest = text.clone();
        let mut lookaheads = Vec::new();
        // Zod's emails and Pydantic's decimals start with lookaheads, and each is a pattern of its own.
        while let Some((ahead, must, after)) = leading_lookahead(&rest) {
            lookaheads.push((self.regex(&format!("^(?:{ahead})"))?, must));
            rest = format!("^{after}");
        }
        let pattern = Arc::new(Pattern { regex: self.regex(&rest)?, text, lookaheads });
        self.known.insert(written.into(), pattern.clone());
        Ok(pattern)
    }

    fn regex(&mut self, text: &str) -> Result<Regex, String> {
        self.compiled += 1;
        if self.compiled > MAX_PATTERNS {
            return Err(format!("the schema passes the limit of {MAX_PATTERNS} patterns"));
        }
        let text = Limits::rust_pattern(text);
        let built = match RegexBuilder::new(&text).size_limit(SMALL_BYTES).build() {
            Err(regex::Error::CompiledTooBig(_)) if self.large == MAX_LARGE => {
                return Err(format!("the schema passes the limit of {MAX_LARGE} patterns with long repeats"));
            }
            Err(regex::Error::CompiledTooBig(_)) => {
                self.large += 1;
                Regex::new(&text)
            }
            built => built,
        };
        // The last line of a syntax error is its cause, and the others repeat the pattern.
        built.map_err(|error| error.to_string().lines().last().unwrap_or_default().replace("error: ", ""))
    }
}

/// Respells what is a plain character in JavaScript, and syntax in Rust.
fn unambiguous(pattern: &str) -> String {
    let mut out = String::new();
    let mut in_class = false;
    let mut chars = pattern.chars();
    while let Some(char) = chars.next() {
        match char {
            '\\' => match chars.next() {
                Some(plain @ ('<' | '>')) => out.push(plain),
                escaped => out.extend(['\\'].into_iter().chain(escaped)),
            },
            '[' if in_class => out.push_str(r"\["),
            '&' | '~' | '-' if in_class && out.ends_with(char) => out += &format!(r"\x{:02X}", char as u32),
            _ => {
                in_class = char == '[' || (in_class && char != ']');
                out.push(char);
            }
        }
    }
    out
}

/// Splits `^(?=ahead)after` or `^(?!ahead)after`, and says which it is.
fn leading_lookahead(pattern: &str) -> Option<(&str, bool, &str)> {
    let body = pattern.strip_prefix("^(?=").or(pattern.strip_prefix("^(?!"))?;
    let mut depth = 1;
    let mut in_class = false;
    let mut end = None;
    let mut chars = body.char_indices();
    while let Some((at, char)) = chars.next() {
        match char {
            '\\' => drop(chars.next()),
            '[' | ']' => in_class = char == '[',
            _ if in_class => {}
            '(' => depth += 1,
            ')' => depth -= 1,
            // The lookahead holds for only one side of this.
            '|' if depth == 0 => return None,
            _ => {}
        }
        end = end.or((depth == 0).then_some(at));
    }
    let ahead = &body[..end?];
    let after = &body[end? + 1..];
    (!after.starts_with(['?', '*', '+', '{'])).then_some((ahead, pattern.starts_with("^(?="), after))
}
