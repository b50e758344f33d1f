//! Settles `1.250` and `1,286` by the other numbers of the text, such as `2.000,00`.

use super::amount::Amount;
use crate::notation::currency;
use crate::notation::token::Cursor;

/// Drops a reading if the text proves which mark is the decimal one, and nothing in it says otherwise.
pub fn narrow(amounts: &mut [Amount<'_>], text: &str) {
    if amounts.iter().all(|amount| amount.with_comma.is_none()) {
        return;
    }
    let is_proven = |mark| amounts.iter().any(|amount| proves(amount, mark));
    let is_hinted = |mark| amounts.iter().any(|amount| hints_at(amount, mark));
    let uses_point = is_proven('.') && !is_hinted(',');
    let uses_comma = is_proven(',') && !is_hinted('.');
    // With no decimals anywhere, several numbers such as `24.000` show that each mark groups thousands.
    let is_round =
        |amount: &&Amount<'_>| amount.with_comma.is_some() && amount.start.next().next().text() == "000";
    let has_no_decimals =
        amounts.iter().all(|amount| !has_fraction(amount)) && amounts.iter().filter(is_round).count() > 1;
    let is_chinese = !uses_comma && text.contains(|char| matches!(char, '\u{4e00}'..='\u{9fff}'));
    for amount in amounts.iter_mut().filter(|amount| amount.with_comma.is_some()) {
        let has_comma = amount.start.next().char() == Some(',');
        // Money seldom has three decimals, so it keeps its reading in thousands.
        let is_money = currency::belongs_to(amount.start, amount.end) && amount.scale.is_none();
        if has_no_decimals && !has_comma {
            amount.value = amount.with_comma.take().unwrap_or_else(|| amount.value.clone());
        } else if has_no_decimals || (has_comma && is_chinese) || (uses_point && (has_comma || !is_money)) {
            amount.with_comma = None;
        } else if uses_comma
            && (!has_comma || !is_money)
            && let Some(value) = amount.with_comma.take()
        {
            amount.value = value;
        }
    }
}

fn has_fraction(amount: &Amount<'_>) -> bool {
    let before_last = amount.end.back().and_then(Cursor::back).filter(|mark| mark.at > amount.start.at);
    amount.decimal_mark.is_some() && before_last.and_then(Cursor::char) == amount.decimal_mark
}

/// A bare `3.1` or `1,2` proves nothing, since it may be a section or a list.
fn proves(amount: &Amount<'_>, mark: char) -> bool {
    let Some(last) = amount.end.back() else { return false };
    let has_fraction = last.back().and_then(Cursor::char) == Some(mark);
    let has_two_marks = amount.end.at > amount.start.at + 3;
    let is_money = || currency::belongs_to(amount.start, amount.after_scale());
    let is_plain = || match has_fraction {
        true => last.width() <= 2 && (has_two_marks || is_money()),
        false => has_two_marks && (last.text() == "000" || is_money()),
    };
    (amount.decimal_mark == Some(mark) && is_plain()) || has_dash_for_cents(amount, mark)
}

/// `1.250,-`
fn has_dash_for_cents(amount: &Amount<'_>, mark: char) -> bool {
    let dash = amount.end.joined().filter(|own| own.char() == Some(mark)).and_then(|own| own.next().joined());
    dash.and_then(|dash| dash.mark("-"))
        .is_some_and(|after| !after.joined().is_some_and(Cursor::is_alphanumeric))
}

/// `24.000` is far more often thousands than three zero decimals, and some receipts group with both marks.
fn hints_at(amount: &Amount<'_>, mark: char) -> bool {
    let separator = amount.start.next();
    let groups_with_other_mark =
        amount.with_comma.is_some() && separator.char() != Some(mark) && separator.next().text() == "000";
    amount.decimal_mark == Some(mark) || groups_with_other_mark || has_dash_for_cents(amount, mark)
}
