//! Hands a tape to serde.

use super::{Node, ReadError as Error, Tag, Text, Value};
use crate::Segment;
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, Visitor};

/// A `Deserializer` over a value that has been conformed to its shape.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    value: Value<'a>,
    text: &'a Text<'a>,
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn new(value: Value<'a>, text: &'a Text<'a>) -> Self {
        Self { value, text }
    }

    #[inline]
    fn text(self) -> &'a str {
        self.text.of(self.value.node)
    }

    #[inline]
    fn children(self) -> Children<'a> {
        Children {
            rest: self.value.children,
            count: self.value.count(),
            read: 0,
            key: self.value.node,
            text: self.text,
        }
    }

    #[inline]
    fn number<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let text = self.text();
        if let Ok(whole) = text.parse() {
            return visitor.visit_u64(whole);
        }
        match text.parse() {
            // Only a float can keep the sign of `-0`.
            Ok(whole) if whole != 0 => visitor.visit_i64(whole),
            _ => visitor.visit_f64(text.parse().map_err(Error::custom)?),
        }
    }
}

/// A number such as `12.50`. A float holds both its digits and its power of ten exactly, so their quotient is
/// rounded correctly.
#[inline]
fn short_decimal(text: &str) -> Option<f64> {
    if !(1..=15).contains(&text.len()) {
        return None;
    }
    let mut digits = 0_i64;
    let mut divisor = 0_i64;
    for byte in text.bytes() {
        match byte {
            b'0'..=b'9' => {
                digits = digits * 10 + i64::from(byte - b'0');
                divisor *= 10;
            }
            b'.' => divisor = 1,
            _ => return None,
        }
    }
    Some(digits as f64 / divisor.max(1) as f64)
}

/// Types that `number` cannot reach, or would round twice.
macro_rules! parse_as {
    ($($deserialize:ident $visit:ident)*) => {$(
        #[inline]
        fn $deserialize<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self.value.node.tag {
                Tag::Number => visitor.$visit(self.text().parse().map_err(Error::custom)?),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.node.tag {
            Tag::Null => visitor.visit_unit(),
            Tag::True => visitor.visit_bool(true),
            Tag::False => visitor.visit_bool(false),
            Tag::Number => self.number(visitor),
            Tag::String | Tag::Key | Tag::Word => visitor.visit_borrowed_str(self.text()),
            Tag::List => visitor.visit_seq(self.children()),
            Tag::Object => visitor.visit_map(self.children()),
        }
    }

    parse_as! {
        deserialize_i128 visit_i128 deserialize_u128 visit_u128 deserialize_f32 visit_f32
    }

    #[inline]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.node.tag != Tag::Number {
            return self.deserialize_any(visitor);
        }
        let text = self.text();
        let number = short_decimal(text).map_or_else(|| text.parse(), Ok);
        visitor.visit_f64(number.map_err(Error::custom)?)
    }

    #[inline]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_borrowed_str(self.text())
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.node.tag {
            Tag::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.value.node.tag {
            Tag::Object => visitor.visit_enum(de::value::MapAccessDeserializer::new(self.children())),
            _ => visitor.visit_enum(de::value::BorrowedStrDeserializer::new(self.text())),
        }
    }

    /// The key of a map may be a number or a boolean on the tape, and is text to a `serde_json::Value`.
    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.node.tag {
            Tag::Number | Tag::True | Tag::False => visitor.visit_borrowed_str(self.text()),
            _ => self.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 char string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map struct ignored_any
    }
}

struct Children<'a> {
    rest: &'a [Node],
    count: usize,
    read: usize,
    key: Node,
    text: &'a Text<'a>,
}

impl<'de> Children<'de> {
    #[inline(always)]
    fn next<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Some((value, rest)) = Value::split(self.rest) else { return Ok(None) };
        self.rest = rest;
        seed.deserialize(Reader::new(value, self.text)).map(Some)
    }
}

impl<'de> de::SeqAccess<'de> for Children<'de> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.read += 1;
        self.next(seed).map_err(|error| error.inside(Segment::Index(self.read - 1)))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.count.saturating_sub(self.read))
    }
}

impl<'de> de::MapAccess<'de> for Children<'de> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.key = *self.rest.first().unwrap_or(&self.key);
        self.next(seed)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let value =
            self.next(seed).map_err(|error| error.inside(Segment::Key(self.text.of(self.key).into())))?;
        value.ok_or_else(|| Error::custom("a key has no value"))
    }
}
