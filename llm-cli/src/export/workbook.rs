//! A table as an Excel workbook: a sheet of records, and one for each list of records.

use super::cell::{Cell, Type};
use super::layout::{Layout, row_header};
use super::row::Row;
use super::table::Table;
use anyhow::{Context, Result, ensure};
use llm_runtime::__private::Digits;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};
use serde_json::Value;
use std::io::Write;

/// Excel's own limits.
const MAX_ROWS: u32 = 1_048_576;
const MAX_COLUMNS: usize = 16_384;
const MAX_TEXT: usize = 32_767;
const MAX_SHEET_NAME: usize = 31;
const MAX_DIGITS: usize = 15;
/// Excel believes that 1900 was a leap year, so other programs read its earlier days differently.
const FIRST_DAY: &str = "1900-03-01";

const DOUBTFUL_COLOUR: u32 = 0xFF_E8_B0;
/// In characters.
const WIDTHS: std::ops::RangeInclusive<usize> = 8..=50;

/// A cell, and whether it is in doubt.
type Marked = (Cell, bool);

pub fn write(table: Table, out: &mut (dyn Write + Send)) -> Result<()> {
    let Table { frame, layout, rows, repeats_ids } = table;
    let is_numbered = repeats_ids && layout.fields.iter().any(|field| field.items.is_some());
    let mut book = Book { workbook: Workbook::new(), names: Vec::new() };
    let number_header = is_numbered.then(|| "record number".to_owned());
    let mut headers = frame.headers(headers(&layout, ""));
    headers.extend(number_header.clone());
    let keys: Vec<String> = ["id".to_owned()].into_iter().chain(number_header).collect();
    let mut sheet = book.sheet("Results", headers)?;
    let mut lists = book.lists(&layout, "", &keys)?;

    for (position, row) in rows.enumerate() {
        let row = row?;
        let number = is_numbered.then_some(position + 1);
        let mut all = unmarked(frame.before(&row));
        all.extend(cells(&layout, &row.value, "", &row));
        all.extend(unmarked(frame.after(&row)));
        all.extend(unmarked(number.map(Cell::count)));
        let written = sheet.append(all);
        let written =
            written.and_then(|()| append_items(&mut lists, &layout, &row.value, "", &row, number.as_slice()));
        written.with_context(|| {
            format!("the result with the id {}", row.id.as_ref().map_or("null", |id| id.get()))
        })?;
    }
    book.finish(sheet, lists)?;
    Ok(book.workbook.save_to_writer(out)?)
}

/// A list of records has a column that counts them.
fn headers(layout: &Layout, under: &str) -> Vec<String> {
    let mut headers = Vec::new();
    for field in &layout.fields {
        let name = field.name(under);
        headers.extend(field.has_cell_beside_rows().then(|| name.clone()));
        headers.extend(field.items.is_some().then(|| format!("{name} count").trim_start().to_owned()));
    }
    headers
}

/// The cells under [`headers`], for the record or the item at `path`.
fn cells(layout: &Layout, value: &Value, path: &str, row: &Row) -> Vec<Marked> {
    let mut cells = Vec::new();
    for field in &layout.fields {
        let is_doubtful = row.doubts(&field.name(path));
        if field.has_cell_beside_rows() {
            cells.push((field.cell_beside_rows(value), is_doubtful));
        }
        if field.items.is_some() {
            cells.push((field.rows(value).map_or(Cell::Empty, |rows| Cell::count(rows.len())), is_doubtful));
        }
    }
    cells
}

fn unmarked(cells: impl IntoIterator<Item = Cell>) -> Vec<Marked> {
    cells.into_iter().map(|cell| (cell, false)).collect()
}

/// Gives each item of each list in `value` a row. It starts with the id and `numbers`, which lead back to `value`.
fn append_items(
    lists: &mut [List],
    layout: &Layout,
    value: &Value,
    path: &str,
    row: &Row,
    numbers: &[usize],
) -> Result<()> {
    let fields = layout.fields.iter().filter_map(|field| Some((field, field.items.as_ref()?)));
    for ((field, items), list) in fields.zip(lists) {
        for (position, item) in field.rows(value).unwrap_or_default().iter().enumerate() {
            let path = format!("{}[{position}]", field.name(path));
            let numbers = [numbers, &[position + 1]].concat();
            let mut all = unmarked([Cell::of_id(row.id.as_deref())]);
            all.extend(unmarked(numbers.iter().copied().map(Cell::count)));
            all.extend(cells(items, item, &path, row));
            list.sheet.append(all)?;
            append_items(&mut list.inner, items, item, &path, row, &numbers)?;
        }
    }
    Ok(())
}

/// The sheet of one list, and those of the lists in its items.
struct List {
    sheet: Sheet,
    inner: Vec<List>,
}

struct Book {
    workbook: Workbook,
    /// Of the sheets so far, in lower case.
    names: Vec<String>,
}

impl Book {
    /// `keys` are the headers of the columns that lead back to the record or the item that has these lists.
    fn lists(&mut self, layout: &Layout, under: &str, keys: &[String]) -> Result<Vec<List>> {
        let mut lists = Vec::new();
        for field in &layout.fields {
            let Some(items) = &field.items else { continue };
            let path = field.name(under);
            let name = if path.is_empty() { "items" } else { &path };
            let keys = [keys, &[row_header(&path)]].concat();
            let distinct = |header| if keys.contains(&header) { format!("{name}.{header}") } else { header };
            let own = headers(items, "").into_iter().map(distinct);
            let sheet = self.sheet(name, keys.iter().cloned().chain(own).collect())?;
            lists.push(List { sheet, inner: self.lists(items, &path, &keys)? });
        }
        Ok(lists)
    }

    fn sheet(&mut self, name: &str, headers: Vec<String>) -> Result<Sheet> {
        ensure!(headers.len() <= MAX_COLUMNS, "a sheet holds {MAX_COLUMNS} columns: write CSV");
        // Each row goes to a temporary file as soon as the next one starts.
        let mut worksheet = self.workbook.new_worksheet_with_constant_memory()?;
        worksheet.set_name(self.unused_name(name))?.set_freeze_panes(1, 1)?;
        let bold = Format::new().set_bold();
        for (column, header) in (0..).zip(&headers) {
            worksheet.write_string_with_format(0, column, header, &bold)?;
        }
        // The button of a column's filter takes room too.
        let widths = headers.iter().map(|header| width(header) + 2).collect();
        Ok(Sheet { worksheet, rows: 1, widths })
    }

    /// Excel limits the characters and the length of a name, ignores its case, and keeps `History` for itself.
    fn unused_name(&mut self, wanted: &str) -> String {
        let allowed = wanted.replace(|char: char| char.is_control() || "[]:*?/\\'".contains(char), "_");
        let mut number = 1;
        loop {
            let suffix = if number == 1 { String::new() } else { format!(" {number}") };
            let mut name: String = allowed.chars().take(MAX_SHEET_NAME).collect();
            while name.encode_utf16().count() + suffix.len() > MAX_SHEET_NAME {
                name.pop();
            }
            name += &suffix;
            let folded = name.to_lowercase();
            if folded != "history" && !self.names.contains(&folded) {
                self.names.push(folded);
                return name;
            }
            number += 1;
        }
    }

    fn finish(&mut self, Sheet { mut worksheet, rows, widths }: Sheet, lists: Vec<List>) -> Result<()> {
        for (column, width) in (0..).zip(&widths) {
            worksheet.set_column_width(column, (width + 1).clamp(*WIDTHS.start(), *WIDTHS.end()) as f64)?;
        }
        worksheet.autofilter(0, 0, rows - 1, widths.len() as u16 - 1)?;
        self.workbook.push_worksheet(worksheet);
        lists.into_iter().try_for_each(|list| self.finish(list.sheet, list.inner))
    }
}

struct Sheet {
    worksheet: Worksheet,
    rows: u32,
    /// Of the widest cell in each column.
    widths: Vec<usize>,
}

impl Sheet {
    fn append(&mut self, cells: Vec<Marked>) -> Result<()> {
        ensure!(self.rows < MAX_ROWS, "a sheet holds {MAX_ROWS} rows: write CSV");
        for (column, (cell, is_doubtful)) in (0..).zip(cells) {
            let format = Format::new();
            let format = if is_doubtful { format.set_background_color(DOUBTFUL_COLOUR) } else { format };
            self.put(column, &cell, format)?;
            if let Cell::Text(text) | Cell::Number(text) | Cell::Temporal(text, _) = &cell {
                let widest = &mut self.widths[usize::from(column)];
                *widest = width(text).max(*widest);
            }
        }
        self.rows += 1;
        Ok(())
    }

    /// A number or a date that Excel would change is written as text.
    fn put(&mut self, column: u16, cell: &Cell, format: Format) -> Result<()> {
        let sheet = &mut self.worksheet;
        let row = self.rows;
        match cell {
            Cell::Empty => sheet.write_blank(row, column, &format)?,
            Cell::Boolean(boolean) => sheet.write_boolean_with_format(row, column, *boolean, &format)?,
            Cell::Number(text) if let Some(number) = number(text) => {
                // Excel's general format would show a long whole number as `1.23E+11`.
                let format = if number.fract() == 0.0 && number.abs() >= 1e11 {
                    format.set_num_format("0")
                } else {
                    format
                };
                sheet.write_number_with_format(row, column, number, &format)?
            }
            Cell::Temporal(text, ty) if let Some((moment, shown)) = temporal(text, *ty) => {
                sheet.write_datetime_with_format(row, column, moment, &format.set_num_format(shown))?
            }
            Cell::Text(text) | Cell::Number(text) | Cell::Temporal(text, _) => {
                ensure!(
                    text.encode_utf16().count() <= MAX_TEXT,
                    "a cell holds {MAX_TEXT} characters: write CSV"
                );
                sheet.write_string_with_format(row, column, text, &format)?
            }
        };
        Ok(())
    }
}

fn number(text: &str) -> Option<f64> {
    let digits = Digits::of(text)?;
    let count = digits.value().map_or(0, |(_, digits, _)| digits.len());
    text.parse().ok().filter(|number: &f64| count <= MAX_DIGITS && (number.is_normal() || count == 0))
}

/// With the format that shows it. Excel has no zones, and nothing finer than a millisecond.
fn temporal(text: &str, ty: Type) -> Option<(ExcelDateTime, &'static str)> {
    let (layout, shown) = match ty {
        Type::Date => ("0000-00-00", "yyyy-mm-dd"),
        Type::DateTime => ("0000-00-00T00:00:00", "yyyy-mm-dd hh:mm:ss"),
        _ => ("00:00:00", "hh:mm:ss"),
    };
    let fits = text.replace(|char: char| char.is_ascii_digit(), "0") == layout;
    let moment = ExcelDateTime::parse_from_str(text).ok();
    Some((moment.filter(|_| fits && (ty == Type::Time || text >= FIRST_DAY))?, shown))
}

/// Chinese and the like take the room of two letters.
fn width(text: &str) -> usize {
    text.chars().take(*WIDTHS.end()).map(|char| if char.len_utf8() > 2 { 2 } else { 1 }).sum()
}
