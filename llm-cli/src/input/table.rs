//! What CSV files and sheets share: a header somewhere near the top, and rows under it.

use super::columns::{Columns, NoColumn, find, require};
use super::row::Row;
use anyhow::{Result, anyhow};
use serde_json::Value;
use serde_json::value::to_raw_value;
use std::cmp::Reverse;

/// The header is looked for among this many rows that are not empty.
pub const TOP_ROWS: usize = 50;
/// Excel's own limit.
pub const MAX_COLUMNS: usize = 16_384;

/// A row that is not empty, before its columns are known.
#[derive(Default)]
pub struct Cells {
    pub line: u64,
    /// Without the space around them.
    pub texts: Vec<String>,
    /// The columns that hold a plain number, in a sheet.
    pub numbers: Vec<usize>,
    /// What is wrong with the row, or with one column of it.
    pub faults: Vec<(Option<usize>, String)>,
}

impl Cells {
    fn filled(&self) -> impl Iterator<Item = &String> {
        self.texts.iter().filter(|text| !text.is_empty())
    }

    pub fn width(&self) -> usize {
        self.filled().count()
    }

    pub fn is_empty(&self) -> bool {
        self.width() == 0 && self.faults.is_empty()
    }

    fn has_number(&self) -> bool {
        self.filled().any(|text| text.contains(char::is_numeric) && !text.contains(char::is_alphabetic))
    }

    /// Whether it could be a header. A title has one cell, and a line such as `Printed:, 1 May` has a label and a value.
    fn is_labels(&self) -> bool {
        self.width() > 1 && !self.has_number() && !self.filled().any(|text| text.ends_with([':', '：']))
    }

    /// A cell as JSON. It is `None` if it is empty.
    fn value(&self, column: usize) -> Option<Value> {
        let text = self.texts.get(column).filter(|text| !text.is_empty())?;
        let number = self.numbers.contains(&column).then(|| serde_json::from_str(text).ok());
        Some(number.flatten().unwrap_or_else(|| text.as_str().into()))
    }
}

pub struct Header<'c> {
    pub line: u64,
    pub names: Vec<String>,
    columns: &'c Columns,
    texts: Vec<usize>,
    id: Option<usize>,
    kept: Vec<usize>,
}

impl<'c> Header<'c> {
    /// The likeliest of the `top` rows that name the text.
    pub fn find(top: &[Cells], columns: &'c Columns) -> Result<Option<Self>> {
        let has_id = |at: usize| matches!(columns.find_id(&top[at].texts), Ok(Some(_)));
        let names_text = |at: &usize| find(&top[*at].texts, columns.texts()[0]) != Ok(None);
        let is_header = |at: &usize| has_id(*at) || !(is_data(top, *at) || is_title(&top[*at..]));
        let headers = (0..top.len()).filter(names_text).filter(is_header);
        let Some(at) = headers.min_by_key(|at| rank(has_id(*at), &top[*at].texts, top[*at].line)) else {
            return Ok(None);
        };
        let Cells { line, texts: names, .. } = &top[at];
        let read = || {
            let texts = columns.texts().iter().map(|name| require(names, name)).collect::<Result<_, _>>()?;
            let kept = columns.kept().iter().map(|name| require(names, name)).collect::<Result<_, _>>()?;
            Ok(Some(Self {
                line: *line,
                names: names.clone(),
                columns,
                texts,
                id: columns.find_id(names)?,
                kept,
            }))
        };
        read().map_err(|reason: String| anyhow!(NoColumn(format!("line {line} is its header, and {reason}"))))
    }

    /// Of several headers, the one with the lowest rank is the likeliest.
    pub fn rank(&self) -> impl Ord + use<> {
        rank(self.id.is_some(), &self.names, self.line)
    }

    /// `None` for the header itself, a title above it, and a header that is repeated.
    pub fn row(&self, cells: Cells) -> Option<Row> {
        let is_same = |(text, name): (&String, &String)| text.eq_ignore_ascii_case(name);
        let is_repeat =
            cells.texts.len() == self.names.len() && cells.texts.iter().zip(&self.names).all(is_same);
        if cells.line <= self.line || is_repeat {
            return None;
        }
        let id = self.id.and_then(|at| to_raw_value(&cells.value(at)?).ok());
        let kept = self.kept.iter().map(|at| (self.names[*at].clone(), cells.value(*at).unwrap_or_default()));
        let matters = |at: usize| self.texts.contains(&at) || self.id == Some(at);
        let text = match cells.faults.iter().find(|(column, _)| column.is_none_or(matters)) {
            Some((_, fault)) => Err(fault.clone()),
            None => {
                let text = |at: &usize| cells.texts.get(*at).map(|text| text.replace("\r\n", "\n"));
                self.columns.text(self.texts.iter().map(|at| text(at).unwrap_or_default()).collect())
            }
        };
        Some(Row { line: cells.line, id, text, kept: kept.collect() })
    }
}

/// A row that has only the text column's name may be a title, so one with other names comes first.
fn rank(has_id: bool, names: &[String], line: u64) -> impl Ord + use<> {
    let width = names.iter().filter(|name| !name.is_empty()).count();
    (!has_id, width < 2, line, Reverse(names.len()))
}

/// Whether a row stands under a header that is at least as wide, so that a column's name is in it only by chance.
fn is_data(top: &[Cells], at: usize) -> bool {
    let row = &top[at];
    top[..=at].array_windows().any(|[above, next]| {
        // Two cells with an empty line under them are more likely a title.
        let starts_table = above.width() > 2 || next.line == above.line + 1 || row.has_number();
        above.is_labels() && above.width() >= row.width() && starts_table
    })
}

/// Whether the first row is one cell over a wider table.
fn is_title(rows: &[Cells]) -> bool {
    let [row, below @ ..] = rows else { return false };
    row.width() == 1 && below.len() > 1 && below[0].is_labels() && below.iter().all(|row| row.width() > 1)
}

/// The error for a table in whose `top` rows no header was found.
pub fn no_header<'c>(top: impl Iterator<Item = &'c Cells>, columns: &Columns) -> anyhow::Error {
    let Some(widest) = top.min_by_key(|row| Reverse(row.width())) else {
        return anyhow!("it is empty");
    };
    if let Some((_, fault)) = widest.faults.first() {
        return anyhow!("line {}: {fault}", widest.line);
    }
    let names: Vec<String> =
        widest.texts.iter().take(20).map(|name| name.chars().take(40).collect()).collect();
    anyhow!(NoColumn(format!(
        "it has no column `{}`: name one with --text-column. Line {} has {names:?}",
        columns.texts()[0],
        widest.line
    )))
}
