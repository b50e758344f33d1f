//! Finds the answer in a reply, in one pass from left to right.

mod bare;
mod candidate;
mod prose;
mod reasoning;

use super::conform::compare;
use super::names::is_blank;
use super::{Failure, Fault, ParseError, ParseErrorKind, ParseOptions, Reading, RepairKind, Repairs};
use crate::shape::Shape;
use crate::tape::{Text, Value};
use candidate::{Candidate, Reader, Standing};
use reasoning::Side;

pub fn answer(shape: &Shape, text: &mut Text<'_>, options: &ParseOptions<'_>) -> Result<Reading, Failure> {
    let reply = text.reply;
    // A node takes two bytes of the reply at least, so doubling this never overshoots by much.
    let spare =
        Vec::with_capacity(if reply.len() < 64 << 10 { reply.len() / 4 } else { reply.len() / 8 } + 8);
    let mut search = Search {
        reply,
        reader: Reader { shape, text, options, spare, rest: None },
        found: Found::default(),
        skipped: Repairs::default(),
        pos: 0,
        start: 0,
    };
    search.run().and_then(|()| search.finish()).map_err(|error| {
        let rest = search.reader.rest.filter(|(_, own)| *own == error).map(|(reading, _)| Box::new(reading));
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

#[inline]
fn next_of_interest(text: &str) -> Option<usize> {
    text.bytes()
        .position(|byte| matches!(byte, b'{' | b'[' | b'}' | b']' | b'<' | b'`' | b'T' | b'.' | 0xe2 | 0xef))
}

struct Search<'s, 'a> {
    reply: &'a str,
    reader: Reader<'s, 'a>,
    found: Found,
    /// The reasoning that was passed over.
    skipped: Repairs,
    pos: usize,
    /// Where the text after the reasoning starts.
    start: usize,
}

#[derive(Default)]
struct Found {
    answer: Option<Candidate>,
    last_resort: Option<Candidate>,
    /// Why no answer can be trusted any more.
    doubt: Option<ParseError>,
    /// The end of the last candidate that stood as an answer.
    end: usize,
    /// The end of the last that was more than noise.
    seen: usize,
    /// Brackets that prose has opened.
    open: usize,
    /// An unmatched closer is surplus up to here, and after that the end of more data.
    surplus_end: usize,
}

impl Search<'_, '_> {
    fn run(&mut self) -> Result<(), ParseError> {
        let (reply, mut may_be_string) = (self.reply, true);
        loop {
            let rest = &reply[self.pos..];
            let head = rest.trim_ascii_start();
            if may_be_string
                && !head.starts_with(['{', '['])
                && !head.starts_with("```json\n{")
                && reasoning::mark(head).is_none()
            {
                may_be_string = false;
                if let Some(string) = self.reader.whole_string(self.pos) {
                    self.consider(string);
                    return Ok(());
                }
            }
            let Some(skip) = next_of_interest(rest) else { return Ok(()) };
            self.pos += skip;
            let rest = &reply[self.pos..];
            match reasoning::mark(rest) {
                Some(mark) if mark.side == Side::Closes => self.restart(self.pos + mark.len),
                Some(mark) => self.skip_reasoning(reasoning::block_len(rest, mark))?,
                None if rest.starts_with(['{', '[', '｛', '［']) => {
                    may_be_string = false;
                    self.candidate()?;
                }
                None => {
                    may_be_string = false;
                    if rest.starts_with(['}', ']']) {
                        self.closer();
                    }
                    self.pos += rest.chars().next().map_or(1, char::len_utf8);
                }
            }
        }
    }

    fn skip_reasoning(&mut self, len: Option<usize>) -> Result<(), ParseError> {
        let len = len.ok_or_else(|| {
            ParseError::new(
                ParseErrorKind::Truncated,
                "an answer after the reasoning",
                "the end of the reply",
            )
        })?;
        self.skipped.add(RepairKind::Reasoning, &self.reply[self.pos..self.pos + len], "");
        self.pos += len;
        if self.found.answer.is_none() {
            self.start = self.pos;
        }
        Ok(())
    }

    /// A closer with no opener: all before it was reasoning.
    fn restart(&mut self, at: usize) {
        self.skipped.add(RepairKind::Reasoning, &self.reply[self.start..at], "");
        (self.found, self.pos, self.start) = (Found::default(), at, at);
    }

    fn candidate(&mut self) -> Result<(), ParseError> {
        let candidate = self.reader.read(self.pos);
        let text = &self.reply[candidate.span.clone()];
        if let Err(error) = &candidate.outcome {
            if error.kind == ParseErrorKind::Limit {
                return Err(error.clone());
            }
            // A draft that breaks off runs on into the end of its reasoning. A string that merely
            // mentions the tag has no line break beside it.
            let is_first = self.reply[self.start..self.pos].trim_start_matches(is_blank).is_empty();
            let closer = reasoning::closers(text).rfind(|(at, mark)| {
                !is_first || text[..*at].ends_with('\n') || text[at + mark.len..].starts_with('\n')
            });
            if let Some((at, mark)) = closer {
                self.restart(self.pos + at + mark.len);
                return Ok(());
            }
        }
        if candidate.standing == Standing::Noise {
            self.found.open +=
                text.matches(['{', '[']).count().saturating_sub(text.matches(['}', ']']).count());
        }
        self.pos = candidate.span.end;
        self.consider(candidate);
        Ok(())
    }

    fn closer(&mut self) {
        let Found { answer, doubt, end, open, surplus_end, .. } = &mut self.found;
        if *open > 0 {
            *open -= 1;
        } else if answer.is_some() && doubt.is_none() {
            if self.reply[*surplus_end..self.pos].contains(|char: char| char.is_alphanumeric() || char == '"')
                && !self.reply[..self.pos].ends_with([':', '-'])
            {
                *doubt = Some(prose::outside(&self.reply[*end..=self.pos]));
            }
            *surplus_end = self.pos;
        }
    }

    fn consider(&mut self, mut new: Candidate) {
        let (reply, found) = (self.reply, &mut self.found);
        if found.doubt.is_some() {
            return;
        }
        let between = reply.get(found.seen..new.span.start).unwrap_or_default();
        if new.standing != Standing::Noise {
            found.seen = new.span.end;
        }
        match (new.standing, &found.answer) {
            (Standing::Answer, _) | (Standing::Aside, Some(_))
                if new.outcome.is_ok() || new.standing == Standing::Answer => {}
            (Standing::LastResort, _) => {
                if found.answer.is_some() && prose::announces_correction(between) {
                    found.doubt = Some(two_answers(Vec::new()));
                }
                if found.last_resort.as_ref().is_none_or(|old| old.outcome.is_err()) {
                    found.last_resort = Some(new);
                }
                return;
            }
            _ => return,
        }
        let (before, after) = (&reply[..new.span.start], &reply[new.span.end..]);
        if let Ok(reading) = &new.outcome
            && !(before.is_empty() && after.is_empty())
            && let Some(error) =
                prose::leaves_out(self.reader.shape, before, after, new.is_record, &reading.nodes)
        {
            new.outcome = Err(error);
        }
        (found.end, found.surplus_end, found.open) = (new.span.end, new.span.end, 0);
        let Some(old) = &found.answer else {
            found.answer = Some(new);
            return;
        };
        let doubt = match (&old.outcome, &new.outcome) {
            (Ok(old), Ok(new)) => {
                compare(Value::first(&old.nodes), Value::first(&new.nodes), self.reader.text)
                    .is_ne()
                    .then(|| two_answers(Vec::new()))
            }
            (Ok(_), Err(error)) => Some(error.clone()),
            (Err(error), Ok(_)) if new.is_record || new.standing == Standing::Aside => Some(error.clone()),
            (Err(error), Ok(_))
                if !prose::announces_correction(between)
                    && !starts_again(&reply[old.span.clone()], &reply[new.span.clone()]) =>
            {
                Some(two_answers(error.faults.clone()))
            }
            (Err(_), _) => {
                found.answer = Some(new);
                None
            }
        };
        found.doubt = doubt;
    }

    fn finish(&mut self) -> Result<Reading, ParseError> {
        if let Some(doubt) = self.found.doubt.take() {
            return Err(doubt);
        }
        let last_resort = self.found.last_resort.take_if(|candidate| candidate.outcome.is_ok());
        let chosen = self
            .found
            .answer
            .take()
            .or(last_resort)
            .or_else(|| self.reader.without_brackets(self.start))
            .or(self.found.last_resort.take());
        let Candidate { span, outcome, .. } = chosen.ok_or_else(|| self.reader.no_value())?;
        let mut reading = outcome?;
        if let Some(retraction) = prose::retraction(&self.reply[self.found.end.max(span.end)..]) {
            return Err(retraction);
        }
        prose::record_skipped(self.reply.get(self.start..span.start).unwrap_or_default(), &mut self.skipped);
        prose::record_skipped(&self.reply[span.end..], &mut self.skipped);
        reading.repairs.prepend(std::mem::take(&mut self.skipped));
        Ok(reading)
    }
}

fn two_answers(mut faults_of_first: Vec<Fault>) -> ParseError {
    let mut error = ParseError::new(ParseErrorKind::Ambiguous, "one answer", "two that differ");
    faults_of_first.truncate(ParseError::MAX_FAULTS - 1);
    error.faults.append(&mut faults_of_first);
    error
}

/// Whether the model broke off and wrote the same again, in full.
fn starts_again(broken: &str, whole: &str) -> bool {
    let mut whole = whole.chars().filter(|char| !char.is_whitespace());
    broken.chars().filter(|char| !char.is_whitespace()).all(|char| whole.next() == Some(char))
}
