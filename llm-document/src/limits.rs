//! The limits that hold for every format.

use crate::error::{Error, Result};
use std::cell::Cell;
use std::fs::File;
use std::io::Read;
use std::path::Path;

pub const FILE: Limit = Limit::mebibytes(256, "MiB");
pub const UNPACKED: Limit = Limit::mebibytes(256, "MiB unpacked");
/// About 10,000 pages.
pub const TEXT: Limit = Limit::mebibytes(32, "MiB of text");
/// Empty cells count, since a few bytes can declare millions of them.
pub const CELLS: Limit = Limit::new(4_000_000, "cells");
pub const NESTED_FILES: Limit = Limit::new(8, "files inside each other");
pub const SCANS: Limit = Limit::new(1_000, "scanned pages");
/// A page of A3 at 600 dots an inch has 70.
pub const PIXELS: Limit = Limit { most: 100_000_000, scale: 1_000_000, unit: "megapixels" };

#[derive(Clone, Copy)]
pub struct Limit {
    pub most: usize,
    /// How many of what is counted make one `unit`.
    scale: usize,
    unit: &'static str,
}

impl Limit {
    pub const fn new(most: usize, unit: &'static str) -> Self {
        Self { most, scale: 1, unit }
    }

    const fn mebibytes(count: usize, unit: &'static str) -> Self {
        Self { most: count << 20, scale: 1 << 20, unit }
    }

    pub fn error(self) -> Error {
        Error::TooLarge { limit: self.most / self.scale, unit: self.unit }
    }

    pub fn check(self, count: impl TryInto<usize>) -> Result<()> {
        if count.try_into().is_ok_and(|count| count <= self.most) { Ok(()) } else { Err(self.error()) }
    }
}

/// What is left of a limit that is used up bit by bit.
pub struct Quota {
    limit: Limit,
    left: Cell<usize>,
}

impl Quota {
    pub fn new(limit: Limit) -> Self {
        Self { limit, left: Cell::new(limit.most) }
    }

    pub fn left(&self) -> u64 {
        self.left.get() as u64
    }

    pub fn spend(&self, count: impl TryInto<usize>) -> Result<()> {
        let left = count.try_into().ok().and_then(|count| self.left.get().checked_sub(count));
        self.left.set(left.ok_or_else(|| self.limit.error())?);
        Ok(())
    }
}

/// A file shares one budget with the files inside it, so that nesting cannot multiply a limit.
pub struct Budget {
    pub unpacked: Quota,
    pub cells: Quota,
    pub scans: Quota,
}

impl Default for Budget {
    fn default() -> Self {
        Self { unpacked: Quota::new(UNPACKED), cells: Quota::new(CELLS), scans: Quota::new(SCANS) }
    }
}

/// The bytes of a file. One that is too large is refused unread.
pub fn load(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    FILE.check(file.metadata()?.len())?;
    let mut bytes = Vec::new();
    // A pipe does not tell its length.
    file.take(FILE.most as u64 + 1).read_to_end(&mut bytes)?;
    FILE.check(bytes.len())?;
    Ok(bytes)
}
