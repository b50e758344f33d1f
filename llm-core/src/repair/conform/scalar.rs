use super::Conformer;
use crate::notation::{Digits, Unreadable, Wanted};
use crate::repair::names::{self, fold};
use crate::repair::{ParseErrorKind, RepairKind, elision};
use crate::shape::{Kind, Shape};
use crate::tape::{Node, Tag, Value};

/// Other languages' `null`, which count only without quotes where text is wanted.
const NULL_LITERALS: &[&str] = &["None", "NULL", "Null", "nil", "undefined"];
/// Folded words for "nothing". "Unknown" is not one: it says that there is a value.
const NOTHING: &[&str] = &[
    "",
    "-",
    "—",
    "null",
    "none",
    "nil",
    "undefined",
    "n/a",
    "notapplicable",
    "notprovided",
    "notspecified",
    "notmentioned",
    "无",
    "空",
    "未提供",
    "未提及",
];
const YES: &[&str] = &["true", "yes", "y", "1", "是", "是的", "对", "真"];
const NO: &[&str] = &["false", "no", "n", "0", "否", "不是", "错", "假"];

pub fn says_nothing(text: &str) -> bool {
    if text.len() >= 32 {
        return false;
    }
    let word = fold(text);
    NOTHING.contains(&word.as_str()) && (text.trim().is_empty() || !word.is_empty())
}

impl<'s> Conformer<'s, '_, '_> {
    pub(super) fn option(&mut self, inner: &'s Shape, value: Value<'_>) {
        let (core, text) = (inner.core(), self.text.of(value.node));
        let is_literal = value.tag() == Tag::Word && NULL_LITERALS.contains(&text);
        let is_nothing = matches!(value.tag(), Tag::String | Tag::Word)
            && says_nothing(text)
            && !self.is_possible(core, text);
        match &core.kind {
            _ if value.tag() == Tag::Null => {}
            Kind::Enum(choice) if is_literal && names::variant(choice, text).is_some() => {
                return self.refuse(ParseErrorKind::Ambiguous, value, || "null, or a label in quotes".into());
            }
            _ if is_literal => self.repair(RepairKind::Literal, value, "null"),
            _ if is_nothing => self.repair(RepairKind::Null, value, "null"),
            // This may mean that there is no text.
            Kind::String if value.tag() == Tag::False => return self.mismatch(inner, value),
            _ => return self.value(inner, value),
        }
        self.out.push(Node::NULL);
    }

    /// Whether a word for "nothing" could be a real value of this shape.
    fn is_possible(&self, core: &Shape, text: &str) -> bool {
        match &core.kind {
            Kind::Any => true,
            Kind::String => core.rules.as_ref().is_none_or(|rules| rules.limits.format.is_none()),
            Kind::Enum(choice) => {
                names::variant(choice, text).is_some()
                    || choice.variants.iter().any(|variant| variant.untagged)
            }
            _ => false,
        }
    }

    pub(super) fn scalar(&mut self, shape: &'s Shape, value: Value<'_>) {
        let text = self.text.of(value.node);
        match (&shape.kind, value.tag()) {
            (_, Tag::List | Tag::Object) => self.unwrap_or_refuse(shape, value),
            (Kind::Null, Tag::Null) | (Kind::Bool, Tag::True | Tag::False) | (Kind::String, Tag::String) => {
                self.copy(value)
            }
            (Kind::Null, Tag::Word) if NULL_LITERALS.contains(&text) => {
                self.convert(RepairKind::Literal, value, Node::NULL)
            }
            (Kind::Bool, Tag::String | Tag::Word | Tag::Number) => self.boolean(shape, value),
            (Kind::String, Tag::Word) => self.bare_text(shape, value),
            (Kind::String, Tag::Number) => {
                self.convert(RepairKind::Text, value, Node { tag: Tag::String, ..value.node })
            }
            (Kind::String, Tag::True | Tag::False) => {
                let text = self.text.rewrite(
                    value.node,
                    Tag::String,
                    if value.tag() == Tag::True { "true" } else { "false" },
                );
                self.convert(RepairKind::Text, value, text);
            }
            (
                Kind::Integer { .. } | Kind::Float { .. } | Kind::Decimal,
                Tag::Number | Tag::String | Tag::Word,
            ) => self.number(shape, value),
            _ => self.mismatch(shape, value),
        }
    }

    pub(super) fn any(&mut self, value: Value<'_>) {
        let (any, text) = (Shape::any(), self.text.of(value.node));
        match value.tag() {
            Tag::String if self.options.dialect.closes_objects() && self.embedded == 0 => {
                self.embedded(any, value)
            }
            Tag::List => self.list(any, any, false, value),
            Tag::Object => self.map(any, [Shape::text(), any], value),
            Tag::Number if text.parse().is_ok_and(f64::is_infinite) => {
                self.refuse(ParseErrorKind::Invalid, value, || "a finite number".into())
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

    fn bare_text(&mut self, shape: &'s Shape, value: Value<'_>) {
        let text = self.text.of(value.node);
        let is_no_text = NULL_LITERALS.contains(&text)
            || matches!(text, "NaN" | "nan" | "Infinity" | "-Infinity")
            || text.ends_with(['…', '\'', '”'])
            || text.ends_with("...");
        if is_no_text || elision::PLACEHOLDER.is_in(text) {
            return self.mismatch(shape, value);
        }
        self.convert(RepairKind::Unquoted, value, Node { tag: Tag::String, ..value.node });
    }

    fn boolean(&mut self, shape: &'s Shape, value: Value<'_>) {
        let word = fold(self.text.of(value.node));
        let kind = if value.tag() == Tag::Word && matches!(word.as_str(), "true" | "false") {
            RepairKind::Literal
        } else {
            RepairKind::Boolean
        };
        match [(YES, Tag::True), (NO, Tag::False)]
            .into_iter()
            .find(|(words, _)| words.contains(&word.as_str()))
        {
            Some((_, tag)) => {
                let node =
                    self.text.rewrite(value.node, tag, if tag == Tag::True { "true" } else { "false" });
                self.convert(kind, value, node)
            }
            None => self.mismatch(shape, value),
        }
    }

    fn number(&mut self, shape: &'s Shape, value: Value<'_>) {
        let text = self.text.of(value.node);
        let wanted =
            if matches!(shape.kind, Kind::Integer { .. }) { Wanted::Whole } else { Wanted::Fractional };
        let digits = match Digits::read(text, wanted) {
            Ok(digits) => digits,
            Err(Unreadable::NotANumber) => return self.mismatch(shape, value),
            Err(Unreadable::EitherWay) => {
                return self.refuse(ParseErrorKind::Ambiguous, value, || {
                    "a number with no thousands separator, and a point before any decimals".into()
                });
            }
        };
        let (tag, number) = match shape.kind {
            Kind::Integer { .. } => (Tag::Number, digits.whole()),
            Kind::Decimal => (Tag::String, digits.plain()),
            _ if value.tag() == Tag::Number => (Tag::Number, Some(text.into())),
            _ => (Tag::Number, digits.plain()),
        };
        let Some(number) = number else { return self.mismatch(shape, value) };
        if let Some(range) = out_of_range(&shape.kind, &number, &digits) {
            let declared = shape
                .rules
                .as_ref()
                .and_then(|rules| rules.limits.range_in_words())
                .filter(|_| number != "0");
            return self.refuse(ParseErrorKind::Invalid, value, || {
                format!("{} ({})", super::expected(shape), declared.unwrap_or(range))
            });
        }
        if number == text && (value.tag() == Tag::Number || value.tag() == tag) {
            return self.out.push(Node { tag, ..value.node });
        }
        let node = self.text.rewrite(value.node, tag, &number);
        self.convert(RepairKind::Number, value, node);
    }
}

/// The range of the Rust type, if the number is outside it.
fn out_of_range(kind: &Kind, number: &str, digits: &Digits) -> Option<String> {
    match *kind {
        Kind::Integer { nonzero: true, .. } if digits.is_zero() => Some("not 0".into()),
        Kind::Integer { min, max, .. } => {
            let within = number.parse().map_or_else(
                |_| number.parse().is_ok_and(|whole: i128| whole >= min),
                |whole: u128| whole <= max,
            );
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
