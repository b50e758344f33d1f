//! Only plain words may rest on other words, as a translation does. Digits, codes and addresses must be quoted.

use super::bearing::Bearing;
use super::date;
use super::quoted::Quotation;
use crate::equality::text::key;
use crate::input::Input;
use crate::trace::kind::Trace;
use crate::trace::near_miss::{NearMisses, is_near};
use crate::trace::paraphrase::GRADE_SIGNS;
use crate::vocabulary::{currency, units};
use llm_core::__private::{Date, Haystack, Mention, WordKind, Words, mentions, on_one_line};

/// Each number of a text must be somewhere in the input.
pub fn could_rest_on(text: &str, input: &Input) -> bool {
    let own = Haystack::new(text);
    // A code that the input has with another digit is corrected, if the model quotes it.
    let has_long_digits =
        own.words().all.iter().any(|word| word.kind == WordKind::Digits && word.bytes.len() > 3);
    match month(text) {
        Some(first_day) => date::could_follow(first_day, input),
        None if has_long_digits => !input.haystack.mentions().is_empty(),
        None => quantities(&own, true).all(|readings| readings.iter().any(|one| input.states(&one.quantity))),
    }
}

pub fn bearing(text: &str, quotation: &Quotation<'_>) -> Bearing {
    let input = &quotation.input.haystack;
    let place = quotation.place.clone();
    let (_, within) = quotation.words();
    if let Some(first_day) = month(text) {
        return quotation.verdict(date::follows(first_day, quotation));
    }
    if currency::is_code(text) {
        // Had any of them been this one, it would have been found with no quotation.
        let names_another = !currency::named_in(input, place.clone()).is_empty();
        return Bearing::Traces(if names_another {
            Trace::Contradicted(place)
        } else {
            Trace::RestsOn(place)
        });
    }
    let near_misses = NearMisses::within(input, within.clone());
    let miscopied = if is_near(text, input, within) { Some(place.clone()) } else { near_misses.find(text) };
    match miscopied.filter(|stretch| !is_respelled(text, &input.text()[stretch.clone()])) {
        // A scrap of the text is no better candidate.
        Some(stretch) if 3 * stretch.len() < 2 * text.len() => Bearing::Traces(Trace::Contradicted(place)),
        Some(stretch) => {
            Bearing::Corrects(on_one_line(&input.text()[stretch.clone()]), Trace::Quoted(stretch))
        }
        None if has_what_counts(text, quotation) && is_reworded(text, quotation, &near_misses) => {
            Bearing::Traces(Trace::RestsOn(place))
        }
        None => Bearing::Traces(Trace::Contradicted(place)),
    }
}

fn is_reworded(text: &str, quotation: &Quotation<'_>, near_misses: &NearMisses<'_>) -> bool {
    let (words, _) = quotation.words();
    let stretches = near_misses.nearest(text).into_iter();
    stretches
        .map(|stretch| &quotation.input.text()[words.bytes(stretch)])
        .all(|stretch| is_respelled(text, stretch))
}

/// Whether the one word that differs says the same: `Street` for `St`, `mcg` for `µg`, or `30` for `thirty`.
fn is_respelled(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(Words::of);
    let [one, other] =
        [&one, &other].map(|words| Vec::from_iter(words.without_marks().map(|(_, word)| word)));
    let differing = Vec::from_iter(one.iter().zip(&other).filter(|(one, other)| one != other));
    let ([(left, right)], true) = (&differing[..], one.len() == other.len()) else { return false };
    let unit = |word| units::of_field(word).pop();
    let number = |word| mentions(word).pop().map(|mention| mention.quantity);
    let has_letters = [left, right].iter().any(|word| word.contains(char::is_alphabetic));
    is_short_for(left, right)
        || is_short_for(right, left)
        || (unit(left).is_some() && unit(left) == unit(right))
        || (has_letters && number(left).is_some() && number(left) == number(right))
}

fn is_short_for(short: &str, long: &str) -> bool {
    let mut letters = long.chars();
    2 * short.len() <= long.len()
        && short.chars().next() == long.chars().next()
        && short.chars().all(|letter| letter.is_alphabetic() && letters.any(|own| own == letter))
}

/// Whether the quotation has each number of the text, with its unit and its currency, and each code and address.
fn has_what_counts(text: &str, quotation: &Quotation<'_>) -> bool {
    let own = Haystack::new(text);
    let input = &quotation.input.haystack;
    // `one` in a summary is seldom a number, unless the words that it sums up have some.
    let only_digits = quotation.mentions().next().is_none();
    let is_stated = |one: &Mention| {
        let unit = units::after(own.words(), &one.span);
        let has_same_unit = |other: &Mention| {
            unit.zip(units::after(input.words(), &other.span)).is_none_or(|(own, stated)| own == stated)
        };
        quotation.mentions().any(|other| other.quantity == one.quantity && has_same_unit(other))
    };
    let stated_money = currency::named_in(input, quotation.place.clone());
    let is_stated_money = |one: currency::Currency| {
        stated_money.is_empty()
            || stated_money.iter().any(|other| other.codes.iter().any(|code| one.codes.contains(code)))
    };
    let quoted = key(quotation.text()).replace(' ', "");
    quantities(&own, only_digits).all(|readings| readings.iter().any(is_stated))
        && currency::named_in(&own, 0..text.len()).into_iter().all(is_stated_money)
        && codes(text).all(|code| quoted.contains(&key(code).replace(' ', "")))
}

/// The readings of each number, date and time that is no part of another.
fn quantities(own: &Haystack, only_digits: bool) -> impl Iterator<Item = Vec<Mention>> {
    let mut groups: Vec<Vec<Mention>> = Vec::new();
    let mut mentions = own.mentions().to_vec();
    mentions.sort_by_key(|mention| (mention.span.start, std::cmp::Reverse(mention.span.end)));
    for mention in mentions {
        match groups.last_mut() {
            Some(group) if group[0].span == mention.span => group.push(mention),
            Some(group) if mention.span.end <= group[0].span.end => {}
            _ => groups.push(vec![mention]),
        }
    }
    groups.into_iter().filter(move |group| {
        !only_digits || own.text()[group[0].span.clone()].contains(|char: char| char.is_ascii_digit())
    })
}

/// The addresses on the net in a text, its grades such as `B-`, and the words that mix capitals with digits.
fn codes(text: &str) -> impl Iterator<Item = &str> {
    let is_outside = |char: char| !char.is_ascii_alphanumeric() && !GRADE_SIGNS.contains(&char);
    let words =
        text.split(|char: char| !char.is_ascii_graphic()).map(move |word| word.trim_matches(is_outside));
    words.filter(|word| {
        let has_domain =
            word.split('.').skip(1).any(|part| part.len() > 1 && part.starts_with(char::is_lowercase));
        let is_code = word.contains(char::is_numeric) && word.contains(char::is_uppercase);
        let is_grade = word.starts_with(char::is_uppercase) && word.ends_with(GRADE_SIGNS);
        word.contains('@') || word.contains("://") || has_domain || is_code || is_grade
    })
}

/// The first day of a month that is written as `2023-02`.
fn month(text: &str) -> Option<Date> {
    let (year, month) = text.split_once('-').filter(|(year, month)| year.len() == 4 && month.len() == 2)?;
    Date::new(Some(year.parse().ok()?), month.parse().ok()?, 1)
}
