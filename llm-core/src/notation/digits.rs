//! Reads numbers as people write them, without a trip through `f64`.

use super::Unreadable;
use super::currency::{POINT_SIGNS, SIGNS};
use super::{is_blank, is_invisible, plain};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

/// No real number is longer, and its exponent cannot make more digits than this.
const MAX_DIGITS: usize = 1_100;

/// Numbers in words are counted in millionths, so that halves and decimals are exact. This many make one.
pub const MILLIONTHS: u128 = 1_000_000;

/// An exact decimal number: `digits × 10^exponent`.
#[derive(Clone, Debug)]
pub struct Digits {
    negative: bool,
    digits: String,
    exponent: i32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Whole,
    Fractional,
}

/// What a currency symbol says about the decimal mark.
#[derive(Clone, Copy, PartialEq)]
enum Currency {
    UsesPoint,
    UsesEither,
}

/// By value: `12.50` is `12.5`, and `-0` is `0`.
impl PartialEq for Digits {
    fn eq(&self, other: &Self) -> bool {
        self.value() == other.value()
    }
}

impl Eq for Digits {}

impl Hash for Digits {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value().hash(state);
    }
}

impl Digits {
    /// `digits × 10^exponent`, from ASCII digits.
    pub(super) fn new(mut digits: String, exponent: i32) -> Self {
        digits.drain(..digits.bytes().take_while(|byte| *byte == b'0').count());
        Self { negative: false, digits, exponent }
    }

    /// With no zeros at the end of its fraction.
    pub(super) fn from_millionths(mut value: u128) -> Self {
        let mut exponent = -6;
        while exponent < 0 && value.is_multiple_of(10) {
            value /= 10;
            exponent += 1;
        }
        Self::new(value.to_string(), exponent)
    }

    pub(super) fn millionths(&self) -> Option<u128> {
        self.clone().times_ten_to(6).whole()?.parse().ok()
    }

    pub fn negated(self) -> Self {
        Self { negative: !self.negative, ..self }
    }

    pub fn times_ten_to(self, power: i32) -> Self {
        Self { exponent: self.exponent + power, ..self }
    }

    /// The same for every spelling of one number.
    pub fn value(&self) -> Option<(bool, &str, i32)> {
        let scale = self.digits.len() as i32 + self.exponent;
        (!self.is_zero()).then(|| (self.negative, self.digits.trim_end_matches('0'), scale))
    }

    pub fn read(text: &str, wanted: Wanted) -> Result<Self, Unreadable> {
        let text = text.trim_matches(is_blank);
        if text.len() > MAX_DIGITS {
            return Err(Unreadable::Other);
        }
        let spaced = |char: char| if char.is_whitespace() && !char.is_control() { ' ' } else { plain(char) };
        let text: String = text.chars().filter(|char| !is_invisible(*char)).map(spaced).collect();
        let (negative, currency, body) = affixes(&text).ok_or(Unreadable::Other)?;
        let (mantissa, exponent) = body.split_once(['e', 'E']).unwrap_or((body, "0"));
        let exponent: i16 = exponent.parse().map_err(|_| Unreadable::Other)?;
        let (whole, fraction) = split(mantissa, wanted, currency)?;
        let whole = ungroup(whole).ok_or(Unreadable::Other)?;
        if (whole.is_empty() && fraction.is_empty()) || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(Unreadable::Other);
        }
        let digits = (whole + fraction).trim_start_matches('0').to_owned();
        Ok(Self { negative, digits, exponent: i32::from(exponent) - fraction.len() as i32 })
    }

    /// A number as JSON or Rust spells it.
    pub fn of(number: &str) -> Option<Self> {
        if (1..=MAX_DIGITS).contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit()) {
            return Some(Self::new(number.into(), 0));
        }
        Self::read(number, Wanted::Fractional).ok()
    }

    /// With no exponent, keeping the zeros that end a fraction.
    pub fn plain(&self) -> Option<String> {
        let places = Some(self.exponent.unsigned_abs() as usize).filter(|places| *places <= MAX_DIGITS)?;
        let sign = if self.negative && !self.digits.is_empty() { "-" } else { "" };
        Some(match self.exponent {
            0.. if self.digits.is_empty() => "0".into(),
            0.. => format!("{sign}{}{}", self.digits, "0".repeat(places)),
            _ => {
                let padded = format!("{:0>width$}", self.digits, width = places + 1);
                let (whole, fraction) = padded.split_at(padded.len() - places);
                format!("{sign}{whole}.{fraction}")
            }
        })
    }

    /// `None` if it has a fraction.
    pub fn whole(&self) -> Option<String> {
        let plain = self.plain()?;
        let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
        fraction.bytes().all(|byte| byte == b'0').then(|| whole.into())
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let sign = |number: &Self| {
            if number.is_zero() {
                0
            } else if number.negative {
                -1
            } else {
                1
            }
        };
        let scale = |number: &Self| number.digits.len() as i32 + number.exponent;
        let magnitude = scale(self)
            .cmp(&scale(other))
            .then_with(|| self.digits.trim_end_matches('0').cmp(other.digits.trim_end_matches('0')));
        match (sign(self), sign(other)) {
            (1, 1) => magnitude,
            (-1, -1) => magnitude.reverse(),
            (own, others) => own.cmp(&others),
        }
    }
}

/// Splits off a sign and a currency symbol, in either order; the symbol may also follow.
fn affixes(mut text: &str) -> Option<(bool, Option<Currency>, &str)> {
    let mut sign = None;
    let mut currency = None;
    let mut is_plain_dollar = true;
    while let Some(char) = text.chars().next() {
        match char {
            // With a space after it, a dash may be a bullet.
            '-' | '+' if sign.is_none() && !text[1..].starts_with(' ') => sign = Some(char),
            _ if currency.is_none() && SIGNS.contains(char) => currency = Some(char),
            // `US$`, `R$`
            'A'..='Z'
                if currency.is_none()
                    && matches!(text.as_bytes(), [_, b'$', ..] | [_, b'A'..=b'Z', b'$', ..]) =>
            {
                is_plain_dollar = false
            }
            ' ' => {}
            _ => break,
        }
        text = &text[char.len_utf8()..];
    }
    let dollar_first = currency == Some('$') && is_plain_dollar;
    if let Some(last) = text.chars().next_back().filter(|last| currency.is_none() && SIGNS.contains(*last)) {
        currency = Some(last);
        text = text[..text.len() - last.len_utf8()].trim_end();
    }
    // A dollar sign after the amount is the French habit, which comes with a decimal comma.
    let currency = currency.map(|symbol| {
        if dollar_first || POINT_SIGNS.contains(symbol) { Currency::UsesPoint } else { Currency::UsesEither }
    });
    (!text.is_empty()).then_some((sign == Some('-'), currency, text))
}

/// The parts before and after the decimal mark.
fn split(mantissa: &str, wanted: Wanted, currency: Option<Currency>) -> Result<(&str, &str), Unreadable> {
    let Some(at) = mantissa.rfind(['.', ',']) else { return Ok((mantissa, "")) };
    let whole = &mantissa[..at];
    let mark = char::from(mantissa.as_bytes()[at]);
    let fraction = &mantissa[at + 1..];
    if whole.contains(mark) {
        return Ok((mantissa, ""));
    }
    let could_lead_groups = |most| {
        (1..=most).contains(&whole.len())
            && !whole.starts_with('0')
            && whole.bytes().all(|byte| byte.is_ascii_digit())
    };
    match (mark, fraction.len()) {
        (',', _) if whole.is_empty() || fraction.is_empty() => Err(Unreadable::Other),
        (',', 3)
            if could_lead_groups(3) && (wanted == Wanted::Whole || currency == Some(Currency::UsesPoint)) =>
        {
            Ok((mantissa, ""))
        }
        // Chinese groups digits by four.
        (',', count @ (3 | 4)) if could_lead_groups(count) => Err(Unreadable::EitherWay),
        // Pesos share the dollar's sign, and are written `$15.000`.
        ('.', 3)
            if could_lead_groups(3)
                && (currency.is_some() || (wanted == Wanted::Whole && fraction == "000")) =>
        {
            Err(Unreadable::EitherWay)
        }
        _ => Ok((whole, fraction)),
    }
}

/// The digits alone, if they are grouped in a known way.
fn ungroup(whole: &str) -> Option<String> {
    let Some(separator) = whole.chars().find(|char| !char.is_ascii_digit()) else {
        return Some(whole.into());
    };
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    let by = |inner, outer| {
        first.len() <= inner && middle.iter().all(|group| group.len() == inner) && last.len() == outer
    };
    let is_known = match separator {
        '_' => true,
        ',' => by(3, 3) || by(2, 3) || by(4, 4),
        '.' | ' ' | '\'' => by(3, 3),
        _ => false,
    };
    let all_digits =
        groups.iter().all(|group| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit()));
    (is_known && all_digits && !first.starts_with('0')).then(|| groups.concat())
}
