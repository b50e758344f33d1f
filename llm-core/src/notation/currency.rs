//! Signs, codes and words for money.

use std::ops::Range;

pub const SIGNS: &str = "$€£¥￥₹₩₽₺₫₪฿₱₴";
/// Amounts in these are not written with a decimal comma.
pub const POINT_SIGNS: &str = "£¥￥₹₩";

/// The ISO codes of much-used currencies, and local abbreviations.
pub fn is_code(word: &str) -> bool {
    const CODES: &str = "USD EUR GBP JPY CNY RMB CHF CAD AUD NZD HKD SGD TWD KRW INR MYR IDR THB PHP VND \
        PKR BDT LKR AED SAR QAR KWD ILS TRY EGP ZAR NGN KES RUB UAH PLN CZK HUF RON BGN SEK NOK DKK ISK \
        BRL MXN ARS CLP COP PEN RM Rs Rp Fr kr zł Kč usd eur gbp rmb rm";
    (2..=3).contains(&word.len()) && CODES.contains(word) && CODES.split(' ').any(|code| code == word)
}

fn is_name(word: &str) -> bool {
    const NAMES: &str = "dollar euro pound yen yuan rupee ringgit franc peso cent pence buck";
    let singular = word.strip_suffix(['s', 'S']).unwrap_or(word);
    NAMES.split(' ').any(|name| name.eq_ignore_ascii_case(singular))
}

/// Whether a currency's sign, code or name stands in or beside the number at `span`.
pub fn has_currency(text: &str, span: Range<usize>) -> bool {
    let (Some(before), Some(number), Some(after)) =
        (text.get(..span.start), text.get(span.clone()), text.get(span.end..))
    else {
        return false;
    };
    let is_sign = |char| SIGNS.contains(char) || "＄￡¢".contains(char);
    let is_letter = |char: char| char.is_alphabetic() && char < '\u{2e80}';
    let is_space = |char: char| char.is_whitespace() && char != '\n';
    // Only so much is looked at, so that the cost does not grow with the text.
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(32))..];
    let before = before.trim_end_matches(|char| is_space(char) || "-−(.:".contains(char));
    let after = after[..after.floor_char_boundary(32)].trim_start_matches(is_space);
    let word_before = &before[before.trim_end_matches(is_letter).len()..];
    let word_after = &after[..after.len() - after.trim_start_matches(is_letter).len()];
    number.contains(is_sign)
        || number.split(|char| !is_letter(char)).any(is_code)
        || before.ends_with(is_sign)
        || before.ends_with("人民币")
        || is_code(word_before)
        || after.starts_with(is_sign)
        || after
            .trim_start_matches(['美', '欧', '日', '港', '韩'])
            .starts_with(['元', '块', '塊', '圆', '圓', '円', '币', '원'])
        || after.starts_with("英镑")
        || is_code(word_after)
        || is_name(word_after)
}
