//! Finds the answer in a reply, in one pass from left to right.

mod bare;
mod candidate;
mod choose;
mod keywords;
mod leaks;
mod omission;
mod outside;
mod prose;
mod reasoning;

use super::ParseErrorKind::{Limit, Truncated};
use super::syntax::{call_at, elements_at, parameter_at};
use super::{Failure, ParseError, ParseOptions, Reading, RepairKind, Repairs, names};
use crate::notation::is_blank;
use crate::shape::Shape;
use crate::tape::{Node, Text};
use candidate::Standing;
use choose::Found;
use reasoning::Side;
use std::cell::OnceCell;

struct Search<'s, 'a> {
    shape: &'s Shape,
    parts: OnceCell<Vec<&'s Shape>>,
    options: &'s ParseOptions<'s>,
    reply: &'a str,
    text: &'s mut Text<'a>,
    /// Room for the next tape.
    spare: Vec<Node>,
    /// What could be read of the last value that was invalid, with the error that it gave.
    rest: Option<(Reading, ParseError)>,
    found: Found<'a>,
    /// The reasoning that was passed over.
    skipped: Repairs,
    pos: usize,
    /// Where the text after the reasoning starts.
    start: usize,
}

pub fn answer(shape: &Shape, text: &mut Text<'_>, options: &ParseOptions<'_>) -> Result<Reading, Failure> {
    let reply = text.reply;
    // A node takes two bytes of the reply at least, so doubling this never overshoots by much.
    let capacity = match reply.len() {
        // Allocators are fastest below 1 KiB.
        ..1_000 => 1_000 / size_of::<Node>(),
        len @ ..64_000 => len / 4,
        len => len / 8,
    };
    let mut search = Search {
        shape,
        parts: OnceCell::new(),
        options,
        reply,
        text,
        spare: Vec::with_capacity(capacity),
        rest: None,
        found: Found::default(),
        skipped: Repairs::default(),
        pos: 0,
        start: 0,
    };
    search.run().and_then(|()| search.finish()).map_err(|error| {
        let rest = search.rest.filter(|(_, own)| *own == error).map(|(reading, _)| Box::new(reading));
        Failure { error, rest }
    })
}

/// Where the first list or object after any reasoning starts, in a reply that is still arriving.
pub fn first_opener(reply: &str) -> Option<usize> {
    let mut pos = 0;
    loop {
        pos += next_of_interest(&reply[pos..])?;
        pos += match reasoning::mark(&reply[pos..]) {
            Some(mark) if mark.side == Side::Opens => reasoning::block_len(&reply[pos..], mark)?,
            None if reply[pos..].starts_with(['{', '[']) => return Some(pos),
            _ => reply[pos..].chars().next()?.len_utf8(),
        };
    }
}

/// The position of the next bracket, or of what may start a mark of reasoning.
fn next_of_interest(text: &str) -> Option<usize> {
    const IS_OF_INTEREST: [bool; 256] = byte_set(b"{[}](<`T.\xe2\xef");
    let bytes = text.as_bytes();
    let mut at = 0;
    loop {
        at += bytes[at..].iter().position(|byte| IS_OF_INTEREST[usize::from(*byte)])?;
        // These three are common in prose, and seldom start a mark.
        if !matches!(bytes[at], b'T' | b'.' | b'`') || reasoning::may_start_untagged(&bytes[at..]) {
            return Some(at);
        }
        at += 1;
    }
}

const fn byte_set(mut bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [byte, rest @ ..] = bytes {
        set[*byte as usize] = true;
        bytes = rest;
    }
    set
}

impl Search<'_, '_> {
    fn run(&mut self) -> Result<(), ParseError> {
        let reply = self.reply;
        let mut may_be_string = true;
        let mut is_first = true;
        loop {
            let head = if may_be_string { reply[self.pos..].trim_ascii_start() } else { "" };
            if may_be_string && reasoning::mark(head).is_none() {
                may_be_string = false;
                if let Some(string) = self.whole_string(head) {
                    self.found.prose_start = reply.len();
                    self.found.answer = Some(string);
                    return Ok(());
                }
            }
            let Some(skip) = next_of_interest(&reply[self.pos..]) else { return Ok(()) };
            self.pos += skip;
            let rest = &reply[self.pos..];
            match reasoning::mark(rest) {
                Some(mark) if mark.side == Side::Closes => self.restart(self.pos + mark.len),
                Some(mark) => self.skip_reasoning(reasoning::block_len(rest, mark))?,
                None if rest.starts_with(['{', '[', '｛', '［']) || self.starts_call(rest) => {
                    self.candidate(std::mem::take(&mut is_first))?
                }
                None if rest.starts_with(['}', ']']) => self.closer(),
                None => self.pos = reply.ceil_char_boundary(self.pos + 1),
            }
        }
    }

    /// Whether `rest` starts the arguments of a call: XML, or a field's name after `Name(`.
    fn starts_call(&self, rest: &str) -> bool {
        let before = &self.reply[self.found.prose_start.min(self.pos)..self.pos];
        if rest.starts_with('(') {
            let has_name = before.ends_with(char::is_alphanumeric);
            return has_name && call_at(rest).is_some_and(|(_, key)| self.is_field(key));
        }
        rest.starts_with('<')
            && (parameter_at(rest).is_some()
                || (elements_at(rest, self.shape) && prose::may_open_elements(before)))
    }

    /// The shape and all that it holds.
    fn parts(&self) -> &[&Shape] {
        self.parts.get_or_init(|| names::parts(self.shape))
    }

    /// Whether a key names a field at any depth.
    fn is_field(&self, key: &str) -> bool {
        self.parts().iter().any(|part| names::under_key(part, key).is_some())
    }

    fn skip_reasoning(&mut self, len: Option<usize>) -> Result<(), ParseError> {
        let cut = || ParseError::new(Truncated, "an answer after the reasoning", "the end of the reply");
        let end = self.pos + len.ok_or_else(cut)?;
        self.skipped.add(RepairKind::Reasoning, &self.reply[self.pos..end], "");
        self.pass_over(self.pos..end);
        self.pos = end;
        self.start = if self.found.answer.is_none() { end } else { self.start };
        Ok(())
    }

    /// A closer with no opener: all before it was reasoning.
    fn restart(&mut self, at: usize) {
        self.skipped.add(RepairKind::Reasoning, &self.reply[self.start..at], "");
        self.found = Found { prose_start: at, ..Found::default() };
        self.pos = at;
        self.start = at;
    }

    fn candidate(&mut self, is_first: bool) -> Result<(), ParseError> {
        let lines = (is_first && self.pos > self.start).then(|| self.lines_around_bracket()).flatten();
        let mut new = lines.unwrap_or_else(|| self.read());
        let text = &self.reply[self.pos..new.span.end];
        let after = &self.reply[new.span.end..];
        if let Err(error) = &new.outcome {
            // A draft that breaks off runs on into the end of its reasoning. A string that merely
            // mentions the tag has no line break beside it.
            let has_lead = !self.reply[self.start..self.pos].trim_end_matches(is_blank).is_empty();
            let closer = reasoning::closers(text).rfind(|(at, mark)| {
                has_lead || text[..*at].ends_with('\n') || text[at + mark.len..].starts_with('\n')
            });
            if error.kind == Limit {
                return Err(error.clone());
            } else if let Some((at, mark)) = closer {
                self.restart(self.pos + at + mark.len);
                return Ok(());
            }
        }
        self.pos = new.span.end;
        if new.standing == Standing::Noise {
            let count = |brackets| text.matches::<[char; 2]>(brackets).count();
            self.found.open += count(['{', '[']).saturating_sub(count(['}', ']']));
            return Ok(());
        } else if self.found.open > 0 && after.trim_start().starts_with(['}', ']', ',']) {
            // It is a piece of something larger that could not be read.
            new.outcome = Err(prose::outside(after));
        }
        self.consider(new);
        Ok(())
    }
}
