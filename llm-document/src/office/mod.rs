//! Word, Excel, PowerPoint, OpenDocument, RTF and EPUB, which anydoc parses.

mod convert;
mod docx;
mod marks;
mod package;
mod shared_strings;
mod xml;

use crate::block::{Block, ReadInner};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::limits::Budget;
use anydoc::{ConvertError, model};
use convert::Converter;
use package::Package;

/// A visible sheet of a workbook.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sheet {
    /// It is `None` if the workbook shows only this sheet.
    pub name: Option<String>,
    /// Its cells as they are shown, from the first row and the first column that are used. Hidden ones are left out.
    pub rows: Vec<Vec<String>>,
}

pub fn read(bytes: &[u8], budget: &Budget, read_inner: ReadInner) -> Result<Vec<Block>> {
    if is_web_page(bytes) {
        return read_inner(bytes, Format::Html);
    }
    let mut converter = Converter::new(&budget.cells);
    let document = parse(bytes, budget, &mut converter, read_inner)?;
    converter.document(document)
}

/// Many programs export a web page under the name of a workbook or a Word document.
fn is_web_page(bytes: &[u8]) -> bool {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start().starts_with(b"<")
}

/// Mends what anydoc would misread, and tells `converter` how.
fn parse(
    bytes: &[u8],
    budget: &Budget,
    converter: &mut Converter,
    read_inner: ReadInner,
) -> Result<model::Document> {
    use anydoc::Format::{Doc, Docx, Epub, Excel, Odp, Ods, Odt, Pptx, Rtf};
    let package = open_package(bytes, budget)?;
    let format = format(bytes)?;
    converter.italic_is_raised = matches!(format, Doc | Odp | Ods | Odt | Pptx | Rtf);
    let rewritten = match (format, package) {
        (Docx, Some(package)) => {
            let prepared = docx::prepare(package, read_inner)?;
            converter.inner_files = prepared.inner_files;
            Some(prepared.package)
        }
        (Odp | Ods | Odt, Some(package)) => Some(marks::odf::rewrite(package)?),
        (Pptx, Some(package)) => Some(marks::pptx::rewrite(package)?),
        (Excel, Some(package)) => Some(marks::xlsx::rewrite(package)?),
        (Epub, Some(package)) => Some(marks::epub::rewrite(package)?),
        (Doc, _) => Some(marks::doc::rewrite(bytes)?),
        (Rtf, _) => Some(marks::rtf::rewrite(bytes)?),
        _ => None,
    };
    anydoc::to_document(rewritten.as_deref().unwrap_or(bytes), format).map_err(explain)
}

pub fn sheets(bytes: &[u8], budget: &Budget, read_inner: ReadInner) -> Result<Vec<Sheet>> {
    if is_web_page(bytes) {
        let sheet =
            |block| if let Block::Table(rows) = block { Some(Sheet { name: None, rows }) } else { None };
        return Ok(Vec::from_iter(
            read_inner(bytes, Format::Html)?
                .into_iter()
                .filter_map(sheet)
                .max_by_key(|sheet| sheet.rows.len()),
        ));
    }
    let mut converter = Converter::new(&budget.cells);
    let document = parse(bytes, budget, &mut converter, read_inner)?;
    let mut sheets = Vec::new();
    let mut name = None;
    for block in document.blocks {
        match block {
            model::Block::Heading { content, .. } => name = Some(model::inlines_to_plain_text(&content)),
            model::Block::Table(table) => {
                sheets.push(Sheet { name: name.take(), rows: converter.texts(table)? })
            }
            _ => {}
        }
    }
    Ok(sheets)
}

pub fn rewrite_xlsx(bytes: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    marks::xlsx::rewrite(Package::open(bytes, &budget.unpacked)?)
}

/// Checks a file that is a ZIP archive against the limits. It is `None` for any other file.
fn open_package<'b>(bytes: &'b [u8], budget: &'b Budget) -> Result<Option<Package<'b>>> {
    if !bytes.starts_with(b"PK") {
        return Ok(None);
    }
    let mut package = Package::open(bytes, &budget.unpacked)?;
    shared_strings::check(&mut package)?;
    Ok(Some(package))
}

fn format(bytes: &[u8]) -> Result<anydoc::Format> {
    match (anydoc::Format::from_bytes(bytes), Format::from_signature(bytes)) {
        (Some(format), _) => Ok(format),
        // The reader of Word documents says whether such a container is locked, or what it lacks.
        (None, Some(Format::Office)) => Ok(anydoc::Format::Docx),
        (None, _) => Err(Error::damaged("it is not an Office file")),
    }
}

fn explain(error: ConvertError) -> Error {
    match error {
        ConvertError::Encrypted => Error::Locked,
        ConvertError::Unsupported(what) => Error::Unsupported(what),
        // anydoc names its limits, and does not export their sizes.
        ConvertError::ResourceLimit { limit, detail } => match limit {
            "max_xml_nodes" => Error::TooLarge { limit: 2_000_000, unit: "XML nodes in one part" },
            "max_xml_depth" => Error::TooLarge { limit: 256, unit: "elements inside each other" },
            "max_entry_bytes" => Error::TooLarge { limit: 128, unit: "MiB in one part" },
            "max_grid_slots" | "max_expansion" => crate::limits::CELLS.error(),
            _ => Error::Unsupported(format!("it passes the limit {limit}: {detail}")),
        },
        other => Error::damaged(other),
    }
}
