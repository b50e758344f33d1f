//! Numbers within a text.
//!
//! Each is first read by itself, then in the light of the others, and last given its sign.

mod amount;
mod figures;
mod fraction;
mod range;
mod remainder;
mod scale;
mod separators;
mod sign;

use super::token::{Cursor, Kind};
use super::{Mention, chinese, english};
use amount::Amount;

/// The numbers read so far, in the order of the text.
#[derive(Default)]
pub struct Numbers<'t> {
    amounts: Vec<Amount<'t>>,
    /// The groups of digits in dates and times, which have no sign and no scale.
    groups: Vec<Mention>,
}

impl<'t> Numbers<'t> {
    /// Reads a fraction, and gives its end unless its parts may also be a date or numbers of their own.
    pub fn read_fraction(&mut self, start: Cursor<'t>) -> Option<Cursor<'t>> {
        let fraction = fraction::read(start)?;
        let mut end = fraction.end;
        if let Some(value) = fraction.value {
            let amount = Amount { scale: scale::read(start, end), ..Amount::new(fraction.start, end, value) };
            end = amount.after_scale();
            self.amounts.push(amount);
        }
        fraction.is_certain.then_some(end)
    }

    /// Reads one group of digits in a date or a time.
    pub fn read_group(&mut self, start: Cursor<'t>) -> Cursor<'t> {
        let end = start.next();
        self.groups.push(Mention::number(start.span_to(end), figures::value(start, end, None)));
        end
    }

    /// Reads a number in digits or in words, and gives the place after it.
    pub fn read(&mut self, start: Cursor<'t>) -> Option<Cursor<'t>> {
        let end = if start.is_figures() {
            figures::read(start, &mut self.amounts)
        } else {
            let (first, end, value) = match start.kind()? {
                Kind::Word(_) => english::read(start)?,
                _ => chinese::read(start).map(|(value, end)| (start, end, value))?,
            };
            self.amounts.push(Amount::new(first, end, value));
            end
        };
        let remainder = self.amounts.last().filter(|last| last.end.at == end.at).and_then(remainder::read);
        let Some((whole, is_certain)) = remainder else { return Some(sign::below_zero(end).unwrap_or(end)) };
        let end = if is_certain { whole.end } else { end };
        if is_certain {
            self.amounts.pop();
        }
        self.amounts.push(whole);
        Some(end)
    }

    pub fn finish(mut self, text: &str, found: &mut Vec<Mention>) {
        separators::narrow(&mut self.amounts, text);
        range::share_scales(&mut self.amounts);
        for amount in self.amounts {
            sign::add_readings(amount, found);
        }
        found.append(&mut self.groups);
    }
}
