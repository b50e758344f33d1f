use super::{Conformer, Member};
use crate::notation::{Digits, Unreadable, Wanted, to_iso};
use crate::repair::ParseErrorKind::{Ambiguous, Invalid};
use crate::repair::names::{self, fold};
use crate::repair::syntax::classify;
use crate::repair::{RepairKind, elision};
use crate::shape::{Field, Kind, Presence, Shape, Temporal};
use crate::tape::{Node, Reader, Tag, Value};

/// Other languages' `null`, which count only without quotes where text is wanted.
const NULL_LITERALS: &[&str] = &["None", "NULL", "Null", "nil", "undefined", "~"];
/// Folded words for "nothing". "Unknown" is not one: it says that there is a value.
const NOTHING: &str =
    "- — null none nil undefined n/a notapplicable notprovided notspecified notmentioned 无 空 未提供 未提及";
/// Without quotes: a literal with a remark, an aside, symbols, a model's token, or text that breaks off.
static NOT_TEXT: elision::Phrase = elision::phrase!(
    r"\A((None|null|nil|undefined) *[-–—(（,:]|(?-i:None|NULL|Null|nil|undefined|NaN|nan|-?Infinity)\z|:)"
    r"|\A([(（][^()]*[)）]|[-~?—–_/ ]+|[^{]*[{}])\z|<[^\s<>@=][^<>@]*>|\[(end of text|eos|/\w+)\]|(…|'|”|\.\.\.)\z"
);
const YES: &[&str] = &["true", "yes", "y", "1", "是", "是的", "对", "真"];
const NO: &[&str] = &["false", "no", "n", "0", "否", "不是", "错", "假"];

pub fn says_nothing(text: &str) -> bool {
    text.len() < 32 && (text.trim().is_empty() || names::is_one_of(text, NOTHING))
}

/// Whether a word for "nothing" could be a real value of this shape.
fn may_be_value(core: &Shape, text: &str) -> bool {
    match &core.kind {
        Kind::String => core.temporal().is_none() && !has_format(core),
        Kind::Enum(own) => names::variant(own, text).is_some() || own.variants.iter().any(|v| v.untagged),
        kind => matches!(kind, Kind::Any),
    }
}

pub fn has_format(shape: &Shape) -> bool {
    shape.rules.as_ref().is_some_and(|rules| rules.limits.format.is_some())
}

impl<'s> Conformer<'s, '_, '_> {
    pub(super) fn option(&mut self, inner: &'s Shape, value: Value<'_>) {
        let core = inner.core();
        let text = self.text.of(value.node);
        let is_literal = value.tag() == Tag::Word && NULL_LITERALS.contains(&text);
        let is_text = matches!(value.tag(), Tag::String | Tag::Word);
        let is_nothing = is_text && says_nothing(text) && !may_be_value(core, text);
        match &core.kind {
            _ if value.tag() == Tag::Null => {}
            Kind::Enum(choice) if is_literal && names::variant(choice, text).is_some() => {
                return self.refuse(Ambiguous, value, || "null, or a label in quotes".into());
            }
            _ if is_literal => self.repair(RepairKind::Literal, value, "null"),
            _ if is_nothing => self.repair(RepairKind::Null, value, "null"),
            _ if self.is_hollow(core, value) => self.repair(RepairKind::Null, value, "null"),
            // These may mean that there is no text.
            Kind::String if value.tag() == Tag::False || (value.tag() == Tag::Word && says_nothing(text)) => {
                return self.mismatch(inner, value);
            }
            _ => return self.value(inner, value),
        }
        self.out.push(Node::NULL);
    }

    /// Whether a container holds no data, and cannot be a value of the shape as it is.
    fn is_hollow(&self, shape: &Shape, value: Value<'_>) -> bool {
        if !value.node.is_container() || value.node.open {
            return false;
        }
        let is_null = |(key, inner): Member<'_>| inner.tag() == Tag::Null && self.knows(shape, key);
        let needs_value = |field: &Field| field.presence == Presence::Required;
        match &shape.kind {
            Kind::Struct(record) if value.tag() == Tag::Object => {
                value.members().all(is_null) && record.fields.iter().any(needs_value)
            }
            Kind::Any | Kind::List { .. } | Kind::Tuple(_) | Kind::Map { .. } => false,
            Kind::Enum(choice) if choice.variants.iter().any(|variant| variant.untagged) => false,
            _ => value.count() == 0,
        }
    }

    pub(super) fn scalar(&mut self, shape: &'s Shape, value: Value<'_>) {
        let text = self.text.of(value.node);
        let as_text = Node { tag: Tag::String, ..value.node };
        let is_number = matches!(shape.kind, Kind::Integer { .. } | Kind::Float { .. } | Kind::Decimal);
        match (&shape.kind, value.tag()) {
            (_, Tag::List | Tag::Object) => self.unwrap_or_refuse(shape, value),
            (Kind::Null, Tag::Null) | (Kind::Bool, Tag::True | Tag::False) => self.copy(value),
            (Kind::Null, Tag::Word) if NULL_LITERALS.contains(&text) => {
                self.convert(RepairKind::Literal, value, Node::NULL)
            }
            (Kind::Bool, Tag::String | Tag::Word | Tag::Number) => self.boolean(shape, value),
            _ if let Some(temporal) = self.misspelled_date(shape, as_text) => match to_iso(text, temporal) {
                Ok(iso) => self.convert_to(RepairKind::Date, value, Tag::String, &iso),
                Err(Unreadable::EitherWay) => self.refuse(Ambiguous, value, || temporal.layout().into()),
                Err(Unreadable::Other) if value.tag() == Tag::String => self.copy(value),
                Err(Unreadable::Other) => self.refuse(Invalid, value, || temporal.layout().into()),
            },
            (Kind::String, Tag::String) => self.copy(value),
            (Kind::String, Tag::Word) => self.bare_text(shape, value),
            (Kind::String, Tag::Number) => self.convert(RepairKind::Text, value, as_text),
            (Kind::String, Tag::True) => self.convert_to(RepairKind::Text, value, Tag::String, "true"),
            (Kind::String, Tag::False) => self.convert_to(RepairKind::Text, value, Tag::String, "false"),
            (_, Tag::Number | Tag::String | Tag::Word) if is_number => self.number(shape, value),
            _ => self.mismatch(shape, value),
        }
    }

    /// The kind of date or time that is wanted, if the type does not take this text as it is.
    fn misspelled_date(&self, shape: &Shape, text: Node) -> Option<Temporal> {
        let temporal = shape.temporal()?;
        let checks = &shape.rules.as_ref()?.validators;
        let is_iso = matches!(self.text.of(text).as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _]);
        let refuses =
            || checks.iter().any(|check| check(Reader::new(Value::scalar(text), self.text)).is_err());
        (!is_iso && refuses()).then_some(temporal)
    }

    pub(super) fn any(&mut self, value: Value<'_>) {
        let any = Shape::any();
        let text = self.text.of(value.node);
        match value.tag() {
            Tag::String if self.options.dialect.closes_objects() && self.embedded == 0 => {
                self.embedded(any, value)
            }
            Tag::List => self.list(any, any, false, value),
            Tag::Object => self.map(any, [Shape::text(), any], value),
            Tag::Number if text.parse().is_ok_and(f64::is_infinite) => {
                self.refuse(Invalid, value, || "a finite number".into())
            }
            Tag::Word => match text {
                "True" | "TRUE" | "False" | "FALSE" => self.boolean(any, value),
                _ if NULL_LITERALS.contains(&text) => self.convert(RepairKind::Literal, value, Node::NULL),
                _ if text.starts_with(char::is_alphabetic) => self.bare_text(any, value),
                _ => self.mismatch(any, value),
            },
            _ => self.copy(value),
        }
    }

    pub(super) fn convert(&mut self, kind: RepairKind, before: Value<'_>, after: Node) {
        self.replaced(kind, before, Value::scalar(after));
        self.out.push(after);
    }

    fn convert_to(&mut self, kind: RepairKind, before: Value<'_>, tag: Tag, text: &str) {
        let after = self.text.rewrite(before.node, tag, text);
        self.convert(kind, before, after);
    }

    fn bare_text(&mut self, shape: &'s Shape, value: Value<'_>) {
        let text = self.text.of(value.node);
        if NOT_TEXT.is_in(text) || elision::is_placeholder(text) {
            return self.mismatch(shape, value);
        }
        self.convert(RepairKind::Unquoted, value, Node { tag: Tag::String, ..value.node });
    }

    fn boolean(&mut self, shape: &'s Shape, value: Value<'_>) {
        let word = fold(self.text.of(value.node));
        let is_literal = value.tag() == Tag::Word && matches!(word.as_str(), "true" | "false");
        let kind = if is_literal { RepairKind::Literal } else { RepairKind::Boolean };
        match word.as_str() {
            word if YES.contains(&word) => self.convert_to(kind, value, Tag::True, "true"),
            word if NO.contains(&word) => self.convert_to(kind, value, Tag::False, "false"),
            _ => self.mismatch(shape, value),
        }
    }

    fn number(&mut self, shape: &'s Shape, value: Value<'_>) {
        const PLAIN: &str = "a number with no thousands separator, and a point before any decimals";
        let text = self.text.of(value.node);
        if is_plain_number(&shape.kind, text) {
            let tag = if matches!(shape.kind, Kind::Decimal) { Tag::String } else { Tag::Number };
            let number = Node { tag, ..value.node };
            if value.tag() == Tag::Number || value.tag() == tag {
                return self.out.push(number);
            }
            return self.convert(RepairKind::Number, value, number);
        }
        let is_whole = matches!(shape.kind, Kind::Integer { .. });
        let digits = match Digits::read(text, if is_whole { Wanted::Whole } else { Wanted::Fractional }) {
            Ok(digits) => digits,
            Err(Unreadable::Other) => return self.mismatch(shape, value),
            Err(Unreadable::EitherWay) => return self.refuse(Ambiguous, value, || PLAIN.into()),
        };
        let (tag, number) = match shape.kind {
            Kind::Integer { .. } => (Tag::Number, digits.whole()),
            Kind::Decimal => (Tag::String, digits.plain()),
            _ if value.tag() == Tag::Number => (Tag::Number, Some(text.into())),
            _ => (Tag::Number, digits.plain()),
        };
        let Some(number) = number else { return self.mismatch(shape, value) };
        if let Some(range) = out_of_range(&shape.kind, &number, &digits) {
            let declared = shape.rules.as_ref().and_then(|rules| rules.limits.range_in_words());
            let range = declared.filter(|_| number != "0").unwrap_or(range);
            return self.refuse(Invalid, value, || format!("{} ({range})", super::expected(shape)));
        } else if number == text && (value.tag() == Tag::Number || value.tag() == tag) {
            return self.out.push(Node { tag, ..value.node });
        }
        self.convert_to(RepairKind::Number, value, tag, &number);
    }
}

/// Whether a text is a short JSON number that the type holds as it is written.
fn is_plain_number(kind: &Kind, text: &str) -> bool {
    let is_short = (1..19).contains(&text.len()) && !text.starts_with("-0");
    is_short
        && classify(text) == Tag::Number
        && match *kind {
            Kind::Integer { min, max, nonzero } => text.parse().is_ok_and(|whole: i64| match whole {
                0 => !nonzero,
                1.. => u128::from(whole.unsigned_abs()) <= max,
                _ => i128::from(whole) >= min,
            }),
            _ => text.bytes().all(|byte| !byte.is_ascii_alphabetic()),
        }
}

/// The range of the Rust type, if the number is outside it.
fn out_of_range(kind: &Kind, number: &str, digits: &Digits) -> Option<String> {
    match *kind {
        Kind::Integer { nonzero: true, .. } if digits.is_zero() => Some("not 0".into()),
        Kind::Integer { min, max, .. } => {
            let is_above_min = || number.parse().is_ok_and(|whole: i128| whole >= min);
            let within = number.parse().map_or_else(|_| is_above_min(), |whole: u128| whole <= max);
            (!within).then(|| format!("{min} to {max}"))
        }
        Kind::Float { max } => {
            let size = if max < f64::MAX { number.parse::<f32>().map(f64::from) } else { number.parse() };
            let within = size.is_ok_and(|size| size.is_finite() && (size != 0.0 || digits.is_zero()));
            (!within).then(|| "of a size that a float can hold".into())
        }
        _ => None,
    }
}
