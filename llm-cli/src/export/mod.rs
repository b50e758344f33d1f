//! `export`: results as a spreadsheet.
//!
//! `table` reads the results once, with any `corrections`, and `layout` gives each field a column.
//! `delimited` and `workbook` then write the rows.

mod cell;
mod corrections;
mod delimited;
mod layout;
mod row;
mod sorter;
mod table;
mod workbook;

use crate::Exit;
use crate::destination::{Destination, Kind, Overwrite};
use anyhow::{Result, bail, ensure};
use corrections::Corrections;
use delimited::RowsOf;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use table::Table;

/// Writes results as an Excel workbook or as CSV, in the order of the input, with a column for each field.
///
/// It exits with 2 if a correction is of none of the results.
#[derive(clap::Args)]
pub struct Arguments {
    /// What `run` or `results` wrote.
    results: PathBuf,
    /// The .xlsx, .csv or .tsv file to write [default: CSV on standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Samples that the review page saved. They replace the model's values. It may be given several times.
    #[arg(long, value_name = "FILE")]
    corrections: Vec<PathBuf>,
    /// In CSV, the list whose items get a row each [default: the list of records, if there is just one]
    #[arg(long, value_name = "FIELD")]
    rows_of: Option<String>,
    /// In CSV, gives each input one row, with any list of records as JSON.
    #[arg(long, conflicts_with = "rows_of")]
    one_row: bool,
}

pub fn run(Arguments { results, out, overwrite, corrections, rows_of, one_row }: Arguments) -> Result<Exit> {
    let format = out.as_deref().map(Format::named_by).transpose()?.flatten().unwrap_or(Format::CSV);
    let rows_of = match rows_of {
        Some(list) => RowsOf::Named(list),
        None if one_row => RowsOf::Nothing,
        None => RowsOf::OnlyList,
    };
    ensure!(
        format != Format::Workbook || rows_of == RowsOf::OnlyList,
        "--rows-of and --one-row are for CSV: a workbook has a sheet for each list"
    );
    let inputs: Vec<&Path> = corrections.iter().chain([&results]).map(PathBuf::as_path).collect();
    let out = out.map(|out| Destination::new(&out, Kind::Table, overwrite, &inputs)).transpose()?;

    let mut corrections = Corrections::read(&corrections, &results)?;
    let table = Table::read(&results, corrections.as_mut())?;
    match out {
        Some(out) => out.write(|file| format.write(table, &rows_of, file))?,
        None => format.write(table, &rows_of, &mut io::stdout())?,
    }
    Ok(corrections.map_or(Exit::Done, Corrections::report))
}

/// The table that `run --out` names, and the results that are kept beside it.
pub struct Companion {
    pub results: PathBuf,
    table: Destination,
    format: Format,
}

impl Companion {
    /// `None` if the name is not that of a table. It fails now if the table could not be written after the run.
    pub fn at(out: &Path, overwrite: Overwrite) -> Result<Option<Self>> {
        let Some(format) = Format::named_by(out)? else { return Ok(None) };
        let table = Destination::new(out, Kind::Table, overwrite, &[])?;
        let companion = Self { results: out.with_added_extension("jsonl"), table, format };
        // A table that was copied without its stamp is still ours if its results give the very same bytes.
        companion.table.check().or_else(|refusal| companion.write().map_err(|_| refusal))?;
        Ok(Some(companion))
    }

    pub fn write(&self) -> Result<()> {
        let table = Table::read(&self.results, None)?;
        self.table.write(|file| self.format.write(table, &RowsOf::OnlyList, file))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Workbook,
    Delimited(u8),
}

impl Format {
    const CSV: Self = Self::Delimited(b',');

    fn named_by(path: &Path) -> Result<Option<Self>> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(match &extension[..] {
            "xlsx" => Some(Self::Workbook),
            "csv" => Some(Self::CSV),
            "tsv" => Some(Self::Delimited(b'\t')),
            "xls" | "xlsm" | "xlsb" | "ods" | "numbers" => {
                bail!("a .{extension} file cannot be written: name a .xlsx or a .csv file")
            }
            _ => None,
        })
    }

    fn write(self, table: Table, rows_of: &RowsOf, out: &mut (dyn Write + Send)) -> Result<()> {
        match self {
            Self::Workbook => workbook::write(table, out),
            Self::Delimited(delimiter) => delimited::write(table, rows_of, delimiter, out),
        }
    }
}
