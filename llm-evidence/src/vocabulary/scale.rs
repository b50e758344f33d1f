//! Scales that a field or a heading gives to its numbers, as powers of ten.

use super::lexicon::Lexicon;
use llm_core::__private::Haystack;
use std::ops::Range;
use std::sync::LazyLock;

static MULTIPLES: LazyLock<Lexicon<i32>> = LazyLock::new(|| {
    Lexicon::new(&[
        (
            "thousand|thousands|'000|000s|$000|$k|€k|£k|kEUR|TEUR|TCHF|Tsd|tausend|milliers|miles de|千元|千円",
            3,
        ),
        ("万|萬", 4),
        ("lakh|lakhs", 5),
        ("million|millions|mn|$m|€m|£m|MEUR|Mio|millionen|millones|百万|百萬", 6),
        ("crore|crores|千万|千萬", 7),
        ("亿|億", 8),
        ("billion|billions|bn|Mrd|milliarden|milliards|十亿|十億", 9),
    ])
});

static PARTS: LazyLock<Lexicon<i32>> = LazyLock::new(|| {
    Lexicon::new(&[
        (
            "cent|cents|pence|minor unit|minor units|smallest unit|smallest currency unit|为分|為分|以分|(分)|:分",
            -2,
        ),
        ("k", 3),
    ])
});

static PERCENT: LazyLock<Lexicon<()>> =
    LazyLock::new(|| Lexicon::new(&[("%|percent|per cent|percentage|pct|prozent|百分", ())]));

static FRACTION: LazyLock<Lexicon<()>> = LazyLock::new(|| {
    Lexicon::new(&[("fraction|decimal|ratio|0 to 1|0 and 1|0-1|0..1|小数|小數|0到1|0至1", ())])
});

/// The scales that a field's name and description give. `sales_millions` has 6.
pub fn of_field(field: &str) -> Vec<i32> {
    [MULTIPLES.meanings(field), PARTS.meanings(field)].concat()
}

/// The scales that stand apart from any number, as in `(in thousands)`.
pub fn of_headings(input: &Haystack) -> Vec<i32> {
    let words = input.words();
    let mut found = MULTIPLES.find(words, 0..words.all.len());
    found.retain(|(_, within)| {
        let span = words.bytes(within.clone());
        let mut near = input.mentions_in(span.start.saturating_sub(64)..span.end + 64);
        !near.any(|number| number.span.start < span.start && span.start < number.span.end)
    });
    let mut powers = Vec::from_iter(found.into_iter().map(|(power, _)| power));
    powers.sort_unstable();
    powers.dedup();
    powers
}

/// Whether a field holds 15 for `15%`, and not 0.15.
pub fn is_in_percent(field: &str) -> bool {
    !PERCENT.meanings(field).is_empty() && FRACTION.meanings(field).is_empty()
}

/// The place of a number with its percent sign, if it has one before or after it.
pub fn percentage(input: &Haystack, number: &Range<usize>) -> Option<Range<usize>> {
    const CHINESE: &str = "百分之";
    if input.text()[..number.start].ends_with(CHINESE) {
        return Some(number.start - CHINESE.len()..number.end);
    }
    let words = input.words();
    let ((), end) = PERCENT.at(words, words.touching(number.clone()).end)?;
    Some(number.start..words.all[end - 1].bytes.end)
}
