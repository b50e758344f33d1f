//! Text without its case, its spacing and the punctuation that carries no meaning.

use llm_core::__private::is_invisible;
use unicode_normalization::UnicodeNormalization;

/// These only arrange words, unless [`counts`] finds one at work in a number or a code. Any other mark is a symbol.
const PUNCTUATION: &str = ".,;:!?'\"`´‘’‚“”„«»‹›「」『』《》〈〉【】()[]{}-_/\\|*·•、。";

pub fn key(text: &str) -> String {
    let chars = folded(text.trim());
    let is_address = chars.contains(&'@') || text.contains("://");
    let mut key = String::with_capacity(text.len());
    let mut has_gap = false;
    for (at, &char) in chars.iter().enumerate() {
        let is_inside_address =
            is_address && char != ' ' && chars.get(at + 1).is_some_and(|next| *next != ' ');
        if char == ' ' || (PUNCTUATION.contains(char) && !is_inside_address && !counts(&chars, at)) {
            has_gap = !is_thousands_comma(&chars, at);
            continue;
        }
        // `1 1/2` is not `11/2`, and `10-20` is not `1020`.
        if has_gap && char.is_numeric() && key.ends_with(char::is_numeric) {
            key.push(' ');
        }
        has_gap = false;
        key.push(char);
    }
    // A text of nothing but punctuation has nothing else to tell it by.
    if key.is_empty() { chars.into_iter().collect() } else { key }
}

fn folded(text: &str) -> Vec<char> {
    let mut chars = Vec::with_capacity(text.len());
    for char in text.nfc().filter(|char| !is_invisible(*char)) {
        // `10²` and `1½` are not `102` and `11/2`.
        if matches!(char, '²' | '³' | '¹' | '¼'..='¾' | '⁰'..='₉' | '⅐'..='⅞') {
            chars.push(' ');
        }
        // Through upper case, `ß` meets `SS`.
        let cased = char.nfkc().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
        chars.extend(cased.map(|char| match char {
            '‐'..='―' | '−' => '-',
            '⁄' => '/',
            _ if char.is_whitespace() => ' ',
            _ => char,
        }));
    }
    chars
}

/// Whether a mark of punctuation changes what a number or a code means.
fn counts(chars: &[char], at: usize) -> bool {
    let before = at.checked_sub(1).map_or(' ', |before| chars[before]);
    let after = chars.get(at + 1).copied().unwrap_or(' ');
    // Chinese puts no space before a sign.
    let follows_word = before.is_alphanumeric() && before < '\u{2e80}';
    // A currency may stand between a sign and its digits, as in `-US$420`.
    let leads_number =
        || chars[at + 1..].iter().take(5).take_while(|char| **char != ' ').any(|char| char.is_numeric());
    match chars[at] {
        '.' | ',' | ':' | '/' | '*' if before.is_numeric() && after.is_numeric() => {
            !is_thousands_comma(chars, at)
        }
        '.' => after.is_numeric() && !before.is_alphanumeric(),
        // A grade such as `A-`, or a debit such as `45.00-`.
        '-' if follows_word => {
            !after.is_alphanumeric() && chars[at + 1..].iter().take(2).all(|next| !next.is_alphanumeric())
        }
        '-' => leads_number() && !(before.is_alphabetic() && at >= 2 && chars[at - 2].is_numeric()),
        // Accountants' brackets.
        '(' => at == 0 && leads_number() && chars.last() == Some(&')'),
        // Feet and inches.
        '\'' | '"' => before.is_numeric() && !after.is_alphanumeric() && !chars[0].eq(&chars[at]),
        '!' => after == '=',
        _ => false,
    }
}

fn is_thousands_comma(chars: &[char], at: usize) -> bool {
    let digits_before = chars[..at].iter().rev().take(4).take_while(|char| char.is_numeric()).count();
    let digits_after = chars[at + 1..].iter().take(4).take_while(|char| char.is_numeric()).count();
    chars[at] == ',' && (1..=3).contains(&digits_before) && digits_after == 3
}

#[test]
fn case_spacing_and_mere_punctuation_do_not_count() {
    for [one, other] in [
        ["O'Neil", "oneil."],
        ["北京，朝阳", "北京朝阳"],
        ["Acme, Inc.", "ACME INC"],
        ["Straße 5", "STRASSE 5"],
        ["$1,250", "$1250"],
        ["INV-20417", "inv 20417"],
        ["100–150元", "100-150 元"],
        ["100元-150元", "100元 150元"],
        ["No.5", "No 5"],
        ["1½ cups", "1 1/2 cups"],
        ["Cafe\u{301}", "CAFÉ"],
        ["ann@example.com.", "Ann@example.com"],
    ] {
        assert_eq!(key(one), key(other));
    }
}

#[test]
fn signs_points_and_symbols_count() {
    for [one, other] in [
        ["-5 °C", "5 °C"],
        ["温度-5度", "温度5度"],
        ["-US$420", "US$420"],
        ["(420.00)", "420.00"],
        ["A+", "A-"],
        ["A-", "A"],
        ["C#", "C"],
        ["1.5 mg", "15 mg"],
        [".5 mg", "5 mg"],
        ["$12.50", "$1,250"],
        ["$5", "€5"],
        ["5%", "5"],
        ["<5", ">5"],
        ["1 1/2", "11/2"],
        ["10-20", "1020"],
        ["10²", "102"],
        ["6'", "6\""],
        ["a.b@example.com", "ab@example.com"],
        ["-", "?"],
    ] {
        assert_ne!(key(one), key(other));
    }
}
