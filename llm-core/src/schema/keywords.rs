//! Writes the constraints that a dialect has keywords for, and leaves the rest to be said in words.

use super::form::{Form, Type};
use super::pattern;
use crate::json::{Json, Object, object};
use crate::shape::Dialect::{self, Anthropic, Gemini, Local, OpenAi, Standard};
use crate::shape::{Condition, Limit, Limits, Number, Sum, Temporal};

/// llama.cpp drops the whole grammar when a repetition is too long.
const LOCAL_MAX_COUNT: usize = 1_000;
/// llama.cpp misreads bounds that overflow its integers.
const MAX_BOUND: f64 = 1e15;

/// Gives the limits that were not written.
pub fn write(form: &Form, dialect: Dialect, schema: &mut Object) -> Limits {
    let mut left = form.limits.clone();
    match form.ty {
        _ if dialect.is_lite() => {}
        Type::Integer { min, max, nonzero } if dialect == Standard => {
            // The type's own bounds go only here. A grammar would enforce them by bending a value
            // that does not fit, where we can refuse it.
            let inclusive = |whole| Some(Limit { value: Number::Integer(whole), exclusive: false });
            // They are no news either for an integer of a JSON Schema, which no Rust type has.
            let (min_shown, max_shown) = if (min, max) == (i64::MIN.into(), u64::MAX.into()) {
                (i128::MIN, u128::MAX)
            } else {
                (min, max)
            };
            left.min = left.min.or(inclusive(min).filter(|_| min_shown >= i64::MIN.into()));
            left.max = left.max.or(u64::try_from(max_shown).ok().and_then(|max| inclusive(max.into())));
            range(&mut left, schema, |_| true);
            schema.set_some("not", (nonzero && min < 0).then(|| object! {"const": 0}));
        }
        Type::Integer { .. } if dialect == Anthropic => {}
        Type::Integer { .. } => {
            left.min = left.min.map(|limit| to_inclusive(limit, 1));
            left.max = left.max.map(|limit| to_inclusive(limit, -1));
            range(&mut left, schema, |limit| limit.value.as_f64().abs() < MAX_BOUND);
        }
        Type::Float if matches!(dialect, Standard | OpenAi | Gemini) => {
            range(&mut left, schema, |limit| dialect != Gemini || !limit.exclusive);
        }
        Type::Decimal if dialect == Standard => range(&mut left, schema, |_| true),
        Type::String => text(&mut left, dialect, schema),
        Type::List { .. } if dialect == Anthropic => {
            schema.set_some("minItems", left.min_length.take_if(|min| *min <= 1))
        }
        Type::List { .. } => length(&mut left, dialect, schema, ["minItems", "maxItems"]),
        Type::Object(_) if dialect == Standard => {
            length(&mut left, dialect, schema, ["minProperties", "maxProperties"])
        }
        _ => {}
    }
    if dialect == Standard {
        conditions(&left, schema);
    }
    left
}

fn conditions(limits: &Limits, schema: &mut Object) {
    for Condition { keywords, .. } in limits.conditions.iter().map(|condition| &**condition) {
        match &keywords.0[..] {
            [(key, value)] if schema.get_mut(key).is_some_and(|own| own == value) => {}
            // Other keywords would change their meaning beside those that are already there.
            [(key, value)]
                if matches!(&**key, "enum" | "multipleOf" | "pattern") && schema.get_mut(key).is_none() =>
            {
                schema.set(key.clone(), value.clone())
            }
            _ => add_to_all_of(keywords.clone(), schema),
        }
    }
}

/// `schema` is that of the whole property, with any `anyOf` that lets it be `null`.
pub fn formulas(formulas: Vec<String>, schema: &mut Object) {
    let mut formulas = formulas.into_iter();
    schema.set_some(Sum::KEYWORD, formulas.next());
    for formula in formulas {
        let mut keywords = Object::default();
        keywords.set(Sum::KEYWORD, formula);
        add_to_all_of(keywords, schema);
    }
}

fn add_to_all_of(keywords: Object, schema: &mut Object) {
    match schema.get_mut("allOf") {
        Some(Json::List(all)) => all.push(keywords.into()),
        _ => schema.set("allOf", Json::from_iter([keywords])),
    }
}

fn to_inclusive(limit: Limit, step: i128) -> Limit {
    match limit {
        Limit { value: Number::Integer(whole), exclusive: true } => {
            Limit { value: Number::Integer(whole.saturating_add(step)), exclusive: false }
        }
        _ => limit,
    }
}

fn range(left: &mut Limits, schema: &mut Object, supported: impl Fn(&Limit) -> bool) {
    for (limit, keys) in
        [(&mut left.min, ["minimum", "exclusiveMinimum"]), (&mut left.max, ["maximum", "exclusiveMaximum"])]
    {
        let Some(Limit { value, exclusive }) = limit.filter(&supported) else { continue };
        let number = match value {
            Number::Integer(whole) => serde_json::Number::from_i128(whole),
            Number::Float(float) => serde_json::Number::from_f64(float),
        };
        if let Some(number) = number {
            schema.set(keys[usize::from(exclusive)], number);
            *limit = None;
        }
    }
}

fn length(left: &mut Limits, dialect: Dialect, schema: &mut Object, [min, max]: [&'static str; 2]) {
    let supported = |count: &mut usize| dialect != Local || *count <= LOCAL_MAX_COUNT;
    schema.set_some(min, left.min_length.take_if(supported));
    schema.set_some(max, left.max_length.take_if(supported));
}

fn text(left: &mut Limits, dialect: Dialect, schema: &mut Object) {
    let Some(layout) = left.layout_pattern else { return plain_text(left, dialect, schema) };
    left.patterns.insert(0, layout.into());
    plain_text(left, dialect, schema);
    left.patterns.retain(|pattern| pattern != layout);
}

fn plain_text(left: &mut Limits, dialect: Dialect, schema: &mut Object) {
    let format = left.format.take_if(|format| match dialect {
        // A provider would insist on an offset.
        _ if *format == "time" => dialect == Standard,
        OpenAi => *format != "uri",
        Gemini => matches!(*format, "date" | "date-time"),
        Local => matches!(*format, "date" | "date-time" | "uuid"),
        _ => true,
    });
    schema.set_some("format", format);
    if dialect == Standard {
        let temporal = left.temporal.filter(|_| format.is_none());
        schema.set_some("x-format", temporal.map(Temporal::keyword));
        length(left, dialect, schema, ["minLength", "maxLength"]);
        let mut patterns = std::mem::take(&mut left.patterns).into_iter();
        schema.set_some("pattern", patterns.next());
        schema.set_some(
            "allOf",
            (patterns.len() > 0)
                .then(|| patterns.map(|pattern| object! {"pattern": pattern}).collect::<Json>()),
        );
        return;
    }
    // A grammar follows only one of format, pattern and length, and vLLM refuses them together.
    let portable = match left.patterns.first() {
        Some(pattern) if format.is_none() && dialect != Gemini => pattern::portable(pattern),
        _ => None,
    };
    if let Some(portable) = portable {
        left.patterns.remove(0);
        schema.set("pattern", portable);
    } else if dialect == Local && format.is_none() {
        length(left, dialect, schema, ["minLength", "maxLength"]);
    }
}
