//! A sheet of an Excel workbook, read cell by cell.

use super::Row;
use super::table::{Cells, Columns, Header, MAX_COLUMNS, NoColumn, TOP_ROWS, no_header};
use anyhow::{Result, anyhow, bail, ensure};
use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

const MAX_UNPACKED_BYTES: u64 = 512 << 20;

type Workbook = Xlsx<BufReader<File>>;

pub fn read(path: &Path, sheet: Option<&str>, columns: &Columns, visit: &mut dyn FnMut(Row)) -> Result<()> {
    check_size(path)?;
    let mut workbook = match Workbook::new(BufReader::new(File::open(path)?)) {
        Err(XlsxError::Password) => bail!("it is locked with a password"),
        opened => opened.map_err(damaged)?,
    };
    let (sheet, header) = choose(&mut workbook, sheet, columns)?;
    each_row(&mut workbook, &sheet, usize::MAX, &mut |cells| {
        header.row(cells).into_iter().for_each(&mut *visit)
    })
}

fn damaged(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("it is damaged, or is not an XLSX workbook: {error}")
}

/// The sizes that an archive declares are enough, since `zip` unpacks no file past its own.
fn check_size(path: &Path) -> Result<()> {
    // calamine says why such a file cannot be opened.
    let Ok(mut archive) = zip::ZipArchive::new(BufReader::new(File::open(path)?)) else { return Ok(()) };
    let mut size = 0_u64;
    for at in 0..archive.len() {
        size = size.saturating_add(archive.by_index_raw(at).map_err(damaged)?.size());
    }
    ensure!(size <= MAX_UNPACKED_BYTES, "unpacked, it passes the limit of {} MiB", MAX_UNPACKED_BYTES >> 20);
    Ok(())
}

/// The sheet that is named, or else the only visible one with a text column.
fn choose(workbook: &mut Workbook, wanted: Option<&str>, columns: &Columns) -> Result<(String, Header)> {
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| match wanted {
        Some(wanted) => sheet.name.to_lowercase() == wanted.to_lowercase(),
        None => sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible,
    });
    let sheets: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
    if let (Some(wanted), []) = (wanted, &sheets[..]) {
        bail!(NoColumn(format!("it has no sheet `{wanted}`, only {:?}", workbook.sheet_names())));
    }
    let mut found = Vec::new();
    let mut tops = Vec::new();
    for sheet in sheets {
        let mut top = Vec::new();
        each_row(workbook, &sheet, TOP_ROWS, &mut |cells| top.push(cells))?;
        found.extend(Header::find(&top, columns)?.map(|header| (sheet, header)));
        tops.extend(top.into_iter().take(5));
    }
    let names: Vec<_> = found.iter().map(|(name, _)| name).collect();
    ensure!(
        names.len() < 2,
        NoColumn(format!("the sheets {names:?} each have the text: name one with --sheet"))
    );
    found.pop().ok_or_else(|| no_header(tops.iter(), columns))
}

/// Visits up to `count` rows that are not empty.
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    mut count: usize,
    visit: &mut dyn FnMut(Cells),
) -> Result<()> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut cells = Cells::default();
    let mut size = 0;
    while count > 0 {
        let cell = reader.next_cell().map_err(damaged)?;
        let line = cell.as_ref().map_or(0, |cell| u64::from(cell.get_position().0) + 1);
        if line != cells.line {
            let row = std::mem::replace(&mut cells, Cells { line, ..Cells::default() });
            if !row.is_empty() {
                visit(row);
                count -= 1;
            }
        }
        let Some(cell) = cell else { break };
        let column = cell.get_position().1 as usize;
        let data = Data::from(cell.get_value().clone());
        ensure!(column < MAX_COLUMNS, damaged("a cell is beyond the last column"));
        match &data {
            Data::Empty => continue,
            Data::Int(_) | Data::Float(_) => cells.numbers.push(column),
            Data::Error(error) => {
                cells.faults.push((Some(column), format!("a cell holds the error {error}")))
            }
            _ => {}
        }
        cells.texts.resize(cells.texts.len().max(column + 1), String::new());
        cells.texts[column] = text(&data);
        // Any number of cells can share one stored text.
        size += cells.texts[column].len() as u64;
        ensure!(size <= MAX_UNPACKED_BYTES, "its cells pass the limit of {} MiB", MAX_UNPACKED_BYTES >> 20);
    }
    Ok(())
}

fn text(data: &Data) -> String {
    match data {
        // It would display as a count of days.
        Data::DateTime(moment) if moment.is_datetime() => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let time = format!("T{hour:02}:{minute:02}:{second:02}").replace("T00:00:00", "");
            format!("{year:04}-{month:02}-{day:02}{time}")
        }
        _ => data.to_string().trim().into(),
    }
}
