//! The rules for the names in a formula.

use super::class::same;
use super::facts::{Core, Facts, Outline};
use super::message::{Diagnostic, Message};

/// A path of a formula, and the facts of the field that it starts with.
pub struct Operand<'a>(pub &'a [&'a str], pub Facts);

/// Where an operand leads.
struct Destination {
    core: Core,
    lists: usize,
    /// How many of its names lead to the list.
    list_at: usize,
}

impl Operand<'_> {
    /// The error is the position of a name that is no field.
    const fn follow(&self) -> Result<Destination, usize> {
        let Self(names, facts) = self;
        let mut end = Destination { core: facts.outline.core, lists: facts.outline.lists, list_at: 1 };
        let mut at = 1;
        while at < names.len() && !matches!(end.core, Core::Unknown) {
            let Some(next) = end.core.member(names[at]) else { return Err(at) };
            at += 1;
            if end.lists == 0 {
                end.list_at = at;
            }
            end.lists += next.lists;
            end.core = next.core;
        }
        Ok(end)
    }

    /// Appends the first `count` names.
    const fn write(&self, mut message: Message, count: usize) -> Message {
        let mut at = 0;
        while at < count {
            message = message.and(if at == 0 { "" } else { "." }).and(self.0[at]);
            at += 1;
        }
        message
    }

    const fn report(&self, text: &str) -> Message {
        self.write(Message::new("`"), self.0.len()).and("` ").and(text)
    }

    const fn starts_like(&self, other: &Self, mut count: usize) -> bool {
        while count > 0 && same(self.0[count - 1], other.0[count - 1]) {
            count -= 1;
        }
        count == 0
    }
}

pub const fn takes_equals(facts: Facts) -> Diagnostic {
    match facts.outline {
        Outline { lists: 0, core: Core::Number | Core::Unknown } => None,
        _ => Some(Message::new("`equals` needs a number: put it on the field that holds the result")),
    }
}

/// An operand inside a `sum`.
pub const fn row_operand(operand: Operand<'_>) -> Diagnostic {
    Some(match operand.follow() {
        Err(at) => {
            let message = operand.write(Message::new("`"), at).and("` has no field `").and(operand.0[at]);
            message.and("`: write the name that the field has in Rust")
        }
        Ok(Destination { core: Core::Record(_) | Core::Other, .. }) => {
            operand.report("is not a number: a formula takes integers, floats and decimals")
        }
        Ok(Destination { lists: 2.., .. }) => {
            operand.report("goes through two lists: give each row a field for its own sum")
        }
        Ok(_) => return None,
    })
}

/// An operand outside any `sum`.
pub const fn plain_operand(operand: Operand<'_>) -> Diagnostic {
    match operand.follow() {
        Ok(Destination { core: Core::Number | Core::Unknown, lists: 1, .. }) => {
            Some(operand.write(operand.report("is in a list: write `sum("), operand.0.len()).and(")`"))
        }
        _ => row_operand(operand),
    }
}

/// The operands of one `sum`.
pub const fn one_list(mut operands: &[Operand<'_>]) -> Diagnostic {
    let mut list: Option<(&Operand<'_>, usize)> = None;
    while let [operand, rest @ ..] = operands {
        match (operand.follow(), list) {
            // A wrong name has an error of its own.
            (Err(_) | Ok(Destination { core: Core::Unknown, .. }), _) => return None,
            (Ok(Destination { lists: 0, .. }), _) => {}
            (Ok(end), None) => list = Some((operand, end.list_at)),
            (Ok(end), Some((first, count))) if end.list_at == count && operand.starts_like(first, count) => {}
            _ => return Some(Message::new("this `sum` names two lists: give each a `sum` of its own")),
        }
        operands = rest;
    }
    match list {
        Some(_) => None,
        None => {
            Some(Message::new("`sum` needs a list, as in `sum(lines.amount)`: add single fields with `+`"))
        }
    }
}
