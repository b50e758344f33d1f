//! All the results as rows, in the order of their inputs. They wait on disk, so memory does not grow with them.

use super::cell::{Cell, Type};
use super::corrections::Corrections;
use super::layout::Layout;
use super::row::Row;
use super::sorter::Sorter;
use crate::results::{self, Types};
use anyhow::{Context, Result};
use std::io;
use std::path::Path;

pub struct Table {
    pub frame: Frame,
    pub layout: Layout,
    pub rows: Box<dyn Iterator<Item = Result<Row>>>,
    /// Two inputs have one id, so an id alone cannot join sheets.
    pub repeats_ids: bool,
}

/// The columns around the fields: the id and the input's own cells before them, and the outcome after.
pub struct Frame {
    carried: Vec<String>,
    has_corrections: bool,
}

impl Table {
    pub fn read(results: &Path, mut corrections: Option<&mut Corrections>) -> Result<Self> {
        let mut frame = Frame { carried: Vec::new(), has_corrections: corrections.is_some() };
        let mut layout = Layout::default();
        let mut types = Types::default();
        let mut rows = Sorter::new();
        let mut ids = Sorter::new();
        let unsorted = || format!("cannot keep rows in {}", std::env::temp_dir().display());
        for (position, record) in results::read(results)?.enumerate() {
            let record = record?;
            let known = types.all().len();
            let ty = types.position_of(&record)?;
            let ty = &types.all()[ty];
            if types.all().len() > known {
                layout.declare(&serde_json::to_value(ty.json_schema())?);
            }
            let correction = corrections.as_mut().map(|all| all.take(&record, ty)).transpose()?.flatten();
            let place = (record.file.clone(), record.line, position);
            let row = Row::of(record, correction);
            layout.fit(&row.value);
            frame.fit(&row);
            ids.push(row.id.as_deref().map(results::id_text)).with_context(unsorted)?;
            rows.push((place, serde_json::to_string(&row)?)).with_context(unsorted)?;
        }
        let repeats_ids = repeats(ids.sorted().with_context(unsorted)?)?;
        let rows = rows.sorted().with_context(unsorted)?.map(|stored| {
            let (_place, row) = stored?;
            Ok(serde_json::from_str(&row)?)
        });
        Ok(Self { frame, layout, rows: Box::new(rows), repeats_ids })
    }
}

impl Frame {
    /// A field or a carried column that has the name of another column gets `value.` or `input.` before it.
    pub fn headers(&self, fields: Vec<String>) -> Vec<String> {
        let outcome = if self.has_corrections { &["confirmed", "error"][..] } else { &["error"] };
        let is_taken = |name: &str| name == "id" || outcome.contains(&name);
        let fields = fields.into_iter().map(|name| match &name[..] {
            "" => "value".into(),
            _ if is_taken(&name) => format!("value.{name}"),
            _ => name,
        });
        let fields: Vec<String> = fields.collect();
        let carried = self.carried.iter().map(|name| {
            if is_taken(name) || fields.contains(name) { format!("input.{name}") } else { name.clone() }
        });
        let mut headers = vec!["id".to_owned()];
        headers.extend(carried);
        headers.extend(fields);
        headers.extend(outcome.iter().map(|name| name.to_string()));
        headers
    }

    pub fn before(&self, row: &Row) -> Vec<Cell> {
        let carried = |name| row.carried.get(name).map_or(Cell::Empty, |value| Cell::of(value, Type::Text));
        [Cell::of_id(row.id.as_deref())].into_iter().chain(self.carried.iter().map(carried)).collect()
    }

    pub fn after(&self, row: &Row) -> Vec<Cell> {
        let confirmed = self.has_corrections.then_some(Cell::Boolean(row.is_confirmed));
        confirmed.into_iter().chain([row.error.clone().map_or(Cell::Empty, Cell::Text)]).collect()
    }

    fn fit(&mut self, row: &Row) {
        for name in row.carried.keys() {
            if !self.carried.contains(name) {
                self.carried.push(name.clone());
            }
        }
    }
}

fn repeats<T: PartialEq>(sorted: impl Iterator<Item = io::Result<T>>) -> io::Result<bool> {
    let mut last = None;
    for item in sorted {
        let item = Some(item?);
        if item == last {
            return Ok(true);
        }
        last = item;
    }
    Ok(false)
}
