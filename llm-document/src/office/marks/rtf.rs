//! RTF, whose control words are replaced one by one. Its headers and footers become text where they are defined.

use crate::error::{Error, Result};

pub fn rewrite(source: &[u8]) -> Result<Vec<u8>> {
    let has = |word: &[u8]| source.windows(word.len()).any(|one| one == word);
    let margins = Margins { has_first_page: has(br"\titlepg"), has_even_pages: has(br"\facingp") };
    let mut rewritten = Vec::with_capacity(source.len());
    let mut depth = 0;
    let mut rest = source;
    while let Some(&byte) = rest.first() {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        let (word, number, length) = if byte == b'\\' { control(rest) } else { ("", None, 1) };
        let (token, after) = rest.split_at(length.min(rest.len()));
        rewritten.extend(replacement(word, number, margins).map_or(token, str::as_bytes));
        rest = after;
    }
    // anydoc makes the best of such a file, which would lose text quietly.
    if depth > 0 { Err(Error::damaged("its end is missing")) } else { Ok(rewritten) }
}

/// Which headers and footers are shown besides the usual ones.
#[derive(Clone, Copy)]
struct Margins {
    has_first_page: bool,
    has_even_pages: bool,
}

/// The word and the number of the control at the start, and its length with any binary data that follows it.
fn control(source: &[u8]) -> (&str, Option<i64>, usize) {
    let end_of = |start: usize, fits: fn(&u8) -> bool| {
        start + source[start..].iter().take_while(|byte| fits(byte)).count()
    };
    let word_end = end_of(1, u8::is_ascii_alphabetic);
    if word_end == 1 {
        return ("", None, 2);
    }
    let end = end_of(word_end + usize::from(source.get(word_end) == Some(&b'-')), u8::is_ascii_digit);
    let word = str::from_utf8(&source[1..word_end]).unwrap_or_default();
    let number = str::from_utf8(&source[word_end..end]).ok().and_then(|digits| digits.parse().ok());
    let data = number.filter(|_| word == "bin").and_then(|count: i64| usize::try_from(count).ok());
    (word, number, data.map_or(end, |count| count.saturating_add(end + 1)))
}

/// Each ends in a digit, so that it does not run into a letter after it.
fn replacement(word: &str, number: Option<i64>, margins: Margins) -> Option<&'static str> {
    const NOTHING: &str = r"\outl0";
    let is_on = number != Some(0);
    Some(match word {
        "i" => NOTHING,
        "super" if is_on => r"\i1",
        // It is in half points, and a shift of under two points only lines text up.
        "up" if number.is_none_or(|shift| shift >= 4) => r"\i1",
        "super" | "up" | "sub" | "nosupersub" => r"\i0",
        "v" | "deleted" if is_on => r"\strike1",
        "v" | "deleted" => r"\strike0",
        "shptxt" => r"\shptxt\line\outl0",
        "header" | "footer" | "headerr" | "footerr" => NOTHING,
        "headerf" | "footerf" if margins.has_first_page => NOTHING,
        "headerl" | "footerl" if margins.has_even_pages => NOTHING,
        _ => return None,
    })
}
