//! What CSV files and sheets share: a header somewhere near the top, and rows under it.

use super::Row;
use anyhow::{Result, anyhow};
use serde_json::value::to_raw_value;
use std::fmt;

/// The header is looked for among this many rows that are not empty.
pub const TOP_ROWS: usize = 50;
/// Excel's own limit.
pub const MAX_COLUMNS: usize = 16_384;

#[derive(clap::Args)]
#[group(skip)]
pub struct Columns {
    /// The column of a table that has the text, in any case.
    #[arg(long, value_name = "NAME", default_value = "text")]
    pub text_column: String,
    /// The column that has each row's id [default: id, if there is one]
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
}

/// The table lacks a column that the user has to name.
#[derive(Debug)]
pub struct NoColumn(pub String);

impl fmt::Display for NoColumn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Columns {
    pub fn find_id(&self, names: &[String]) -> Result<Option<usize>, String> {
        match &self.id_column {
            Some(name) => find(names, name)?.map(Some).ok_or_else(|| format!("it has no `{name}`")),
            None => find(names, "id"),
        }
    }
}

/// The place of a name: as it is written, or else apart from case and the space around it.
pub fn find(names: &[String], wanted: &str) -> Result<Option<usize>, String> {
    let plain = wanted.trim().to_lowercase();
    let is_exact = names.iter().any(|name| name == wanted);
    let fits = |name: &String| if is_exact { name == wanted } else { name.trim().to_lowercase() == plain };
    let mut places = (0..names.len()).filter(|at| fits(&names[*at]));
    match (places.next(), places.next()) {
        (first, None) => Ok(first),
        _ => Err(format!("it has `{wanted}` twice")),
    }
}

/// A row that is not empty, before its columns are known.
#[derive(Default)]
pub struct Cells {
    pub line: u64,
    /// Without the space around them.
    pub texts: Vec<String>,
    /// The columns that hold a number, in a sheet.
    pub numbers: Vec<usize>,
    /// What is wrong with the row, or with one column of it.
    pub faults: Vec<(Option<usize>, String)>,
}

impl Cells {
    pub fn width(&self) -> usize {
        self.texts.iter().filter(|text| !text.is_empty()).count()
    }

    pub fn is_empty(&self) -> bool {
        self.width() == 0 && self.faults.is_empty()
    }
}

pub struct Header {
    pub line: u64,
    pub names: Vec<String>,
    text: usize,
    id: Option<usize>,
}

impl Header {
    /// The first of the `top` rows that names both columns, or else the first that names the text.
    pub fn find(top: &[Cells], columns: &Columns) -> Result<Option<Self>> {
        let named = |row: &&Cells| find(&row.texts, &columns.text_column) != Ok(None);
        let Some(row) =
            top.iter().filter(named).min_by_key(|row| !matches!(columns.find_id(&row.texts), Ok(Some(_))))
        else {
            return Ok(None);
        };
        let refuse = |reason| anyhow!(NoColumn(format!("line {} is its header, and {reason}", row.line)));
        let text = find(&row.texts, &columns.text_column).map_err(refuse)?;
        let id = columns.find_id(&row.texts).map_err(refuse)?;
        Ok(text.map(|text| Self { line: row.line, names: row.texts.clone(), text, id }))
    }

    /// Of several headers, the one with the lowest rank is the likeliest.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.id.is_none(), self.line, std::cmp::Reverse(self.names.len()))
    }

    /// `None` for the header itself, a title above it, and a header that is repeated.
    pub fn row(&self, mut cells: Cells) -> Option<Row> {
        if cells.line <= self.line || cells.texts == self.names {
            return None;
        }
        let id = self.id.and_then(|at| {
            let id = cells.texts.get(at).filter(|id| !id.is_empty())?;
            let number = cells.numbers.contains(&at).then(|| serde_json::from_str(id).ok());
            number.flatten().or_else(|| to_raw_value(id).ok())
        });
        let matters = |(at, _): &(_, _)| [None, Some(self.text), self.id].contains(at);
        let text = match cells.faults.into_iter().find(matters) {
            Some((_, fault)) => Err(fault),
            None => Ok(cells
                .texts
                .get_mut(self.text)
                .map(std::mem::take)
                .unwrap_or_default()
                .replace("\r\n", "\n")),
        };
        Some(Row { line: cells.line, id, text })
    }
}

/// The error for a table in whose `top` rows no header was found.
pub fn no_header<'c>(top: impl Iterator<Item = &'c Cells>, columns: &Columns) -> anyhow::Error {
    let Some(widest) = top.min_by_key(|row| std::cmp::Reverse(row.width())) else {
        return anyhow!("it is empty");
    };
    if let Some((_, fault)) = widest.faults.first() {
        return anyhow!("line {}: {fault}", widest.line);
    }
    let names: Vec<String> =
        widest.texts.iter().take(20).map(|name| name.chars().take(40).collect()).collect();
    anyhow!(NoColumn(format!(
        "it has no column `{}`: name one with --text-column. Line {} has {names:?}",
        columns.text_column, widest.line
    )))
}
