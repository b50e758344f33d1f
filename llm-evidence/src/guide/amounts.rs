//! Respells amounts for a small model. It finds `1.368,82` well, but seldom manages to write that as `1368.82`.

use llm_core::__private::{Mention, Quantity, mentions};

/// A currency's code or a unit may stand beside an amount.
const MAX_LETTERS: usize = 3;
/// What parts the cells of a line, or a label from its value.
const GAPS: [&str; 6] = ["\n", "|", "\t", "  ", ": ", "："];

/// The text with each amount that stands by itself as JSON spells it. One among words may be part of a name, and stays.
pub fn with_plain_amounts(text: &str) -> String {
    let mut gaps = Vec::from_iter(GAPS.iter().flat_map(|gap| text.match_indices(gap)).map(|(at, _)| at));
    gaps.sort_unstable();
    let starts = [0].into_iter().chain(gaps.iter().copied());
    let ends = gaps.iter().copied().chain([text.len()]);
    starts
        .zip(ends)
        .map(|(start, end)| &text[start..end])
        .map(|cell| respelled(cell).unwrap_or_else(|| cell.into()))
        .collect()
}

fn respelled(cell: &str) -> Option<String> {
    let start = cell.find(|char: char| char.is_ascii_digit())?;
    let end = cell.rfind(|char: char| char.is_ascii_digit())? + 1;
    let written = &cell[start..end];
    let (whole, decimals) = written.rsplit_once(['.', ','])?;
    // `1,250` and `1,2500` have two readings, and `1,2` may be a list.
    if decimals.len() != 2 || cell.matches(char::is_alphabetic).count() > MAX_LETTERS {
        return None;
    }
    let [Mention { span, quantity: Quantity::Number(number) }] = &mentions(written)[..] else { return None };
    let plain =
        format!("{}.{decimals}", String::from_iter(whole.matches(|char: char| char.is_ascii_digit())));
    let is_same =
        span.len() == written.len() && plain.parse::<f64>().ok()? == number.plain()?.parse::<f64>().ok()?;
    is_same.then(|| [&cell[..start], &plain, &cell[end..]].concat())
}

#[test]
fn only_an_amount_with_one_reading_and_no_words_around_it_is_respelled() {
    for (text, plain) in [
        ("| Tea | 3,90 | 1.368,82 € |", "| Tea | 3.90 | 1368.82 € |"),
        ("Total  $1,186.55\nTotal TTC: -2 462,40 EUR", "Total  $1186.55\nTotal TTC: -2462.40 EUR"),
        ("价税合计：¥1,952.69", "价税合计：¥1952.69"),
    ] {
        assert_eq!(with_plain_amounts(text), plain);
    }
    for text in [
        "| 26,000 | 1.250 | 1,2 |",
        "Date: 05.06.2018\nIP: 10.0.0.12",
        "Bottle 0,75 l",
        "No: 01.234.56",
        "10,20,30",
        "",
    ] {
        assert_eq!(with_plain_amounts(text), text);
    }
}
