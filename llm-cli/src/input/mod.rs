//! From what the user names to texts: standard input, files and folders; documents and rows.

mod columns;
mod csv;
mod documents;
mod json;
pub mod live;
mod row;
mod spool;
mod table;
mod workbook;
mod xlsx;

pub use documents::Picture;
pub use spool::Spool;

use crate::lines;
use crate::results::{self, Failure};
use anyhow::{Context, Result, anyhow, bail, ensure};
use columns::{Columns, NoColumn};
use llm_document::{Document, Encoding, Format};
use row::{MAX_ROW_BYTES, Row};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::path::{Path, PathBuf};
use tempfile::TempPath;
use walkdir::{DirEntry, WalkDir};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Input")]
pub struct Arguments {
    /// Documents (text, HTML, PDF, Office, mail, pictures), tables (JSON, CSV, workbooks), folders of them, or `-` for standard input.
    #[arg(value_name = "INPUT")]
    pub paths: Vec<PathBuf>,
    /// Reads standard input and the named files as if they had this extension, such as `csv`.
    #[arg(long = "as", value_name = "EXTENSION")]
    extension: Option<String>,
    /// The encoding of CSV, JSON, HTML and text files, such as `gbk` or `windows-1252` [default: detected]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    #[command(flatten)]
    columns: Columns,
    /// The sheet of a workbook [default: the one that has the text column]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    #[command(flatten)]
    documents: documents::Options,
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("give a name that browsers know, such as utf-8, utf-16le, windows-1252, gbk or shift_jis")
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
    pub document: Result<Document, Failure>,
    /// The cells of a row that are carried into its result.
    pub columns: Map<String, Value>,
    /// The pages, if the model is to see them.
    pub pictures: Vec<Picture>,
}

impl Input {
    pub fn new(file: &str, document: Result<Document, Failure>) -> Self {
        Self { id: None, file: file.into(), line: None, document, columns: Map::new(), pictures: Vec::new() }
    }

    fn of_row(file: &str, Row { line, id, text, kept }: Row) -> Self {
        let document = text.map(Document::from).map_err(|reason| Failure::new("malformed_row", reason));
        Self { id, line: Some(line), columns: kept, ..Self::new(file, document) }
    }

    fn unreadable(file: &str, error: anyhow::Error) -> Self {
        Self::new(file, Err(Failure::new("unreadable", format!("{error:#}"))))
    }

    pub fn text(&self) -> Option<&str> {
        self.document.as_ref().ok().map(|document| document.text.as_str())
    }

    /// Such as `rows.csv, line 7`.
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.file.clone(), |line| format!("{}, line {line}", self.file))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Document,
    JsonLines,
    JsonArray,
    Csv,
    Workbook,
}

impl Kind {
    fn of(extension: &str) -> Option<Self> {
        match extension.to_lowercase().as_str() {
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            "csv" | "tsv" => Some(Self::Csv),
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Some(Self::Workbook),
            _ => Format::from_path(format!("file.{extension}")).map(|_| Self::Document),
        }
    }
}

impl Arguments {
    pub fn is_standard_input(&self) -> bool {
        self.paths.iter().all(|path| path == Path::new("-"))
    }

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
                    if let Some(kind) = self.kind_in_folder(entry.path()) {
                        self.read(entry.path(), &name, kind, visit)
                            .unwrap_or_else(|error| visit(Input::unreadable(&name, error)));
                    } else {
                        skipped += 1;
                        first_skipped.get_or_insert(name);
                    }
                }
                Err(error) => {
                    let name = error.path().unwrap_or(folder).display().to_string();
                    visit(Input::unreadable(&name, error.into()));
                }
            }
        }
        if let Some(first) = first_skipped {
            eprintln!("Skipped, as results or as files of another kind: {skipped}, such as {first}");
        }
        Ok(())
    }

    fn kind_in_folder(&self, path: &Path) -> Option<Kind> {
        let extension = extension(path);
        if extension.eq_ignore_ascii_case("json") {
            // A schema or a lesson may lie among the inputs.
            return self.is_array_of_rows(path).then_some(Kind::JsonArray);
        }
        // The results of an earlier run have ids and texts too.
        Kind::of(&extension).filter(|_| !results::is_results(path))
    }

    fn read_named(&self, path: &Path, name: &str, visit: &mut dyn FnMut(Input)) -> Result<()> {
        let given = self.extension.as_deref().map(|extension| extension.trim_start_matches('.'));
        let extension = given.map_or_else(|| extension(path), String::from);
        let is_json = extension.eq_ignore_ascii_case("json");
        let kind = Kind::of(&extension);
        if given.is_some() && kind.is_none() && !is_json {
            bail!("--as takes the extension of a document or a table");
        }
        let source: Box<dyn Read> =
            if name == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut source = BufReader::new(source);
        let first_line = first_line(&mut source)?;
        let source = first_line.chain(source);

        let is_lines = kind.map_or_else(
            || json::starts_with_line(self.decode(&first_line[..]), &self.columns),
            |kind| kind == Kind::JsonLines,
        );
        let result = if is_lines {
            json::read_lines(self.decode(source), &self.columns, &mut |row| visit(Input::of_row(name, row)))
        } else {
            // The other readers go by the extension, and some of them seek, which a pipe does not allow.
            let is_in_place = given.is_none() && name != "-" && path.is_file();
            let copy = (!is_in_place).then(|| copy(source, &extension)).transpose()?;
            let path = copy.as_deref().unwrap_or(path);
            match kind {
                Some(kind) => self.read(path, name, kind, visit),
                None if is_json || self.is_array_of_rows(path) => {
                    self.read(path, name, Kind::JsonArray, visit)
                }
                None if extension.is_empty() => self.read(path, name, Kind::Document, visit),
                None => Err(anyhow!("it is neither a document nor a table: if it is text, give --as txt")),
            }
        };
        match result {
            Err(error) if error.is::<NoColumn>() => return Err(error),
            Err(error) => visit(Input::unreadable(name, error)),
            Ok(()) => {}
        }
        Ok(())
    }

    fn read(&self, path: &Path, name: &str, kind: Kind, visit: &mut dyn FnMut(Input)) -> Result<()> {
        let visit_row = &mut |row| visit(Input::of_row(name, row));
        match kind {
            Kind::JsonLines => json::read_lines(self.decode(File::open(path)?), &self.columns, visit_row),
            Kind::JsonArray => json::read_array(self.decode(File::open(path)?), &self.columns, visit_row),
            Kind::Csv => csv::read(path, self.encoding_of(path, name)?, &self.columns, visit_row),
            Kind::Workbook if workbook::read(path, self.sheet.as_deref(), &self.columns, visit_row)? => {
                Ok(())
            }
            Kind::Workbook | Kind::Document => {
                let (document, pictures) = self.documents.read(path, self.encoding)?;
                if kind == Kind::Workbook {
                    eprintln!(
                        "{name} has no column `text`, so it is one document. For rows, give --text-column"
                    );
                }
                visit(Input { pictures, ..Input::new(name, Ok(document)) });
                Ok(())
            }
        }
    }

    /// JSON is UTF-8, unless the user says otherwise.
    fn decode<R: Read>(&self, source: R) -> impl BufRead + use<R> {
        lines::decode_from(source, self.encoding)
    }

    /// Excel saves CSV in the encoding of the computer's language, and the file does not say which that is.
    fn encoding_of(&self, path: &Path, name: &str) -> Result<&'static Encoding> {
        if let Some(given) = self.encoding {
            return Ok(given);
        }
        let detected = llm_document::detect_encoding(BufReader::new(File::open(path)?))?;
        if !detected.name().starts_with("UTF-") {
            eprintln!("{name} is read as {}. If that is wrong, give --encoding", detected.name());
        }
        Ok(detected)
    }

    fn is_array_of_rows(&self, path: &Path) -> bool {
        File::open(path).is_ok_and(|file| json::starts_with_array(self.decode(file), &self.columns))
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().into()
}

/// The bytes up to the end of the first line that is not blank. It waits for no more, which may not have been sent yet.
fn first_line(source: impl BufRead) -> io::Result<Vec<u8>> {
    let mut source = source.take(MAX_ROW_BYTES as u64);
    let mut bytes = Vec::new();
    loop {
        let start = bytes.len();
        // A byte order mark and the zeros of UTF-16 are no text.
        let has_text = |line: &[u8]| line.iter().any(u8::is_ascii_graphic);
        if source.read_until(b'\n', &mut bytes)? == 0 || has_text(&bytes[start..]) {
            return Ok(bytes);
        }
    }
}

fn copy(mut source: impl Read, extension: &str) -> Result<TempPath> {
    let suffix = if extension.is_empty() { String::new() } else { format!(".{extension}") };
    let mut file = tempfile::Builder::new().prefix("llm-extract-").suffix(&suffix).tempfile()?;
    io::copy(&mut source, &mut file)?;
    Ok(file.into_temp_path())
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
