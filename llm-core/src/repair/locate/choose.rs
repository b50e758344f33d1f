//! Weighs candidates against each other, and the last one standing against the rest of the reply.

use super::candidate::{Candidate, Standing};
use super::{Search, omission, prose};
use crate::repair::conform::compare;
use crate::repair::{Fault, ParseError, ParseErrorKind, Reading};
use crate::tape::Value;

#[derive(Default)]
pub struct Found<'a> {
    pub answer: Option<Candidate>,
    pub last_resort: Option<Candidate>,
    /// Why no answer can be trusted any more.
    pub doubt: Option<ParseError>,
    /// The end of the last candidate that stood as an answer.
    pub end: usize,
    /// The end of the last reasoning, or of the last candidate that was more than noise.
    pub prose_start: usize,
    /// The values that prose gives to fields.
    pub claims: Vec<&'a str>,
    /// Lines of prose that start with the key of a field, and give it a value.
    pub field_lines: Vec<&'a str>,
    /// Brackets that prose has opened.
    pub open: usize,
}

impl Search<'_, '_> {
    /// A closer that ends no bracket is surplus, unless it ends data whose opener is lost.
    pub(super) fn closer(&mut self) {
        let before = &self.reply[self.found.end..self.pos];
        let found = &mut self.found;
        let last = before.trim_end().chars().next_back();
        if found.open > 0 {
            found.open -= 1;
        } else if found.answer.is_some() && last.is_some_and(|last| !"}]:-`,;".contains(last)) {
            found.doubt.get_or_insert_with(|| prose::outside(before));
        } else if last.is_some_and(|last| last == '"' || last.is_ascii_digit()) {
            found.claims.push(&self.reply[found.end..=self.pos]);
        }
        self.pos += 1;
    }

    pub(super) fn consider(&mut self, mut new: Candidate) {
        let reply = self.reply;
        let between = self.pass_over(new.span.clone());
        let found = &mut self.found;
        match new.standing {
            _ if found.doubt.is_some() => return,
            Standing::Answer => {}
            Standing::Aside if found.answer.is_some() && new.outcome.is_ok() => {}
            Standing::LastResort => {
                let is_correction = found.answer.is_some() && prose::announces_correction(between);
                found.doubt = is_correction.then(|| two_answers(&[]));
                found.last_resort = found.last_resort.take().filter(|old| old.outcome.is_ok()).or(Some(new));
                return;
            }
            _ => return,
        }
        if let Some(error) = omission::around(self.shape, reply, &new) {
            new.outcome = Err(error);
        }
        found.end = new.span.end;
        found.open = 0;
        let Some(old) = &found.answer else { return found.answer = Some(new) };
        let is_replaced = || prose::announces_correction(between) || starts_again(reply, old, &new);
        found.doubt = match (&old.outcome, &new.outcome) {
            (Ok(old), Ok(new)) => {
                let order = compare(Value::first(&old.nodes), Value::first(&new.nodes), self.text);
                order.is_ne().then(|| two_answers(&[]))
            }
            (Ok(_), Err(error)) => Some(error.clone()),
            (Err(error), Ok(_)) if new.is_record || new.standing == Standing::Aside => Some(error.clone()),
            (Err(error), Ok(_)) if !is_replaced() => Some(two_answers(&error.faults)),
            (Err(_), _) => return found.answer = Some(new),
        };
    }

    pub(super) fn finish(&mut self) -> Result<Reading, ParseError> {
        self.found.doubt.take().map_or(Ok(()), Err)?;
        match self.found.answer {
            Some(_) => drop(self.pass_over(self.reply.len()..self.reply.len())),
            None => {
                self.found.claims.clear();
                self.found.field_lines.clear();
            }
        }
        let last_resort = self.found.last_resort.take_if(|candidate| candidate.outcome.is_ok());
        let chosen = self.found.answer.take().or(last_resort).or_else(|| self.without_brackets());
        let chosen = chosen.or_else(|| self.found.last_resort.take());
        let Candidate { span, outcome, keywords, .. } = chosen.ok_or_else(|| self.no_value())?;
        let mut reading = outcome?;
        let before = self.reply.get(self.start..span.start).unwrap_or_default();
        let after = &self.reply[self.found.end.max(span.end)..];
        let retraction = if keywords.after { prose::retraction(after) } else { None };
        let rival = || self.rival(&reading, before, after, keywords).map(prose::outside);
        retraction.or_else(|| prose::unfinished(before, after)).or_else(rival).map_or(Ok(()), Err)?;
        prose::record_skipped(before, &mut self.skipped);
        prose::record_skipped(&self.reply[span.end..], &mut self.skipped);
        reading.repairs.prepend(std::mem::take(&mut self.skipped));
        Ok(reading)
    }
}

fn two_answers(faults_of_first: &[Fault]) -> ParseError {
    let mut error = ParseError::new(ParseErrorKind::Ambiguous, "one answer", "two that differ");
    error.faults.extend(faults_of_first.iter().take(ParseError::MAX_FAULTS - 1).cloned());
    error
}

/// Whether the model broke off and wrote the same again, in full.
fn starts_again(reply: &str, broken: &Candidate, whole: &Candidate) -> bool {
    let chars = |of: &Candidate| reply[of.span.clone()].chars().filter(|char| !char.is_whitespace());
    let mut whole = chars(whole);
    chars(broken).all(|char| whole.next() == Some(char))
}
