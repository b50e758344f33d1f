//! Ranges of numbers, which write their scale only once: `$2-3 million`, `2到3万`.

use super::amount::{Amount, Scale};
use super::scale;
use crate::notation::currency;
use crate::notation::link::Link;
use crate::notation::token::Cursor;

/// No number ends in more scales than `三千万亿` does.
const MAX_SCALES: usize = 3;

pub fn share_scales(amounts: &mut [Amount<'_>]) {
    for at in 1..amounts.len() {
        if let [first, second, ..] = &mut amounts[at - 1..] {
            share(first, second);
        }
    }
}

fn share<'t>(first: &mut Amount<'t>, second: &mut Amount<'t>) -> Option<()> {
    let last_word = second.end.back()?;
    if second.scale.is_none() && last_word.is_figures() {
        return None;
    }
    // Chinese leaves out the link between neighbouring digits: `两三万`.
    let is_adjacent = first.end.at == second.start.at
        && first.end.at == first.start.at + 1
        && first.start.char().is_some()
        && second.start.joined().is_some();
    if !is_adjacent && !are_linked(first, second) {
        return None;
    }
    if let Some(scale) = second.scale.as_mut().filter(|_| currency::before(first.start).is_some()) {
        scale.is_optional = false;
    }
    if first.scale.is_some() {
        return None;
    }
    let high = second.value.clone().times_ten_to(second.scale.map_or(0, |scale| scale.power));
    let stays_below = |power: i32| first.value.clone().times_ten_to(power).compare(&high).is_lt();
    let power = match second.scale {
        Some(scale) => Some(scale.power).filter(|power| stays_below(*power))?,
        None => powers(second).filter(|power| (is_adjacent || *power > 1) && stays_below(*power)).last()?,
    };
    // `5 to 100 million` and `one to two hundred` may well start at five and at one.
    let may_be_plain = !is_adjacent && (stays_below(power + 1) || power == 2);
    let is_optional = may_be_plain || second.scale.is_some_and(|scale| scale.is_optional);
    first.scale = Some(Scale { power, end: second.after_scale(), is_optional, is_shared: true });
    Some(())
}

fn are_linked(first: &Amount<'_>, second: &Amount<'_>) -> bool {
    let with_currency = |start| currency::before(start).unwrap_or(start);
    let link = Link::of_range(with_currency(first.start), first.after_scale());
    link.is_some_and(|(_, next)| next.at == with_currency(second.start).at)
}

/// The powers of ten that the last words of a number make: for `五百万`, those of 万 and of 百万.
fn powers(amount: &Amount<'_>) -> impl Iterator<Item = i32> {
    let backwards = std::iter::successors(amount.end.back(), |place| place.back());
    let words = backwards.take(MAX_SCALES).take_while(|word: &Cursor<'_>| word.at >= amount.start.at);
    words.map_while(scale::power_of).scan(0, |sum, power| {
        *sum += power;
        Some(*sum)
    })
}
