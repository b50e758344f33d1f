//! Constraints. They sit on the shape that they fit, inside any `Option` or name around it;
//! validators sit on the shape of the type that they read.

use super::{Kind, Limit, Limits, Number, Shape, Sum, Sums};
use crate::tape::{ReadError, Reader};
use regex::Regex;
use serde::de::DeserializeOwned;
use std::fmt::Display;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct Rules {
    pub limits: Limits,
    /// `limits.patterns`, compiled.
    pub regexes: Vec<Regex>,
    pub validators: Vec<Validator>,
    pub sums: Sums,
}

/// Reads a value that already fits its shape, and says what is wrong with it.
pub(crate) type Validator = Arc<dyn Fn(Reader<'_>) -> Result<(), Rejection> + Send + Sync>;

pub(crate) enum Rejection {
    /// `Deserialize` itself refuses the value.
    Unreadable(String),
    Invalid(String),
}

impl Rules {
    /// Whether it has nothing but sums.
    pub fn has_only_sums(&self) -> bool {
        self.validators.is_empty() && self.limits == Limits::default()
    }

    /// Whether a text has the length and matches the patterns.
    pub fn allows_text(&self, text: &str) -> bool {
        let lengths = self.limits.min_length.unwrap_or(0)..=self.limits.max_length.unwrap_or(usize::MAX);
        lengths.contains(&text.chars().count()) && self.regexes.iter().all(|regex| regex.is_match(text))
    }
}

impl Shape {
    /// Drops all the checks of this very node but some of its sums.
    pub(crate) fn keep_only_sums(&mut self, is_kept: impl Fn(&Sum) -> bool) {
        let sums = Sums::only(self, is_kept);
        self.rules = (!sums.is_empty()).then(|| Box::new(Rules { sums, ..Rules::default() }));
    }

    /// Bounds a number.
    pub fn range<N: Into<Number> + Copy>(self, range: impl RangeBounds<N>) -> Self {
        let limit = |bound: Bound<&N>| match bound {
            Bound::Included(&value) => Some(Limit { value: value.into(), exclusive: false }),
            Bound::Excluded(&value) => Some(Limit { value: value.into(), exclusive: true }),
            Bound::Unbounded => None,
        };
        let tighter = |old: Option<Limit>, new: Option<Limit>, sign: f64| {
            // Large integers that differ can be one float.
            let whole = |limit: &Limit| match limit.value {
                Number::Integer(whole) => whole.saturating_mul(sign as i128),
                Number::Float(float) => (sign * float) as i128,
            };
            let key = |limit: &Limit| (sign * limit.value.as_f64(), whole(limit), limit.exclusive);
            old.into_iter().chain(new).reduce(|old, new| if key(&new) > key(&old) { new } else { old })
        };
        self.constrain(|Rules { limits, .. }| {
            limits.min = tighter(limits.min, limit(range.start_bound()), 1.0);
            limits.max = tighter(limits.max, limit(range.end_bound()), -1.0);
        })
    }

    /// Bounds the characters of a text, the items of a list or the entries of a map.
    pub fn length(self, range: impl RangeBounds<usize>) -> Self {
        let inclusive = |bound: Bound<&usize>, step| match bound {
            Bound::Included(&count) => Some(count),
            Bound::Excluded(&count) => Some(count.saturating_add_signed(step)),
            Bound::Unbounded => None,
        };
        self.constrain(|Rules { limits, .. }| {
            limits.min_length = limits.min_length.max(inclusive(range.start_bound(), 1));
            limits.max_length = limits.max_length.into_iter().chain(inclusive(range.end_bound(), -1)).min();
        })
    }

    /// Requires a text to contain a match. A pattern that does not compile refuses every text, saying so.
    pub fn pattern(self, pattern: impl Into<super::Name>) -> Self {
        let pattern = pattern.into();
        self.constrain(|rules| match Regex::new(&Limits::rust_pattern(&pattern)) {
            Ok(regex) => {
                rules.limits.patterns.push(pattern);
                rules.regexes.push(regex);
            }
            Err(error) => rules.validators.push(Arc::new(move |_| {
                Err(Rejection::Invalid(format!("the type's pattern is bad: {error}")))
            })),
        })
    }

    /// Changes the shape of a list's items.
    pub fn items(mut self, change: impl FnOnce(Shape) -> Shape) -> Self {
        if let Kind::List { item, .. } = &mut self.core_mut().kind {
            **item = change((**item).clone());
        }
        self
    }

    /// Reads the value as a `T` and checks it. The message goes into the fault, and so into the re-ask.
    pub fn validate<T: DeserializeOwned + 'static, E: Display + 'static>(
        self,
        check: fn(&T) -> Result<(), E>,
    ) -> Self {
        self.validate_read(|reader| T::deserialize(reader), check)
    }

    /// As [`validate`](Self::validate), for a field that a function of the user's reads.
    pub(crate) fn validate_read<T: 'static, E: Display + 'static>(
        mut self,
        read: fn(Reader<'_>) -> Result<T, ReadError>,
        check: fn(&T) -> Result<(), E>,
    ) -> Self {
        let validator = move |reader: Reader<'_>| {
            let value = read(reader).map_err(|error| Rejection::Unreadable(error.to_string()))?;
            check(&value).map_err(|error| Rejection::Invalid(error.to_string()))
        };
        self.rules.get_or_insert_default().validators.push(Arc::new(validator));
        self
    }

    /// Reads the value as a `T`, and refuses it if `fault` has something to say.
    pub(crate) fn checked<T: DeserializeOwned>(
        mut self,
        fault: impl Fn(&T) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.rules.get_or_insert_default().validators.push(Arc::new(move |reader| {
            let value = T::deserialize(reader).map_err(|error| Rejection::Unreadable(error.to_string()))?;
            fault(&value).map_or(Ok(()), |why| Err(Rejection::Invalid(why)))
        }));
        self
    }

    /// Sets the least and the greatest length, where there are any.
    pub(crate) fn counted(self, (min, max): (Option<usize>, Option<usize>)) -> Self {
        let bound = |count: Option<usize>| count.map_or(Bound::Unbounded, Bound::Included);
        if min.or(max).is_some() { self.length((bound(min), bound(max))) } else { self }
    }

    /// The shape that no value has, as of a key that must be absent.
    pub(crate) fn never() -> Self {
        let never = Self::new(Kind::Bool).constrain(|rules| rules.limits.never = true);
        never.checked(|_: &bool| Some("no value may stand here".into()))
    }

    pub(crate) fn is_never(&self) -> bool {
        self.rules.as_ref().is_some_and(|rules| rules.limits.never)
    }

    /// Text that `T` parses, such as a date.
    pub(crate) fn parsed<T: DeserializeOwned + 'static>(format: Option<&'static str>) -> Self {
        Self::new(Kind::String).constrain(|rules| rules.limits.format = format).checked(|_: &T| None)
    }

    pub(crate) fn constrain(mut self, change: impl FnOnce(&mut Rules)) -> Self {
        change(self.core_mut().rules.get_or_insert_default());
        self
    }

    /// A constraint holds for one use of a named type, so that use gets its own copy of the definition.
    fn core_mut(&mut self) -> &mut Self {
        while let Kind::Named(named) = &self.kind {
            let mut copy = named.definition().clone();
            copy.description = self.description.take().or(copy.description);
            copy.basis = copy.basis.or(self.basis);
            copy.examples.append(&mut self.examples);
            if let Some(own) = self.rules.take() {
                copy.rules.get_or_insert_default().validators.extend(own.validators);
            }
            *self = copy;
        }
        match self {
            Self { kind: Kind::Option(inner), .. } => inner.core_mut(),
            _ => self,
        }
    }
}
