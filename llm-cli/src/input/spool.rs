//! Inputs that wait for their turn.

use super::Input;
use anyhow::{Context, Result};
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek};

/// A temporary file with no name. It keeps memory flat, and a source that changes later changes nothing in it.
pub struct Spool {
    file: BufWriter<File>,
    /// The first error in writing, which [`read`](Self::read) gives.
    written: io::Result<()>,
}

const TROUBLE: &str = "cannot keep the inputs in a temporary file";

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self { file: BufWriter::new(tempfile::tempfile().context(TROUBLE)?), written: Ok(()) })
    }

    pub fn push(&mut self, input: &Input) {
        if self.written.is_ok() {
            self.written = serde_json::to_writer(&mut self.file, input).map_err(io::Error::from);
        }
    }

    pub fn read(self) -> Result<impl Iterator<Item = Result<Input>>> {
        self.written.context(TROUBLE)?;
        let mut file = self.file.into_inner().context(TROUBLE)?;
        file.rewind()?;
        Ok(serde_json::Deserializer::from_reader(BufReader::new(file))
            .into_iter()
            .map(|input| input.context(TROUBLE)))
    }
}
