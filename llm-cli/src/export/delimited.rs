//! A table as CSV, or with tabs.

use super::cell::Cell;
use super::layout::{Field, Layout, row_header};
use super::table::Table;
use anyhow::{Context, Result};
use serde_json::Value;
use std::io::{self, Write};

/// The list whose items get a row each. The record's other cells are repeated in each of them.
#[derive(PartialEq)]
pub enum RowsOf {
    /// The list of records, if there is just one.
    OnlyList,
    Named(String),
    Nothing,
}

pub fn write(table: Table, rows_of: &RowsOf, delimiter: u8, out: &mut dyn Write) -> Result<()> {
    let Table { frame, layout, rows, .. } = table;
    let columns = Columns { layout: &layout, list: rows_of.find(&layout)? };
    // Without a byte order mark, Excel does not read the file as UTF-8.
    out.write_all("\u{feff}".as_bytes())?;
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(out);
    let headers = frame.headers(columns.headers());
    writer.write_record(headers.iter().map(|header| as_text(header))).map_err(io_error)?;
    for row in rows {
        let row = row?;
        let items = columns.list.and_then(|list| list.rows(&row.value)).unwrap_or_default();
        // A record with no items still has its row.
        for position in 0..items.len().max(1) {
            let fields = columns.cells(&row.value, items.get(position).map(|item| (position, item)));
            let cells = [frame.before(&row), fields, frame.after(&row)];
            writer.write_record(cells.into_iter().flatten().map(written)).map_err(io_error)?;
        }
    }
    Ok(writer.flush()?)
}

impl RowsOf {
    fn find<'l>(&self, layout: &'l Layout) -> Result<Option<&'l Field>> {
        let lists: Vec<&Field> = layout.fields.iter().filter(|field| field.items.is_some()).collect();
        match (self, &lists[..]) {
            (Self::OnlyList, [only]) => Ok(Some(only)),
            (Self::OnlyList | Self::Nothing, _) => Ok(None),
            (Self::Named(name), _) => {
                let names: Vec<String> = lists.iter().map(|list| list.name("")).collect();
                let position = names.iter().position(|own| own == name);
                let unknown =
                    || format!("--rows-of: `{name}` is no list of records. The results have {names:?}");
                Ok(Some(lists[position.with_context(unknown)?]))
            }
        }
    }
}

/// The fields' columns. Those of `list` stand in its place.
struct Columns<'l> {
    layout: &'l Layout,
    list: Option<&'l Field>,
}

impl Columns<'_> {
    fn headers(&self) -> Vec<String> {
        let mut headers = Vec::new();
        for field in &self.layout.fields {
            let name = field.name("");
            let Some(items) = self.items_of(field) else {
                headers.push(name);
                continue;
            };
            headers.extend(field.has_cell_beside_rows().then(|| name.clone()));
            headers.push(row_header(&name));
            headers.extend(items.fields.iter().map(|inner| inner.name(&name)));
        }
        headers
    }

    fn cells(&self, record: &Value, item: Option<(usize, &Value)>) -> Vec<Cell> {
        let mut cells = Vec::new();
        for field in &self.layout.fields {
            let Some(items) = self.items_of(field) else {
                cells.push(field.cell(record));
                continue;
            };
            cells.extend(field.has_cell_beside_rows().then(|| field.cell_beside_rows(record)));
            cells.push(item.map_or(Cell::Empty, |(position, _)| Cell::count(position + 1)));
            cells.extend(
                items.fields.iter().map(|inner| item.map_or(Cell::Empty, |(_, item)| inner.cell(item))),
            );
        }
        cells
    }

    fn items_of<'f>(&self, field: &'f Field) -> Option<&'f Layout> {
        field.items.as_ref().filter(|_| self.list.is_some_and(|list| std::ptr::eq(list, field)))
    }
}

fn written(cell: Cell) -> String {
    match cell {
        Cell::Empty => String::new(),
        Cell::Number(number) => number,
        Cell::Boolean(boolean) => boolean.to_string(),
        Cell::Text(text) | Cell::Temporal(text, _) => as_text(&text),
    }
}

/// Puts an apostrophe before what a spreadsheet would take for a formula.
fn as_text(text: &str) -> String {
    const SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let mut cell = String::from(if text.trim_start().starts_with(SIGNS) { "'" } else { "" });
    // Where lists are written with semicolons or tabs, a spreadsheet starts a new cell after each.
    for (at, part) in text.split_inclusive([';', '\t']).enumerate() {
        if at > 0 && part.trim_start_matches('"').starts_with(SIGNS) {
            cell.push('\'');
        }
        cell += part;
    }
    cell
}

/// Keeps the kind of the error, by which a closed pipe is told from a fault.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
