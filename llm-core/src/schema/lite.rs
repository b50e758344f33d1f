//! Takes unions and nesting out of a form, for small models.

use super::form::{Form, Object, Property, Type};
use crate::shape::{Dialect, Limits};
use std::collections::HashSet;
use std::hash::Hash;
use std::mem::{discriminant, take};

pub fn simplify(form: &mut Form) {
    merge_unions(form);
    flatten_objects(form);
}

/// Leaves a union only between different JSON types, which a list of `type`s can say.
fn merge_unions(form: &mut Form) {
    if matches!(form.ty, Type::Union(_)) {
        let mut merged: Vec<Form> = Vec::new();
        for mut choice in alternatives(std::mem::replace(&mut form.ty, Type::Any).into()) {
            form.nullable |= take(&mut choice.nullable);
            match merged.iter_mut().find(|other| discriminant(&other.ty) == discriminant(&choice.ty)) {
                Some(other) => merge(other, choice),
                None => merged.push(choice),
            }
        }
        form.replace_with(Form::union(merged));
    }
    form.children_mut().into_iter().for_each(merge_unions);
}

fn alternatives(form: Form) -> Vec<Form> {
    let Type::Union(forms) = form.ty else { return vec![form] };
    let inherit = |mut inner: Form| {
        inner.nullable |= form.nullable;
        inner.notes.extend(form.notes.iter().cloned());
        inner
    };
    forms.into_iter().map(inherit).flat_map(alternatives).collect()
}

/// Widens `form` to take the values of `other`, which is of the same type.
fn merge(form: &mut Form, other: Form) {
    if form.limits != other.limits {
        form.limits = Limits::default();
    }
    extend_new(&mut form.docs, other.docs);
    extend_new(&mut form.notes, other.notes);
    match (&mut form.ty, other.ty) {
        (Type::Labels(labels), Type::Labels(others)) => extend_new(labels, others),
        (Type::List { item, unique }, Type::List { item: others, unique: also }) => {
            *unique &= also;
            either(item, *others);
        }
        (Type::Object(object), Type::Object(others)) => merge_objects(object, others),
        _ => {}
    }
}

fn merge_objects(object: &mut Object, mut other: Object) {
    for property in &mut object.properties {
        match other.properties.iter().position(|twin| twin.name == property.name) {
            Some(at) => {
                let twin = other.properties.remove(at);
                property.required &= twin.required;
                either(&mut property.form, twin.form);
            }
            None => property.required = false,
        }
    }
    object
        .properties
        .extend(other.properties.into_iter().map(|property| Property { required: false, ..property }));
    if let Some([key, value]) = other.rest.map(|rest| *rest) {
        match &mut object.rest {
            Some(rest) => either(&mut rest[1], value),
            None => object.rest = Some(Box::new([key, value])),
        }
    }
}

fn either(form: &mut Form, other: Form) {
    match &mut form.ty {
        // A union inside a union for each of a thousand variants would overflow the stack.
        Type::Union(forms) if !form.nullable && form.notes.is_empty() => forms.push(other),
        _ => *form = Type::Union(vec![std::mem::replace(form, Type::Any.into()), other]).into(),
    }
}

fn extend_new<T: Eq + Hash>(items: &mut Vec<T>, mut others: Vec<T>) {
    let known: HashSet<&T> = items.iter().collect();
    others.retain(|other| !known.contains(other));
    items.append(&mut others);
}

/// Turns `{"a": {"b": 1}}` into `{"a.b": 1}`.
fn flatten_objects(form: &mut Form) {
    form.children_mut().into_iter().for_each(flatten_objects);
    let Type::Object(object) = &mut form.ty else { return };
    for outer in take(&mut object.properties) {
        match &outer.form.ty {
            Type::Object(inner)
                if inner.rest.is_none() && !inner.properties.is_empty() && !outer.form.nullable =>
            {
                let mut lifted: Vec<Property> =
                    inner.properties.iter().map(|inner| lift(&outer, inner.clone())).collect();
                // A required object must leave a trace, if only a `null`.
                if outer.required && lifted.iter().all(|property| !property.required) {
                    lifted[0].required = true;
                    lifted[0].form.nullable = true;
                }
                object.properties.extend(lifted);
            }
            _ => object.properties.push(outer),
        }
    }
}

fn lift(outer: &Property, mut inner: Property) -> Property {
    inner.name = format!("{}{}{}", outer.name, Dialect::JOINER, inner.name);
    inner.required &= outer.required;
    inner.form.docs.extend(outer.form.docs.first().cloned());
    inner.form.notes.extend(outer.form.notes.iter().cloned());
    inner
}
