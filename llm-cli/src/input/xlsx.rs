//! The sheets of an XLSX workbook, read cell by cell, so that a million rows take no more memory than their texts.

use super::table::{Cells, MAX_COLUMNS};
use anyhow::{Result, anyhow, bail, ensure};
use calamine::{Data, Reader, SheetType, SheetVisible, Style, XlsxError};
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

const MAX_UNPACKED_BYTES: u64 = 512 << 20;

pub struct Xlsx(calamine::Xlsx<BufReader<File>>);

/// Whether a file is an XLSX workbook, whatever its name is.
pub fn is_xlsx(path: &Path) -> bool {
    archive(path).is_some_and(|archive| archive.index_for_name("xl/workbook.xml").is_some())
}

fn archive(path: &Path) -> Option<zip::ZipArchive<BufReader<File>>> {
    zip::ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()
}

impl Xlsx {
    pub fn open(path: &Path) -> Result<Self> {
        check_size(path)?;
        let mut file = File::open(path)?;
        // calamine reads no fonts, and would give `2,9002,350` for a price that was struck out and replaced.
        if has_struck_or_raised_text(path)? {
            file = tempfile::tempfile()?;
            file.write_all(&llm_document::Reader::new().rewrite_xlsx(path)?)?;
        }
        match calamine::Xlsx::new(BufReader::new(file)) {
            Err(XlsxError::Password) => bail!("it is locked with a password"),
            opened => Ok(Self(opened.map_err(damaged)?)),
        }
    }

    /// The name of each sheet, and whether it is shown.
    pub fn sheets(&self) -> Vec<(String, bool)> {
        let sheets = self.0.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        sheets.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).collect()
    }

    /// Visits up to `count` rows that are not empty.
    pub fn each_row(&mut self, sheet: &str, mut count: usize, visit: &mut dyn FnMut(Cells)) -> Result<()> {
        let mut reader = self.0.worksheet_cells_reader(sheet).map_err(damaged)?;
        let formats: Vec<_> = reader.styles().iter().map(number_format).collect();
        let mut cells = Cells::default();
        let mut size = 0;
        while count > 0 {
            let cell = reader.next_cell_with_style_id().map_err(damaged)?;
            let line = cell.as_ref().map_or(0, |(cell, _)| u64::from(cell.get_position().0) + 1);
            if line != cells.line {
                let row = std::mem::replace(&mut cells, Cells { line, ..Cells::default() });
                if !row.is_empty() {
                    visit(row);
                    count -= 1;
                }
            }
            let Some((cell, style)) = cell else { break };
            let column = cell.get_position().1 as usize;
            let data = Data::from(cell.get_value().clone());
            ensure!(column < MAX_COLUMNS, damaged("a cell is beyond the last column"));
            let text = shown(&data, formats.get(style).and_then(Option::as_ref));
            match &data {
                Data::Empty => continue,
                Data::Int(_) | Data::Float(_) if text == data.to_string() => cells.numbers.push(column),
                Data::Error(error) => {
                    cells.faults.push((Some(column), format!("a cell holds the error {error}")))
                }
                _ => {}
            }
            // Any number of cells can share one stored text.
            size += text.len() as u64;
            ensure!(
                size <= MAX_UNPACKED_BYTES,
                "its cells pass the limit of {} MiB",
                MAX_UNPACKED_BYTES >> 20
            );
            cells.texts.resize(cells.texts.len().max(column + 1), String::new());
            cells.texts[column] = text;
        }
        Ok(())
    }
}

fn damaged(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("it is damaged, or is not an XLSX workbook: {error}")
}

/// The sizes that an archive declares are enough, since `zip` unpacks no file past its own.
fn check_size(path: &Path) -> Result<()> {
    // calamine says why such a file cannot be opened.
    let Some(mut archive) = archive(path) else { return Ok(()) };
    let mut size = 0_u64;
    for at in 0..archive.len() {
        size = size.saturating_add(archive.by_index_raw(at).map_err(damaged)?.size());
    }
    ensure!(size <= MAX_UNPACKED_BYTES, "unpacked, it passes the limit of {} MiB", MAX_UNPACKED_BYTES >> 20);
    Ok(())
}

fn has_struck_or_raised_text(path: &Path) -> Result<bool> {
    let Some(mut archive) = archive(path) else { return Ok(false) };
    let marks =
        regex::bytes::Regex::new(r#"^(\w+:)?(strike\s*(/|>|val="(1|true))|vertAlign val="superscript)"#)?;
    let mut tag = Vec::new();
    for at in 0..archive.len() {
        let mut part = BufReader::new(archive.by_index(at).map_err(damaged)?);
        while part.read_until(b'<', &mut tag).map_err(damaged)? > 0 {
            if marks.is_match(&tag) {
                return Ok(true);
            }
            tag.clear();
        }
    }
    Ok(false)
}

/// `None` for `General`, which would cut a long id short.
fn number_format(style: &Style) -> Option<ssfmt::NumberFormat> {
    let code = &style.number_format.as_ref()?.format_code;
    let is_plain = code.eq_ignore_ascii_case("general") || code == "@";
    ssfmt::NumberFormat::parse(code).ok().filter(|_| !is_plain)
}

/// What a cell shows. A date is written from the year down, since the order that Excel shows depends on the computer.
fn shown(data: &Data, format: Option<&ssfmt::NumberFormat>) -> String {
    let formatted = |number: f64| {
        // A fault in the library must cost no more than the format of one cell.
        std::panic::catch_unwind(|| format?.try_format(number, &Default::default()).ok()).ok().flatten()
    };
    let text = match data {
        Data::DateTime(moment) if moment.is_datetime() && moment.as_f64() >= 1.0 => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let time = format!("T{hour:02}:{minute:02}:{second:02}").replace("T00:00:00", "");
            Some(format!("{year:04}-{month:02}-{day:02}{time}"))
        }
        Data::DateTime(moment) => formatted(moment.as_f64()),
        Data::Float(number) => formatted(*number),
        Data::Int(number) => formatted(*number as f64),
        _ => None,
    };
    text.unwrap_or_else(|| data.to_string()).trim().into()
}
