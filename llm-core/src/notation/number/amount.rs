//! One number as a text has it, before its scale and its sign are applied.

use crate::notation::Digits;
use crate::notation::token::Cursor;

pub struct Amount<'t> {
    pub start: Cursor<'t>,
    pub end: Cursor<'t>,
    pub value: Digits,
    /// The value with a decimal comma, if `value` is that with a decimal point and both are possible.
    pub with_comma: Option<Digits>,
    /// The one decimal mark that its separators allow.
    pub decimal_mark: Option<char>,
    pub scale: Option<Scale<'t>>,
}

/// A word or a letter that multiplies the number before it.
#[derive(Clone, Copy)]
pub struct Scale<'t> {
    /// Of ten.
    pub power: i32,
    pub end: Cursor<'t>,
    /// Whether the number may also stand unscaled, as where `m` may be metres.
    pub is_optional: bool,
    /// Whether it is written after the other end of a range.
    pub is_shared: bool,
}

impl<'t> Amount<'t> {
    pub fn new(start: Cursor<'t>, end: Cursor<'t>, value: Digits) -> Self {
        Self { start, end, value, with_comma: None, decimal_mark: None, scale: None }
    }

    /// The place after the number and any scale of its own.
    pub fn after_scale(&self) -> Cursor<'t> {
        self.scale.filter(|scale| !scale.is_shared).map_or(self.end, |scale| scale.end)
    }
}
