//! CSV as spreadsheets save it.

use super::columns::Columns;
use super::row::{MAX_ROW_BYTES, Row};
use super::table::{Cells, Header, MAX_COLUMNS, TOP_ROWS, no_header};
use crate::lines;
use anyhow::{Result, ensure};
use csv_core::ReadFieldResult::{End, Field, InputEmpty, OutputFull};
use llm_document::Encoding;
use std::fs::File;
use std::io::BufRead;
use std::path::Path;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// No UTF-8 has this byte. In a table of one column, a comma is part of the text.
const NO_DELIMITER: u8 = 0xff;

pub fn read(
    path: &Path,
    encoding: &'static Encoding,
    columns: &Columns,
    visit: &mut dyn FnMut(Row),
) -> Result<()> {
    let (header, delimiter) = header(path, encoding, columns)?;
    let mut reader =
        Reader::open(path, encoding, if header.names.len() > 1 { delimiter } else { NO_DELIMITER })?;
    while let Some(mut cells) = reader.next()? {
        if cells.texts.iter().skip(header.names.len()).any(|text| !text.is_empty()) {
            let fault = format!(
                "it has more cells than the header: put text with a {:?} in quotes",
                delimiter as char
            );
            cells.faults.push((None, fault));
        }
        header.row(cells).into_iter().for_each(&mut *visit);
    }
    Ok(())
}

/// The delimiter is the one under which the top of the file has the likeliest header.
fn header<'c>(path: &Path, encoding: &'static Encoding, columns: &'c Columns) -> Result<(Header<'c>, u8)> {
    let mut headers = Vec::new();
    let mut tops = Vec::new();
    let mut error = None;
    for delimiter in DELIMITERS {
        let mut reader = Reader::open(path, encoding, delimiter)?;
        let mut top = Vec::new();
        // Under a wrong delimiter, quotes pair wrongly and a row may seem endless.
        while top.len() < TOP_ROWS
            && let Ok(Some(cells)) = reader.next().map_err(|cause| error = Some(cause))
        {
            top.push(cells);
        }
        match Header::find(&top, columns) {
            Ok(header) => headers.extend(header.map(|header| (header, delimiter))),
            Err(cause) => error = Some(cause),
        }
        tops.extend(top.into_iter().take(5));
    }
    let best = headers.into_iter().min_by_key(|(header, _)| header.rank());
    best.ok_or_else(|| error.unwrap_or_else(|| no_header(tops.iter(), columns)))
}

/// `csv_core` shows the bytes of each cell. The `csv` crate does not, and so could neither limit a row
/// nor see that a stray quote has swallowed the rows after it.
struct Reader {
    source: Box<dyn BufRead>,
    parser: csv_core::Reader,
    line: u64,
    last_byte: u8,
    /// The file is not UTF-8.
    is_decoded: bool,
}

impl Reader {
    fn open(path: &Path, encoding: &'static Encoding, delimiter: u8) -> Result<Self> {
        let parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        let source = Box::new(lines::decode_from(File::open(path)?, Some(encoding)));
        Ok(Self { source, parser, line: 1, last_byte: 0, is_decoded: encoding != encoding_rs::UTF_8 })
    }

    /// The next row that is not empty.
    fn next(&mut self) -> Result<Option<Cells>> {
        let mut cells = Cells::default();
        let mut size = 0;
        let mut written = Vec::new();
        let mut cell = Vec::new();
        let mut buffer = [0; 1024];
        loop {
            let input = self.source.fill_buf()?;
            let (result, read, length) = self.parser.read_field(input, &mut buffer);
            for &byte in &input[..read] {
                if cells.line > 0 || !b"\r\n".contains(&byte) {
                    cells.line = if cells.line == 0 { self.line } else { cells.line };
                    written.push(byte);
                    size += 1;
                }
                self.line += u64::from(byte == b'\r' || (byte == b'\n' && self.last_byte != b'\r'));
                self.last_byte = byte;
            }
            self.source.consume(read);
            cell.extend(&buffer[..length]);
            ensure!(
                size < MAX_ROW_BYTES,
                "the row at line {} reaches the limit of {} MiB, so the rest is not read: is a quote left open?",
                cells.line,
                MAX_ROW_BYTES >> 20
            );
            match result {
                InputEmpty | OutputFull => continue,
                End => return Ok(None),
                Field { record_end } => {
                    add_cell(&mut cells, &written, &cell, self.line, self.is_decoded);
                    ensure!(
                        cells.texts.len() <= MAX_COLUMNS,
                        "line {} passes the limit of {MAX_COLUMNS} columns, so the rest is not read",
                        cells.line
                    );
                    (written, cell) = Default::default();
                    if record_end && !cells.is_empty() {
                        return Ok(Some(cells));
                    } else if record_end {
                        (cells, size) = Default::default();
                    }
                }
            }
        }
    }
}

/// `written` is the cell as the file has it, with the delimiter after it.
fn add_cell(cells: &mut Cells, written: &[u8], cell: &[u8], line: u64, is_decoded: bool) {
    let quotes = |bytes: &[u8]| bytes.iter().filter(|byte| **byte == b'"').count();
    let is_closed = || {
        let end = 1 + cell.trim_ascii_end().len() + quotes(cell);
        quotes(written) == 2 + 2 * quotes(cell)
            && written.get(end..).is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\""))
    };
    if written.starts_with(b"\"") && !is_closed() {
        let fault = format!("a quote is left open or is not doubled, in a cell that runs up to line {line}");
        cells.faults.push((None, fault));
    }
    let text = String::from_utf8_lossy(cell);
    // UTF-8 is not decoded, so a replacement character in it is the file's own.
    let is_undecodable =
        str::from_utf8(cell).is_err() || (is_decoded && text.contains(char::REPLACEMENT_CHARACTER));
    if is_undecodable {
        cells
            .faults
            .push((Some(cells.texts.len()), "it is not in the file's encoding: give --encoding".into()));
    }
    cells.texts.push(text.trim().into());
}
