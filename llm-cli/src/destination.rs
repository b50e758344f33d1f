//! The one way in which the command writes a file: whole or not at all, and never over someone's work.
//!
//! A CSV file has no room to say who wrote it. So each output gets a hidden stamp beside it, with the hash of what was
//! written. A file that its stamp does not describe is someone's work.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

#[derive(clap::Args, Clone, Copy)]
pub struct Overwrite {
    /// Replaces the file even if it was edited, or if this command did not write it.
    #[arg(long = "overwrite", alias = "force", requires = "out")]
    is_allowed: bool,
}

impl Overwrite {
    pub const ALLOWED: Self = Self { is_allowed: true };
}

/// What an output holds. A table never takes the place of a lesson, though both are ours.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Table,
    Page,
    Lesson,
}

/// A file that is to be written.
pub struct Destination {
    /// As the user gave it.
    name: PathBuf,
    /// With links followed, so that a link stays one.
    path: PathBuf,
    kind: Kind,
    overwrite: Overwrite,
}

#[derive(Deserialize, Serialize)]
struct Stamp {
    format: u32,
    kind: Kind,
    /// Of the last output, and of the one before, which is still in place if a kill came between stamp and file.
    sha256: Vec<String>,
}

impl Destination {
    /// Refuses a place that cannot take a file. Not even `--overwrite` lets it be one of the command's `inputs`.
    pub fn new(name: &Path, kind: Kind, overwrite: Overwrite, inputs: &[&Path]) -> Result<Self> {
        let shown = name.display();
        let path = name.canonicalize().or_else(|_| std::path::absolute(name))?;
        let is_input = inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == path));
        ensure!(!is_input, "{shown} is both input and output");
        ensure!(!path.is_dir(), "{shown} is a folder");
        ensure!(path.parent().is_some_and(Path::is_dir), "{shown} is in no folder");
        Ok(Self { name: name.into(), path, kind, overwrite })
    }

    /// Fails if writing would lose something. Call it before long work; [`write`](Self::write) looks again.
    pub fn check(&self) -> Result<()> {
        self.replaceable(None).map(drop)
    }

    /// The file changes only if `fill` succeeds and all of its bytes have reached the disk.
    pub fn write<T>(&self, fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
        let unwritable = || format!("cannot write {}", self.name.display());
        // A pipe or a device, such as `/dev/stdout`, holds nothing and cannot be replaced.
        if self.path.metadata().is_ok_and(|file| !file.is_file()) {
            return buffered(&File::create(&self.path).with_context(unwritable)?, fill);
        }
        let draft = Draft::of(&self.path).with_context(unwritable)?;
        let outcome = buffered(draft.file(), fill).with_context(unwritable)?;
        let new = sha256(draft.temporary.path())?;
        let old = self.replaceable(Some(&new))?;
        let stamp = Stamp { format: 1, kind: self.kind, sha256: [new].into_iter().chain(old).collect() };
        self.put_stamp(&stamp).with_context(unwritable)?;
        draft.finish().with_context(unwritable)?;
        Ok(outcome)
    }

    /// Fails unless the file may be replaced by one with the hash `new`. Gives its own hash, if it is as we wrote it.
    fn replaceable(&self, new: Option<&str>) -> Result<Option<String>> {
        let has_content = self.path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        if !has_content || self.overwrite.is_allowed {
            return Ok(None);
        }
        let name = self.name.display();
        let old = sha256(&self.path).with_context(|| name.to_string())?;
        let why = match (self.stamp().filter(|stamp| stamp.kind == self.kind), self.kind) {
            _ if new == Some(&old) => return Ok(None),
            (Some(stamp), _) if stamp.sha256.contains(&old) => return Ok(Some(old)),
            (Some(_), _) => "was edited after llm-extract wrote it",
            (None, Kind::Table) => "is not a table that llm-extract is known to have written",
            (None, Kind::Page) => "is not a page that llm-extract is known to have written",
            (None, Kind::Lesson) => "is not a lesson that llm-extract is known to have written",
        };
        bail!("{name} {why}: move it away, name a new file, or give --overwrite")
    }

    fn stamp_path(&self) -> PathBuf {
        let mut name = OsString::from(".");
        name.push(self.path.file_name().unwrap_or_default());
        name.push(".llm-extract");
        self.path.with_file_name(name)
    }

    fn stamp(&self) -> Option<Stamp> {
        serde_json::from_slice(&fs::read(self.stamp_path()).ok()?).ok()
    }

    fn put_stamp(&self, stamp: &Stamp) -> Result<()> {
        let draft = Draft::of(&self.stamp_path())?;
        draft.file().write_all(&serde_json::to_vec(stamp)?)?;
        draft.finish()?;
        Ok(())
    }
}

/// A hidden file that takes the place of another once it is whole. If it is dropped before that, it is deleted.
pub struct Draft {
    temporary: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    /// `path` is absolute, with links followed. If a file is there, the draft has its permissions.
    pub fn of(path: &Path) -> io::Result<Self> {
        // A temporary file of the usual kind could be read only by its owner.
        let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let folder = path.parent().unwrap_or(path);
        let temporary = tempfile::Builder::new().prefix(".llm-extract-").make_in(folder, create)?;
        if let Ok(old) = path.metadata() {
            if old.permissions().readonly() {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
            }
            temporary.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { temporary, path: path.into() })
    }

    pub fn file(&self) -> &File {
        self.temporary.as_file()
    }

    /// Gives the file, which is still open.
    pub fn finish(self) -> io::Result<File> {
        self.file().sync_all()?;
        Ok(self.temporary.persist(self.path)?)
    }
}

fn buffered<T>(file: &File, fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
    let mut writer = BufWriter::new(file);
    let outcome = fill(&mut writer)?;
    writer.flush()?;
    Ok(outcome)
}

fn sha256(path: &Path) -> io::Result<String> {
    let mut digest = Sha256::new();
    io::copy(&mut File::open(path)?, &mut digest)?;
    Ok(format!("{:x}", digest.finalize()))
}
