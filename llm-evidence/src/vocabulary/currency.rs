//! The ISO 4217 codes that a sign or a word may stand for.

use super::lexicon::Lexicon;
use llm_core::__private::{Haystack, is_currency_code};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

static NAMES: LazyLock<Lexicon<&str>> = LazyLock::new(|| {
    Lexicon::new(&[
        ("€|euro|euros|欧元|歐元|ユーロ", "EUR"),
        ("£|sterling|英镑|英鎊", "GBP"),
        ("pound|pounds", "GBP EGP"),
        ("$|dollar|dollars", "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP"),
        ("US$|US dollar|US dollars|U.S. dollars|美元|美金", "USD"),
        ("C$|CA$|Canadian dollar|Canadian dollars|加元", "CAD"),
        ("A$|AU$|Australian dollar|Australian dollars|澳元", "AUD"),
        ("NZ$", "NZD"),
        ("S$|Singapore dollar|Singapore dollars|新加坡元", "SGD"),
        ("HK$|Hong Kong dollar|Hong Kong dollars|港元|港币|港幣", "HKD"),
        ("NT$|新台币|新台幣|新臺幣|台币|台幣", "TWD"),
        ("R$|reais", "BRL"),
        ("peso|pesos", "MXN ARS CLP COP PHP"),
        ("¥", "CNY JPY"),
        ("元|块|圆", "CNY TWD HKD"),
        ("RMB|yuan|renminbi|人民币|人民幣", "CNY"),
        ("yen|円|日元|日圓", "JPY"),
        ("₩|원|韩元|韓元", "KRW"),
        ("₹", "INR"),
        ("Rs|rupee|rupees", "INR PKR LKR"),
        ("RM|ringgit", "MYR"),
        ("Rp|rupiah", "IDR"),
        ("฿|baht|泰铢", "THB"),
        ("₫", "VND"),
        ("₱", "PHP"),
        ("₽|ruble|rubles|rouble|roubles|руб|卢布", "RUB"),
        ("₴", "UAH"),
        ("₺", "TRY"),
        ("₪|shekel|shekels", "ILS"),
        ("Fr|franc|francs|Franken|瑞士法郎", "CHF"),
        ("zł|zloty|złoty", "PLN"),
        ("Kč", "CZK"),
        ("Ft|forint", "HUF"),
        ("kr|kronor|kroner", "SEK NOK DKK ISK"),
    ])
});

/// A currency as a text names it.
#[derive(Clone)]
pub struct Currency {
    pub span: Range<usize>,
    /// Several countries share a sign such as `$`.
    pub codes: Vec<String>,
}

/// The currencies of one text, each at its first place.
#[derive(Default)]
pub struct Currencies {
    /// By code, those whose name leaves no doubt.
    pub plain: HashMap<String, Range<usize>>,
    pub shared: Vec<Currency>,
}

impl Currencies {
    pub fn of(input: &Haystack) -> Self {
        let mut all = Self::default();
        for currency in named_in(input, 0..input.text().len()) {
            if let [only] = &currency.codes[..] {
                all.plain.entry(only.clone()).or_insert(currency.span);
            } else if all.shared.iter().all(|known| known.codes != currency.codes) {
                all.shared.push(currency);
            }
        }
        all
    }
}

/// Whether a text is the ISO code of a currency, and not a local abbreviation such as `RMB`.
pub fn is_code(text: &str) -> bool {
    text.len() == 3
        && text.bytes().all(|byte| byte.is_ascii_uppercase())
        && is_currency_code(text)
        && text != "RMB"
}

/// The currencies that some bytes of a text name, in order.
pub fn named_in(input: &Haystack, bytes: Range<usize>) -> Vec<Currency> {
    let words = input.words();
    let within = words.touching(bytes);
    let mut found = Vec::new();
    let mut next = within.start;
    while next < within.end {
        let start = next;
        next += 1;
        let word = &input.text()[words.bytes(start..next)];
        let codes = match NAMES.at(words, start) {
            _ if is_code(word) => word,
            Some((codes, end)) if is_money(input, words.bytes(start..end)) => {
                next = end;
                codes
            }
            _ => continue,
        };
        found.push(Currency {
            span: words.bytes(start..next),
            codes: codes.split(' ').map(Into::into).collect(),
        });
    }
    found
}

/// `a $5 fee` has no Australian dollars, `单元` is no money, and `5 ft` is a length.
fn is_money(input: &Haystack, span: Range<usize>) -> bool {
    let own = &input.text()[span.clone()];
    let is_beside_number = || {
        let near = span.start.saturating_sub(64)..span.end + 64;
        input
            .mentions_in(near)
            .any(|number| number.span.end + 1 >= span.start && number.span.start <= span.end + 2)
    };
    let is_short_word = own.len() <= 3 && own.chars().all(char::is_alphabetic);
    !own.contains(" $") && own != "ft" && (!is_short_word || is_beside_number())
}
