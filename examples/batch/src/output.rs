//! The results file, which is also the only record of what is done.

use anyhow::{Context, Result, bail, ensure};
use rows::{Record, Row};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

/// The set of finished lines takes a bit for each.
pub const MAX_LINES: u64 = 1 << 32;

/// The rows that have a value.
#[derive(Default)]
pub struct Done {
    bits: Vec<u64>,
    pub count: u64,
    /// The sum of their [`checksum`]s, which shows whether the input still has them.
    pub sum: u64,
}

impl Done {
    pub fn contains(&self, line: u64) -> bool {
        self.bits.get((line / 64) as usize).is_some_and(|word| word >> (line % 64) & 1 == 1)
    }

    fn insert(&mut self, line: u64, checksum: u64) {
        let word = (line / 64) as usize;
        self.bits.resize(self.bits.len().max(word + 1), 0);
        self.bits[word] |= 1 << (line % 64);
        self.count += 1;
        self.sum = self.sum.wrapping_add(checksum);
    }
}

pub fn checksum(line: u64, row: &Row) -> u64 {
    hash((line, row.id.as_ref().map(|id| id.get()), &format!("{:016x}", row.fingerprint())))
}

fn hash(row: (u64, Option<&str>, &String)) -> u64 {
    let mut hasher = DefaultHasher::new();
    row.hash(&mut hasher);
    hasher.finish()
}

pub struct Output {
    file: File,
    /// It has lines that are to go: failures, blanks, or one that a kill cut short.
    untidy: bool,
}

impl Output {
    /// Locks the file and reads what is done. Nothing in it changes yet.
    pub fn open(path: &Path) -> Result<(Self, Done)> {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        file.try_lock().context("another run is writing to it")?;
        let (mut output, mut done) = (Self { file, untidy: false }, Done::default());
        output.untidy = output.each_value(|_, record| {
            let line = record.line.filter(|line| *line < MAX_LINES).context("a result has no line number")?;
            ensure!(!done.contains(line), "it has two results for line {line}");
            done.insert(line, hash((line, record.id.as_ref().map(|id| id.get()), &record.input)));
            Ok(())
        })?;
        Ok((output, done))
    }

    /// Keeps only the values, so that every other row is tried again and still ends up with one line.
    pub fn tidy(&mut self, path: &Path) -> Result<()> {
        if !self.untidy {
            return Ok(());
        }
        let path = path.canonicalize()?;
        let temporary = path.with_added_extension("tidy");
        let file = File::create(&temporary)?;
        file.try_lock()?;
        file.set_permissions(self.file.metadata()?.permissions())?;
        let mut writer = BufWriter::new(&file);
        self.each_value(|text, _| Ok(writeln!(writer, "{text}")?))?;
        writer.into_inner().map_err(|error| error.into_error())?.sync_all()?;
        fs::rename(temporary, path)?;
        self.file = file;
        Ok(())
    }

    /// One write a record, so a kill can cut only the last line.
    pub fn append(&mut self, record: &Record) -> Result<()> {
        Ok(self.file.write_all((serde_json::to_string(record)? + "\n").as_bytes())?)
    }

    pub fn close(self) -> Result<()> {
        Ok(self.file.sync_all()?)
    }

    /// Tells whether the file holds anything but whole lines with values.
    fn each_value(&mut self, mut each: impl FnMut(&str, Record) -> Result<()>) -> Result<bool> {
        const START: &str = r#"{"format":"#;
        self.file.rewind()?;
        let (mut reader, mut line, mut untidy) = (BufReader::new(&self.file), Vec::new(), false);
        for number in 1.. {
            line.clear();
            if reader.read_until(b'\n', &mut line)? == 0 {
                break;
            }
            let (text, is_whole) = (String::from_utf8_lossy(&line), line.ends_with(b"\n"));
            let text = text.trim_start_matches('\u{feff}').trim();
            untidy |= !is_whole;
            match serde_json::from_str::<Record>(text) {
                Ok(record) if record.format != Record::FORMAT => {
                    bail!("line {number} is in format {}, from a later release", record.format)
                }
                Ok(record) if record.value.is_some() => each(text, record)?,
                Ok(_) => untidy = true,
                Err(_)
                    if text.is_empty()
                        || (!is_whole && (text.starts_with(START) || START.starts_with(text))) =>
                {
                    untidy = true
                }
                Err(_) => bail!("line {number} is not a result of this command: name a new file"),
            }
        }
        Ok(untidy)
    }
}
