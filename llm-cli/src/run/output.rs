//! Where records go. A file of them is also the only account of what is done.

use crate::destination::Draft;
use crate::results::{self, Record};
use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

pub enum Output {
    Standard,
    File(PathBuf, File),
}

impl Output {
    /// Locks the file. Nothing in it changes yet.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::Standard) };
        let open = || {
            ensure!(path.is_file() || !path.exists(), "it is not a file");
            let file = File::options().read(true).append(true).create(true).open(path)?;
            file.try_lock().context("another run is writing to it")?;
            Ok(Self::File(path.into(), file))
        };
        open().with_context(|| path.display().to_string())
    }

    /// Visits the records that have a value.
    pub fn each_value(&self, mut visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
        let Self::File(path, file) = self else { return Ok(()) };
        let name = path.display().to_string();
        let mut file = file.try_clone()?;
        file.rewind()?;
        for record in results::read_open(file, name.clone()) {
            let record = record?;
            if record.value.is_some() {
                visit(record).with_context(|| name.clone())?;
            }
        }
        Ok(())
    }

    /// Drops failures, and a line that a kill cut short, so that each input still ends up with one line.
    pub fn keep_values(&mut self, mut update: impl FnMut(&mut Record)) -> Result<()> {
        let Self::File(path, old) = &*self else { return Ok(()) };
        if old.metadata()?.len() == 0 {
            return Ok(());
        }
        let unwritable = || format!("cannot write {}", path.display());
        let draft = Draft::of(&path.canonicalize()?).with_context(unwritable)?;
        draft.file().try_lock()?;
        let mut writer = BufWriter::new(draft.file());
        self.each_value(|mut record| {
            update(&mut record);
            write(&mut writer, &record)
        })?;
        writer.into_inner().map_err(|error| error.into_error()).with_context(unwritable)?;
        let file = draft.finish().with_context(unwritable)?;
        *self = Self::File(path.clone(), file);
        Ok(())
    }

    pub fn append(&mut self, record: &Record) -> Result<()> {
        match self {
            Self::Standard => write(&mut io::stdout(), record),
            Self::File(_, file) => write(file, record),
        }
    }

    pub fn sync(self) -> Result<()> {
        match self {
            Self::Standard => Ok(()),
            Self::File(_, file) => Ok(file.sync_all()?),
        }
    }
}

/// One write a record, so a kill can cut only the last line.
fn write(writer: &mut impl Write, record: &Record) -> Result<()> {
    Ok(writer.write_all((serde_json::to_string(record)? + "\n").as_bytes())?)
}
