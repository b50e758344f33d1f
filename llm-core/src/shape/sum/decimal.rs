//! Exact arithmetic on decimal numbers, digit by digit.

use crate::notation::Digits;
use std::cmp::Ordering;
use std::fmt;

/// Room for any `f64` beside any other. The bound keeps the work for one row constant.
const MAX_DIGITS: usize = 1_000;

#[derive(Clone, Default)]
pub struct Decimal {
    negative: bool,
    /// The least significant comes first, and the last is not 0.
    digits: Vec<u8>,
    /// How many digits stand after the point, zeros included.
    places: usize,
}

/// Which way a number goes that lies exactly between two others.
#[derive(Clone, Copy, PartialEq)]
pub enum Tie {
    AwayFromZero,
    ToEven,
}

impl Decimal {
    /// A number as JSON spells it.
    pub fn read(number: &str) -> Option<Self> {
        let plain = Digits::of(number)?.plain()?;
        let digits = plain.bytes().rev().filter(u8::is_ascii_digit).map(|digit| i32::from(digit - b'0'));
        let places = plain.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        Self::carried(plain.starts_with('-'), digits, places).bounded()
    }

    /// From columns that may be above 9 or below 0, as long as their total is not negative.
    fn carried(negative: bool, columns: impl IntoIterator<Item = i32>, places: usize) -> Self {
        let mut digits = Vec::new();
        let mut carry = 0;
        for column in columns {
            digits.push((column + carry).rem_euclid(10) as u8);
            carry = (column + carry).div_euclid(10);
        }
        while carry > 0 {
            digits.push((carry % 10) as u8);
            carry /= 10;
        }
        while digits.last() == Some(&0) {
            digits.pop();
        }
        Self { negative: negative && !digits.is_empty(), digits, places }
    }

    fn bounded(self) -> Option<Self> {
        (self.digits.len().max(self.places) <= MAX_DIGITS).then_some(self)
    }

    /// The digit in a column, were the number written with `places` places.
    fn digit(&self, column: usize, places: usize) -> i32 {
        let at = (column + self.places).checked_sub(places);
        at.and_then(|at| self.digits.get(at)).map_or(0, |digit| i32::from(*digit))
    }

    /// The places and the columns that hold both numbers.
    fn layout(&self, other: &Self) -> (usize, usize) {
        let places = self.places.max(other.places);
        let width = |number: &Self| number.digits.len() + places - number.places;
        (places, width(self).max(width(other)))
    }

    /// The places that it is printed with. A lone `.0` only marks a float, and counts for none.
    pub fn printed_places(&self) -> usize {
        if self.places == 1 && self.digit(0, 1) == 0 { 0 } else { self.places }
    }

    pub fn compare_magnitude(&self, other: &Self) -> Ordering {
        let (places, width) = self.layout(other);
        let own = (0..width).rev().map(|column| self.digit(column, places));
        own.cmp((0..width).rev().map(|column| other.digit(column, places)))
    }

    pub fn equals(&self, other: &Self) -> bool {
        self.negative == other.negative && self.compare_magnitude(other).is_eq()
    }

    pub fn negated(self) -> Self {
        Self { negative: !self.negative && !self.digits.is_empty(), ..self }
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        if self.compare_magnitude(other).is_lt() {
            return other.plus(self);
        }
        let (places, width) = self.layout(other);
        let sign = if self.negative == other.negative { 1 } else { -1 };
        let columns = (0..width).map(|at| self.digit(at, places) + sign * other.digit(at, places));
        Self::carried(self.negative, columns, places).bounded()
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut columns = vec![0; self.digits.len() + other.digits.len()];
        for (shift, factor) in self.digits.iter().enumerate().filter(|(_, digit)| **digit != 0) {
            for (column, digit) in columns[shift..].iter_mut().zip(&other.digits) {
                *column += i32::from(factor * digit);
            }
        }
        Self::carried(self.negative != other.negative, columns, self.places + other.places).bounded()
    }

    /// With at most `places` places.
    pub fn rounded(&self, places: usize, tie: Tie) -> Self {
        if self.places <= places {
            return self.clone();
        }
        let dropped = self.places - places;
        let digit = |column| self.digit(column, self.places);
        let is_tie = digit(dropped - 1) == 5 && (0..dropped - 1).all(|column| digit(column) == 0);
        let stays_even = is_tie && tie == Tie::ToEven && digit(dropped) % 2 == 0;
        let goes_up = digit(dropped - 1) >= 5 && !stays_even;
        let last = digit(dropped) + i32::from(goes_up);
        let others = (dropped + 1..self.digits.len()).map(digit);
        Self::carried(self.negative, [last].into_iter().chain(others), places)
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.negative {
            f.write_str("-")?;
        }
        for column in (0..self.digits.len().max(self.places + 1)).rev() {
            let point = if column + 1 == self.places { "." } else { "" };
            write!(f, "{point}{}", self.digit(column, self.places))?;
        }
        Ok(())
    }
}
