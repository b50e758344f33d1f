//! Signs, codes and words for money.

use super::token::Cursor;

pub const SIGNS: &str = "$€£¥￥₹₩₽₺₫₪฿₱₴";
/// Amounts in these are not written with a decimal comma.
pub const POINT_SIGNS: &str = "£¥￥₹₩";
/// The characters that end the name of a currency in Chinese, Japanese and Korean.
const YUAN: [char; 8] = ['元', '块', '塊', '圆', '圓', '円', '币', '원'];

/// Whether a word is one of the ISO codes of much-used currencies, or a local abbreviation.
#[rustfmt::skip]
pub fn is_currency_code(word: &str) -> bool {
    matches!(
        word,
        "USD" | "EUR" | "GBP" | "JPY" | "CNY" | "RMB" | "CHF" | "CAD" | "AUD" | "NZD" | "HKD" | "SGD"
        | "TWD" | "KRW" | "INR" | "MYR" | "IDR" | "THB" | "PHP" | "VND" | "PKR" | "BDT" | "LKR" | "AED"
        | "SAR" | "QAR" | "KWD" | "ILS" | "TRY" | "EGP" | "ZAR" | "NGN" | "KES" | "RUB" | "UAH" | "PLN"
        | "CZK" | "HUF" | "RON" | "BGN" | "SEK" | "NOK" | "DKK" | "ISK" | "BRL" | "MXN" | "ARS" | "CLP"
        | "COP" | "PEN" | "RM" | "Rs" | "Rp" | "Fr" | "kr" | "zł" | "Kč" | "usd" | "eur" | "gbp"
        | "rmb" | "rm"
    )
}

fn is_name(word: &str) -> bool {
    const NAMES: [&str; 12] = [
        "dollar", "euro", "pound", "yen", "yuan", "rupee", "ringgit", "franc", "peso", "cent", "pence",
        "buck",
    ];
    let singular = word.strip_suffix(['s', 'S']).unwrap_or(word);
    NAMES.iter().any(|name| name.eq_ignore_ascii_case(singular))
}

fn is_sign(char: char) -> bool {
    SIGNS.contains(char) || "＄￡¢".contains(char)
}

/// Where the currency starts that stands just before a number: `$`, `US$`, `Rs.`, `USD $` or `人民币`.
pub fn before(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let last = start.back().filter(|_| !start.starts_line())?;
    let code = |word: &Cursor<'_>| word.meaning().is_some() && is_currency_code(word.text());
    match last.char() {
        None => Some(last).filter(code),
        Some('.') => last.joined_back().filter(code),
        Some('币' | '幣') => last.back()?.back().filter(|first| first.phrase("人民").is_some()),
        Some(mark) if is_sign(mark) => {
            let is_country = |word: &Cursor<'_>| {
                word.meaning().is_some()
                    && word.text().chars().count() <= 3
                    && word.text().starts_with(char::is_uppercase)
            };
            let spaced_code = || last.back().filter(|word| code(word) && !last.starts_line());
            Some(last.joined_back().filter(is_country).or_else(spaced_code).unwrap_or(last))
        }
        Some(_) => None,
    }
}

/// Where the currency ends that stands just after a number, unless it is that of the next number.
pub fn after(end: Cursor<'_>) -> Option<Cursor<'_>> {
    let last = end.skip_mark("美欧日港韩");
    let is_currency = match last.char() {
        Some(mark) => is_sign(mark) || YUAN.contains(&mark),
        None => last.meaning().is_some() && (is_currency_code(last.text()) || is_name(last.text())),
    };
    let next = last.next();
    (is_currency && !end.starts_line() && (!next.is_figures() || next.starts_line())).then_some(next)
}

/// Whether the number `start..end` has a currency of its own. In `20 EUR 1.8m`, the second has none.
pub fn belongs_to(start: Cursor<'_>, end: Cursor<'_>) -> bool {
    let sign = start.joined_back().filter(|sign| sign.char() == Some('-'));
    let is_own = |currency: Cursor<'_>| {
        start.joined().is_some() || currency.starts_line() || !currency.back().is_some_and(Cursor::is_figures)
    };
    before(sign.unwrap_or(start)).is_some_and(is_own) || after(end).is_some()
}
