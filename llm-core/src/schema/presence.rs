//! How each dialect says that a property may be left out.

use super::form::{Document, Form, Property, Type};
use crate::shape::{Basis, Dialect};

pub fn apply(document: &mut Document) {
    let dialect = document.dialect;
    let mut optional = 0;
    visit_all(document, |property, _, in_definition| match dialect {
        Dialect::Standard => {}
        Dialect::OpenAi => require(property),
        // Anthropic caps optional properties and unions apart, so one allowance is spent after the other.
        Dialect::Anthropic if !property.required => {
            optional += 1;
            if optional > Dialect::ANTHROPIC_OPTIONAL { require(property) } else { drop_null(property) }
        }
        // Gemini follows a cycle only through a property that is not required.
        Dialect::Gemini if in_definition && !property.form.bare_references().is_empty() => {
            property.required = false
        }
        Dialect::Lite | Dialect::Local | Dialect::LocalLite => drop_null(property),
        Dialect::Anthropic | Dialect::Gemini => {}
    });
}

/// llama.cpp moves required properties to the front, and a model that follows the prompt then skips the rest.
pub fn keep_order(document: &mut Document) {
    visit_all(document, |property, is_before_required, _| {
        if is_before_required {
            require(property);
        }
    });
}

/// Lets a model write `null` for a field that the input does not state. A list can be empty, an object has
/// fields of its own to say it with, and a required judgement is always answered.
pub fn allow_not_stated(document: &mut Document) {
    let dialect = document.dialect;
    let unions_left = match dialect {
        Dialect::Anthropic => Dialect::ANTHROPIC_UNIONS.saturating_sub(unions(&document.root)),
        _ => usize::MAX,
    };
    let mut nulls = Nulls { dialect, unions_left };
    nulls.offer(&mut document.root, None, false);
    for form in document.definitions.iter_mut().filter_map(|definition| definition.form.as_mut()) {
        nulls.offer(form, None, false);
    }
}

struct Nulls {
    dialect: Dialect,
    unions_left: usize,
}

impl Nulls {
    /// `basis` is that of the form around it.
    fn offer(&mut self, form: &mut Form, basis: Option<Basis>, is_row: bool) {
        let basis = form.basis.or(basis);
        if let Type::Object(object) = &mut form.ty {
            // A model that may leave out what a row is about writes rows about nothing. It can leave out the row.
            // Some dialects list an optional field as required, and then it takes `null` already.
            let is_subject = |one: &Property| {
                one.required && !one.form.nullable && one.is_field && one.form.ty == Type::String
            };
            let subject = object.properties.iter().position(is_subject).filter(|_| is_row);
            for (at, property) in object.properties.iter_mut().enumerate() {
                let is_answered = Some(at) == subject || is_judgement(&property.form, basis);
                self.offer_for(property, is_answered);
            }
        }
        let has_rows = matches!(form.ty, Type::List { .. });
        form.children_mut().into_iter().for_each(|child| self.offer(child, basis, has_rows));
    }

    fn offer_for(&mut self, property: &mut Property, is_answered: bool) {
        let form = &mut property.form;
        if !property.is_field || matches!(form.ty, Type::Any | Type::Never | Type::Null) {
            return;
        }
        let can_be_empty = matches!(form.ty, Type::List { .. } | Type::Object(_) | Type::Ref(_))
            && form.limits.min_length.is_none_or(|min| min == 0);
        if self.dialect.is_local() && !property.required {
            // A grammar that allows an early end makes a small model skip the later keys.
            property.required = true;
            form.nullable = true;
        } else if property.required && !form.nullable && !can_be_empty && !is_answered && self.unions_left > 0
        {
            self.unions_left -= 1;
            form.nullable = true;
        }
    }
}

fn is_judgement(form: &Form, basis: Option<Basis>) -> bool {
    matches!(form.ty, Type::Bool | Type::Labels(_)) || form.basis.or(basis) == Some(Basis::Inferred)
}

fn unions(form: &Form) -> usize {
    let own = usize::from(form.nullable || matches!(form.ty, Type::Union(_)));
    own + form.children().into_iter().map(unions).sum::<usize>()
}

/// The rule is also told whether a required property follows, and whether it is in a definition.
fn visit_all(document: &mut Document, mut rule: impl FnMut(&mut Property, bool, bool)) {
    visit(&mut document.root, &mut |property, is_before_required| rule(property, is_before_required, false));
    for form in document.definitions.iter_mut().filter_map(|definition| definition.form.as_mut()) {
        visit(form, &mut |property, is_before_required| rule(property, is_before_required, true));
    }
}

fn require(property: &mut Property) {
    property.form.nullable |= !property.required;
    property.required = true;
}

fn drop_null(property: &mut Property) {
    property.form.nullable &= !property.null_is_absent;
}

fn visit(form: &mut Form, rule: &mut impl FnMut(&mut Property, bool)) {
    if let Type::Object(object) = &mut form.ty {
        let last_required = object.properties.iter().rposition(|property| property.required);
        for (at, property) in object.properties.iter_mut().enumerate() {
            rule(property, Some(at) < last_required);
        }
    }
    form.children_mut().into_iter().for_each(|child| visit(child, rule));
}
