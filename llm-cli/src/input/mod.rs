//! From what the user names to texts: standard input, files and folders; documents and rows.

mod csv;
mod json_lines;
mod spool;
mod table;
mod xlsx;

pub use spool::Spool;

use crate::documents;
use crate::results::{self, Failure};
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use table::{Columns, NoColumn};
use tempfile::TempPath;
use walkdir::{DirEntry, WalkDir};

const MAX_ROW_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Input")]
pub struct Arguments {
    /// Documents (text, Markdown, HTML, PDF, DOCX), tables (JSON Lines, CSV, XLSX), folders of them, or `-` for standard input.
    #[arg(value_name = "INPUT")]
    paths: Vec<PathBuf>,
    /// Reads standard input and the named files as if they had this extension, such as `csv`.
    #[arg(long = "as", value_name = "EXTENSION")]
    extension: Option<String>,
    #[command(flatten)]
    columns: Columns,
    /// The sheet of a workbook [default: the one that has the text column]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

/// A document or a row.
#[derive(Deserialize, Serialize)]
pub struct Input {
    /// A row's own id, exactly as it is written.
    pub id: Option<Box<RawValue>>,
    pub file: String,
    /// Only a row has one.
    pub line: Option<u64>,
    /// Or why it cannot be read.
    pub text: Result<String, Failure>,
    pub page_starts: Vec<usize>,
}

struct Row {
    line: u64,
    id: Option<Box<RawValue>>,
    /// Or why the row has none.
    text: Result<String, String>,
}

#[derive(Clone, Copy)]
enum Kind {
    Document,
    JsonLines,
    Csv,
    Xlsx,
}

impl Kind {
    fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            "csv" | "tsv" => Some(Self::Csv),
            "xlsx" | "xlsm" => Some(Self::Xlsx),
            _ => documents::is_document(path).then_some(Self::Document),
        }
    }
}

impl Arguments {
    /// Visits each input in order. One that cannot be read is visited too, so an error is the user's mistake.
    ///
    /// `outputs` are the files that the command writes, which are never inputs.
    pub fn each(&self, outputs: &[&Path], visit: &mut dyn FnMut(Input)) -> Result<()> {
        let is_output = |path: &Path| outputs.iter().any(|output| is_same_file(output, path));
        let stdin = [PathBuf::from("-")];
        ensure!(!self.paths.is_empty() || !io::stdin().is_terminal(), "name a file or a folder to read");
        for path in if self.paths.is_empty() { &stdin[..] } else { &self.paths } {
            let name = path.display().to_string();
            ensure!(!is_output(path), "{name} is both input and output");
            if path.is_dir() {
                self.read_folder(path, &is_output, visit)
            } else {
                self.read_named(path, &name, visit)
            }
            .context(name)?;
        }
        Ok(())
    }

    fn read_folder(
        &self,
        folder: &Path,
        is_output: &dyn Fn(&Path) -> bool,
        visit: &mut dyn FnMut(Input),
    ) -> Result<()> {
        // Office keeps a lock file, `~$name`, beside each file that is open.
        let is_shown = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || name.starts_with("~$"))
        };
        let mut skipped = 0;
        let mut first_skipped = None;
        for entry in
            WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown)
        {
            match entry {
                Ok(entry) if !entry.file_type().is_file() || is_output(entry.path()) => {}
                Ok(entry) => {
                    let name = entry.path().display().to_string();
                    // The results of an earlier run have ids and texts too.
                    if let Some(kind) = Kind::of(entry.path()).filter(|_| !results::is_results(entry.path()))
                    {
                        self.read(entry.path(), &name, kind, visit)
                            .unwrap_or_else(|error| visit(unreadable(&name, error)));
                    } else {
                        skipped += 1;
                        first_skipped.get_or_insert(name);
                    }
                }
                Err(error) => {
                    visit(unreadable(&error.path().unwrap_or(folder).display().to_string(), error.into()))
                }
            }
        }
        if let Some(first) = first_skipped {
            eprintln!("Skipped, as results or as files of another kind: {skipped}, such as {first}");
        }
        Ok(())
    }

    fn read_named(&self, path: &Path, name: &str, visit: &mut dyn FnMut(Input)) -> Result<()> {
        let source: Box<dyn Read> =
            if name == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        // Readers go by the extension, and some of them seek, which a pipe does not allow.
        let copy = match &self.extension {
            Some(extension) => Some(copy(source, extension.trim_start_matches('.'))?),
            None if name == "-" || !path.is_file() => {
                Some(copy(source, &path.extension().unwrap_or_default().to_string_lossy())?)
            }
            None => None,
        };
        let path = copy.as_deref().unwrap_or(path);
        let result = match Kind::of(path) {
            Some(kind) => self.read(path, name, kind, visit),
            None if self.extension.is_some() => bail!("--as takes the extension of a document or a table"),
            None if json_lines::starts_with_row(path, &self.columns)? => {
                self.read(path, name, Kind::JsonLines, visit)
            }
            None if path.extension().is_none() => self.read(path, name, Kind::Document, visit),
            None => Err(anyhow!("it is neither a document nor a table: if it is text, give --as txt")),
        };
        match result {
            Err(error) if error.is::<NoColumn>() => return Err(error),
            Err(error) => visit(unreadable(name, error)),
            Ok(()) => {}
        }
        Ok(())
    }

    fn read(&self, path: &Path, name: &str, kind: Kind, visit: &mut dyn FnMut(Input)) -> Result<()> {
        let mut visit_row = |Row { line, id, text }| {
            let text = text.and_then(|text| match text.trim() {
                "" => Err(format!("`{}` is empty", self.columns.text_column)),
                _ => Ok(text),
            });
            let text = text.map_err(|reason| Failure::new("malformed_row", reason));
            visit(Input { id, file: name.into(), line: Some(line), text, page_starts: Vec::new() });
        };
        match kind {
            Kind::JsonLines => json_lines::read(path, &self.columns, &mut visit_row),
            Kind::Csv => csv::read(path, &self.columns, &mut visit_row),
            Kind::Xlsx => xlsx::read(path, self.sheet.as_deref(), &self.columns, &mut visit_row),
            Kind::Document => {
                let documents::Document { text, page_starts } = documents::read(path)?;
                visit(Input { id: None, file: name.into(), line: None, text: Ok(text), page_starts });
                Ok(())
            }
        }
    }
}

impl Input {
    /// Such as `rows.csv, line 7`.
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.file.clone(), |line| format!("{}, line {line}", self.file))
    }
}

fn copy(mut source: impl Read, extension: &str) -> Result<TempPath> {
    let suffix = if extension.is_empty() { String::new() } else { format!(".{extension}") };
    let mut file = tempfile::Builder::new().prefix("llm-extract-").suffix(&suffix).tempfile()?;
    io::copy(&mut source, &mut file)?;
    Ok(file.into_temp_path())
}

fn unreadable(name: &str, error: anyhow::Error) -> Input {
    let text = Err(Failure::new("unreadable", format!("{error:#}")));
    Input { id: None, file: name.into(), line: None, text, page_starts: Vec::new() }
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
