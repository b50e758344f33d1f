//! Which columns the fields get, and which lists get rows of their own.

use super::cell::{Cell, Type};
use serde_json::Value;
use std::collections::HashMap;

/// Objects that refer to each other could give columns without end. Past these, a field gets one only once it has a value.
const MAX_DECLARED: usize = 1_000;
const MAX_REFERENCES: usize = 5;

/// The fields of a record, or of the items of one list.
#[derive(Default)]
pub struct Layout {
    pub fields: Vec<Field>,
    /// The position in `fields` of each path.
    positions: HashMap<Vec<String>, usize>,
}

#[derive(Default)]
pub struct Field {
    /// The keys that lead to it from its record or its item.
    path: Vec<String>,
    ty: Type,
    /// Its items' fields, if it may be a list of records.
    pub items: Option<Layout>,
    /// Whether it may be anything else.
    pub is_plain: bool,
}

/// A walk through a schema.
struct Walk<'s> {
    root: &'s Value,
    /// The references that lead to where it stands.
    open: Vec<&'s str>,
    declared: usize,
}

impl Layout {
    /// Gives a schema's fields their columns in its order, though no record may fill them.
    pub fn declare(&mut self, schema: &Value) {
        Walk { root: schema, open: Vec::new(), declared: 0 }.visit(schema, &[], self);
    }

    /// Makes room for whatever a value has that no schema declared.
    pub fn fit(&mut self, value: &Value) {
        self.fit_at(value, &mut Vec::new());
    }

    fn fit_at(&mut self, value: &Value, path: &mut Vec<String>) {
        let is_known = self.positions.contains_key(path);
        match value {
            Value::Null => {}
            // An object that has a column of its own, such as a map, stays in it.
            Value::Object(members) if !is_known => {
                for (key, member) in members {
                    path.push(key.clone());
                    self.fit_at(member, path);
                    path.pop();
                }
            }
            _ => {
                let field = self.field(path);
                match (records(value), &mut field.items) {
                    (Some(rows), Some(items)) => rows.iter().for_each(|row| items.fit(row)),
                    // An empty list does not say what it is a list of.
                    (Some([]), None) => {}
                    (Some(rows), items) if !field.is_plain => {
                        rows.iter().for_each(|row| items.get_or_insert_default().fit(row))
                    }
                    _ => field.is_plain = true,
                }
            }
        }
    }

    fn field(&mut self, path: &[String]) -> &mut Field {
        let position = self.positions.get(path).copied().unwrap_or_else(|| {
            self.positions.insert(path.into(), self.fields.len());
            self.fields.push(Field { path: path.into(), ..Field::default() });
            self.fields.len() - 1
        });
        &mut self.fields[position]
    }
}

impl Field {
    /// Such as `address.city`, after the name of what it is `under`. The whole value has an empty name.
    pub fn name(&self, under: &str) -> String {
        let keys = Some(under).filter(|under| !under.is_empty()).into_iter();
        keys.chain(self.path.iter().map(String::as_str)).collect::<Vec<_>>().join(".")
    }

    /// Its items in a record, if it is a list of records there.
    pub fn rows<'v>(&self, record: &'v Value) -> Option<&'v [Value]> {
        self.items.as_ref().and(records(self.value(record)))
    }

    /// All of its value in one cell.
    pub fn cell(&self, record: &Value) -> Cell {
        Cell::of(self.value(record), self.ty)
    }

    /// Whether it needs a cell even when its items have rows of their own.
    pub fn has_cell_beside_rows(&self) -> bool {
        self.is_plain || self.items.is_none()
    }

    /// That cell.
    pub fn cell_beside_rows(&self, record: &Value) -> Cell {
        if self.rows(record).is_some() { Cell::Empty } else { self.cell(record) }
    }

    fn value<'v>(&self, record: &'v Value) -> &'v Value {
        self.path.iter().fold(record, |value, key| &value[key])
    }
}

/// The header of the column that numbers the items of a list.
pub fn row_header(list: &str) -> String {
    format!("{list} row").trim_start().into()
}

fn records(value: &Value) -> Option<&[Value]> {
    let items = value.as_array()?;
    items.iter().all(|item| item.is_object() || item.is_null()).then_some(items)
}

impl<'s> Walk<'s> {
    fn visit(&mut self, schema: &'s Value, path: &[String], layout: &mut Layout) {
        if self.declared >= MAX_DECLARED || self.open.len() >= MAX_REFERENCES {
            return;
        }
        if let Some(properties) = schema["properties"].as_object() {
            for (key, schema) in properties {
                self.visit(schema, &[path, std::slice::from_ref(key)].concat(), layout);
            }
        } else if let Some((reference, target)) = self.target(schema) {
            self.open.push(reference);
            self.visit(target, path, layout);
            self.open.pop();
        } else if let Some(branches) = schema["anyOf"].as_array().filter(|_| schema["type"].is_null()) {
            branches.iter().for_each(|branch| self.visit(branch, path, layout));
        } else if self.is_record(&schema["items"], 0) {
            self.visit(&schema["items"], &[], layout.field(path).items.get_or_insert_default());
        } else if !path.is_empty() && schema["type"] != "null" {
            self.declared += 1;
            let field = layout.field(path);
            field.is_plain = true;
            field.ty = type_of(schema).unwrap_or(field.ty);
        }
    }

    /// What a schema refers to. A type inside itself is not followed, and so gets a single column.
    fn target(&self, schema: &'s Value) -> Option<(&'s str, &'s Value)> {
        let reference = schema["$ref"].as_str().filter(|reference| !self.open.contains(reference))?;
        Some((reference, self.root.pointer(reference.strip_prefix('#')?)?))
    }

    fn is_record(&self, schema: &'s Value, references: usize) -> bool {
        if let Some((_, target)) = self.target(schema) {
            return references < MAX_REFERENCES && self.is_record(target, references + 1);
        }
        let mut branches = schema["anyOf"].as_array().into_iter().flatten();
        schema["properties"].is_object() || branches.any(|branch| self.is_record(branch, references))
    }
}

fn type_of(schema: &Value) -> Option<Type> {
    let types = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    match schema["format"].as_str().or(schema["x-format"].as_str()) {
        Some("date") => Some(Type::Date),
        Some("time" | "partial-time") => Some(Type::Time),
        Some("partial-date-time") => Some(Type::DateTime),
        _ => types.iter().any(|ty| ty == "number").then_some(Type::Decimal),
    }
}
