//! `export`: results as a table for a spreadsheet.

use crate::input::is_same_file;
use crate::results::{self, Record};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Objects that refer to each other could give columns without end. Past these, a field gets one only once it has a value.
const MAX_DECLARED: usize = 1_000;
const MAX_REFERENCES: usize = 5;

/// Writes results as CSV, in the order of the input, with a column for each field.
#[derive(clap::Args)]
pub struct Arguments {
    /// What `run` or `results` wrote.
    results: PathBuf,
    /// The CSV file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(Arguments { results, out }: Arguments) -> Result<()> {
    write(&results, out.as_deref())
}

pub fn write(results: &Path, out: Option<&Path>) -> Result<()> {
    ensure!(!out.is_some_and(|out| is_same_file(out, results)), "the table would overwrite the results");
    let mut table = Table::default();
    for record in results::read(results)? {
        table.add(record?);
    }
    match out {
        Some(out) => {
            File::create(out).and_then(|file| table.write(file)).with_context(|| out.display().to_string())
        }
        None => Ok(table.write(io::stdout().lock())?),
    }
}

#[derive(Default)]
struct Table {
    /// The place of each field among the fields' columns.
    columns: HashMap<Vec<String>, usize>,
    rows: Vec<Row>,
}

struct Row {
    place: (Option<String>, Option<u64>),
    id: String,
    cells: Vec<(usize, String)>,
    error: String,
}

impl Table {
    fn add(&mut self, record: Record) {
        if let (Some(schema), true) = (&record.schema, self.rows.is_empty()) {
            self.declare(schema, schema, &[], &mut Vec::new());
        }
        let mut cells = Vec::new();
        self.flatten(record.value.as_ref().unwrap_or(&Value::Null), Vec::new(), &mut cells);
        let id = record.id.as_deref().map_or(String::new(), |id| match results::id_text(id) {
            number if id.get().parse::<f64>().is_ok() => number,
            text => as_text(&text),
        });
        let error = record.error.map(|error| as_text(&format!("{}: {}", error.kind, error.message)));
        self.rows.push(Row {
            place: (record.file, record.line),
            id,
            cells,
            error: error.unwrap_or_default(),
        });
    }

    /// Gives the schema's fields their columns in its order, though no record may fill them.
    ///
    /// `open` has the references that lead to `schema`. An object inside itself gets a single column.
    fn declare<'s>(&mut self, root: &'s Value, schema: &'s Value, path: &[String], open: &mut Vec<&'s str>) {
        if self.columns.len() >= MAX_DECLARED || open.len() >= MAX_REFERENCES {
            return;
        }
        let reference = schema["$ref"].as_str().filter(|reference| !open.contains(reference));
        let target =
            reference.and_then(|reference| Some((reference, root.pointer(reference.strip_prefix('#')?)?)));
        let branches = ["allOf", "anyOf", "oneOf"].into_iter().find_map(|key| schema[key].as_array());
        if let Some(properties) = schema["properties"].as_object() {
            for (key, schema) in properties {
                self.declare(root, schema, &[path, std::slice::from_ref(key)].concat(), open);
            }
        } else if let Some((reference, target)) = target {
            open.push(reference);
            self.declare(root, target, path, open);
            open.pop();
        } else if let Some(branches) = branches {
            branches.iter().for_each(|branch| self.declare(root, branch, path, open));
        } else if !path.is_empty() && schema["type"] != "null" {
            self.column(path.to_vec());
        }
    }

    fn column(&mut self, path: Vec<String>) -> usize {
        let next = self.columns.len();
        *self.columns.entry(path).or_insert(next)
    }

    fn flatten(&mut self, value: &Value, path: Vec<String>, cells: &mut Vec<(usize, String)>) {
        let cell = match value {
            Value::Null => return,
            // An object that has a column of its own, such as a map, stays in it.
            Value::Object(members) if !self.columns.contains_key(&path) => {
                for (key, member) in members {
                    self.flatten(member, [&path[..], std::slice::from_ref(key)].concat(), cells);
                }
                return;
            }
            Value::Number(number) => number.to_string(),
            Value::Array(items)
                if let Some(items) = items.iter().map(list_item).collect::<Option<Vec<_>>>() =>
            {
                as_text(&items.join("; "))
            }
            Value::String(text) => as_text(text),
            other => as_text(&other.to_string()),
        };
        cells.push((self.column(path), cell));
    }

    fn write(mut self, mut out: impl Write) -> io::Result<()> {
        // Without a byte order mark, Excel does not read the file as UTF-8.
        out.write_all("\u{feff}".as_bytes())?;
        let mut writer = csv::Writer::from_writer(out);
        let mut write_row = |id: String, cells: Vec<(usize, String)>, error: String| {
            let mut row = vec![String::new(); self.columns.len()];
            cells.into_iter().for_each(|(column, cell)| row[column] = cell);
            writer.write_record([id].iter().chain(&row).chain([&error]))
        };
        let names = self.columns.iter().map(|(path, column)| match path.join(".") {
            name if name.is_empty() => (*column, "value".into()),
            name if name == "id" || name == "error" => (*column, format!("value.{name}")),
            name => (*column, as_text(&name)),
        });
        write_row("id".into(), names.collect(), "error".into())?;
        self.rows.sort_by(|one, other| one.place.cmp(&other.place));
        self.rows.into_iter().try_for_each(|row| write_row(row.id, row.cells, row.error))?;
        writer.flush()
    }
}

/// `None` if a list with this item could not be read back once it is joined. Such a list is written as JSON.
fn list_item(item: &Value) -> Option<String> {
    match item {
        Value::String(text) => Some(text.clone()).filter(|text| !text.contains(';')),
        Value::Number(_) | Value::Bool(_) => Some(item.to_string()),
        _ => None,
    }
}

/// Puts an apostrophe before what a spreadsheet would take for a formula.
fn as_text(text: &str) -> String {
    const SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let mut cell = String::from(if text.trim_start().starts_with(SIGNS) { "'" } else { "" });
    // Where lists are written with semicolons or tabs, a spreadsheet starts a new cell after each.
    for (at, part) in text.split_inclusive([';', '\t']).enumerate() {
        if at > 0 && part.trim_start_matches('"').starts_with(SIGNS) {
            cell.push('\'');
        }
        cell += part;
    }
    cell
}
