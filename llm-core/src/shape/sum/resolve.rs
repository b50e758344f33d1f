//! Looks up a formula's names in a record: which key each is, which may be absent, and where a list is.

use super::formula::{FieldPath, Formula, RowPath, Step};
use crate::shape::{Field, Kind, Presence, Shape};

/// A type can be flattened into itself, so the search for a name needs an end.
const MAX_FLATTENED: usize = 8;

type Result<T> = std::result::Result<T, String>;

/// Which of its names a formula calls a field by.
#[derive(Clone, Copy)]
pub enum Naming {
    Wire,
    Rust,
}

pub struct Resolver<'s> {
    pub record: &'s Shape,
    pub naming: Naming,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Record,
    Rows,
}

impl<'s> Resolver<'s> {
    /// The field that has the formula.
    pub fn target(&self, name: &str) -> Result<&'s Field> {
        let (field, _) = self.field(self.record, name)?;
        if is_number(&field.shape) { Ok(field) } else { Err(format!("`{name}` is not a number")) }
    }

    pub fn formula(&self, formula: &mut Formula) -> Result<()> {
        self.visit(formula, Scope::Record)
    }

    fn visit(&self, formula: &mut Formula, scope: Scope) -> Result<()> {
        match formula {
            Formula::Number(_) => Ok(()),
            Formula::Field(path) => {
                *path = self.path(path)?;
                if path.row.is_some() && scope == Scope::Record {
                    return Err(format!("`{path}` is in a list: write `sum({path})`"));
                }
                Ok(())
            }
            Formula::Rows(_) if scope == Scope::Rows => Err("one `sum` is inside another".into()),
            Formula::Rows(inner) => {
                self.visit(inner, Scope::Rows)?;
                let mut lists = inner.lists();
                let first = lists.next().ok_or_else(|| format!("`sum({inner})` names no list"))?;
                if lists.any(|list| list != first) {
                    return Err(format!("`sum({inner})` names two lists: give each a `sum` of its own"));
                }
                Ok(())
            }
            Formula::Terms(terms) => terms.iter_mut().try_for_each(|(_, term)| self.visit(term, scope)),
            Formula::Factors(factors) => factors.iter_mut().try_for_each(|factor| self.visit(factor, scope)),
        }
    }

    fn path(&self, written: &FieldPath) -> Result<FieldPath> {
        let mut path = FieldPath { steps: Vec::new(), row: None };
        let mut shape = self.record;
        let mut is_in_option = false;
        for name in written.names() {
            if let Some(part) = self.flattened(shape, name) {
                is_in_option |= is_option(part);
                shape = part;
                continue;
            }
            let (field, is_optional) = self.field(shape, name)?;
            let is_optional = std::mem::take(&mut is_in_option) || is_optional;
            let steps = path.row.as_mut().map_or(&mut path.steps, |row| &mut row.steps);
            steps.push(Step { name: field.name.to_string(), is_optional });
            shape = &field.shape;
            if let Kind::List { item, .. } = &shape.core().kind {
                if path.row.is_some() {
                    return Err(format!("`{written}` goes through two lists"));
                }
                path.row = Some(RowPath { is_optional: is_option(item), steps: Vec::new() });
                shape = item;
            }
        }
        if is_number(shape) { Ok(path) } else { Err(format!("`{written}` is not a number")) }
    }

    /// A part that is a field in Rust, and has no key in JSON.
    fn flattened(&self, shape: &'s Shape, name: &str) -> Option<&'s Shape> {
        let (Kind::Struct(record), Naming::Rust) = (&shape.core().kind, self.naming) else { return None };
        record.flattened.get(record.flattened_names.iter().position(|own| *own == name)?)
    }

    /// A field, and whether it may be absent.
    fn field(&self, record: &'s Shape, name: &str) -> Result<(&'s Field, bool)> {
        self.find(record, name, MAX_FLATTENED).ok_or_else(|| format!("there is no field `{name}`"))
    }

    fn find(&self, shape: &'s Shape, name: &str, levels: usize) -> Option<(&'s Field, bool)> {
        let Kind::Struct(record) = &shape.core().kind else { return None };
        let is_named = |field: &&Field| match (self.naming, field.rust_name) {
            (Naming::Rust, Some(rust_name)) => rust_name == name,
            _ => field.name == name,
        };
        if let Some(field) = record.fields.iter().find(is_named) {
            return Some((field, field.presence != Presence::Required || is_option(&field.shape)));
        }
        record.flattened.iter().find_map(|part| {
            let (field, is_optional) = self.find(part, name, levels.checked_sub(1)?)?;
            Some((field, is_optional || is_option(part)))
        })
    }
}

fn is_number(shape: &Shape) -> bool {
    let is_plain = |shape: &Shape| {
        matches!(shape.core().kind, Kind::Integer { .. } | Kind::Float { .. } | Kind::Decimal)
    };
    match &shape.core().kind {
        // Pydantic writes a decimal as a number or a string.
        Kind::Enum(choice) => choice
            .variants
            .iter()
            .any(|variant| variant.untagged && variant.payload.as_ref().is_some_and(is_plain)),
        // The schema of an optional flattened part has a form in which its keys must be absent.
        _ => is_plain(shape) || shape.is_never(),
    }
}

fn is_option(shape: &Shape) -> bool {
    matches!(shape.resolved().kind, Kind::Option(_))
}
