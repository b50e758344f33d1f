//! The sheet of a workbook that has the rows.

use super::columns::{Columns, NoColumn};
use super::row::Row;
use super::table::{Cells, Header, TOP_ROWS, no_header};
use super::xlsx::{self, Xlsx};
use anyhow::{Result, bail, ensure};
use llm_document::Sheet;
use std::path::Path;

/// What a cell shows in place of the result of a formula that fails.
const ERRORS: [&str; 7] = ["#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"];

/// Gives `false` for a workbook that is no table of texts: it has no text column, and the user named none.
pub fn read(
    path: &Path,
    wanted: Option<&str>,
    columns: &Columns,
    visit: &mut dyn FnMut(Row),
) -> Result<bool> {
    let mut workbook = Workbook::open(path)?;
    let mut found = Vec::new();
    let mut tops = Vec::new();
    for sheet in workbook.choose(wanted)? {
        let mut top = Vec::new();
        workbook.each_row(&sheet, TOP_ROWS, &mut |cells| top.push(cells))?;
        found.extend(Header::find(&top, columns)?.map(|header| (sheet, header)));
        tops.extend(top.into_iter().take(5));
    }
    let names: Vec<_> = found.iter().map(|(name, _)| name).collect();
    ensure!(
        names.len() < 2,
        NoColumn(format!("the sheets {names:?} each have the text: name one with --sheet"))
    );
    let Some((sheet, header)) = found.pop() else {
        let expects_rows = columns.are_named() || wanted.is_some();
        return if expects_rows { Err(no_header(tops.iter(), columns)) } else { Ok(false) };
    };
    workbook
        .each_row(&sheet, usize::MAX, &mut |cells| header.row(cells).into_iter().for_each(&mut *visit))?;
    Ok(true)
}

enum Workbook {
    Xlsx(Box<Xlsx>),
    /// Any other format is read whole.
    Sheets(Vec<Sheet>),
}

impl Workbook {
    fn open(path: &Path) -> Result<Self> {
        Ok(match xlsx::is_xlsx(path) {
            true => Self::Xlsx(Xlsx::open(path)?.into()),
            false => Self::Sheets(llm_document::Reader::new().open_sheets(path)?),
        })
    }

    /// The sheet that is named, or else all that are shown.
    fn choose(&self, wanted: Option<&str>) -> Result<Vec<String>> {
        let sheets = match self {
            Self::Xlsx(workbook) => workbook.sheets(),
            // The only sheet of a workbook has no name to check.
            Self::Sheets(sheets) if sheets.iter().all(|sheet| sheet.name.is_none()) => {
                return Ok(vec!["".into()]);
            }
            Self::Sheets(sheets) => {
                sheets.iter().filter_map(|sheet| Some((sheet.name.clone()?, true))).collect()
            }
        };
        let is_chosen = |(name, is_shown): &&(String, bool)| {
            wanted.map_or(*is_shown, |wanted| name.to_lowercase() == wanted.to_lowercase())
        };
        let chosen: Vec<String> = sheets.iter().filter(is_chosen).map(|(name, _)| name.clone()).collect();
        if let (Some(wanted), []) = (wanted, &chosen[..]) {
            let names: Vec<_> = sheets.iter().map(|(name, _)| name).collect();
            bail!(NoColumn(format!("it has no sheet `{wanted}`, only {names:?}")));
        }
        Ok(chosen)
    }

    /// Visits up to `count` rows that are not empty.
    fn each_row(&mut self, name: &str, count: usize, visit: &mut dyn FnMut(Cells)) -> Result<()> {
        match self {
            Self::Xlsx(workbook) => workbook.each_row(name, count, visit)?,
            Self::Sheets(sheets) => {
                let sheet = sheets.iter().find(|sheet| sheet.name.as_deref().unwrap_or_default() == name);
                let rows =
                    sheet.iter().flat_map(|sheet| &sheet.rows).zip(1..).map(|(row, line)| cells(line, row));
                rows.filter(|cells| !cells.is_empty()).take(count).for_each(visit);
            }
        }
        Ok(())
    }
}

fn cells(line: u64, texts: &[String]) -> Cells {
    let mut cells = Cells { line, texts: texts.to_vec(), ..Cells::default() };
    for (column, text) in texts.iter().enumerate() {
        if ERRORS.contains(&text.as_str()) {
            cells.faults.push((Some(column), format!("a cell holds the error {text}")));
        }
    }
    cells
}
