//! The ZIP archive that holds the parts of an Office file.

use crate::error::{Error, Result};
use crate::limits::Quota;
use std::collections::HashMap;
use std::io::{self, Cursor, Read, Write};
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

pub struct Package<'b> {
    archive: ZipArchive<Cursor<&'b [u8]>>,
    pub unpacked: &'b Quota,
}

impl<'b> Package<'b> {
    /// Unpacks every part once and keeps nothing, since anydoc passes over a damaged sheet or slide.
    pub fn open(bytes: &'b [u8], unpacked: &'b Quota) -> Result<Self> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(explain)?;
        for at in 0..archive.len() {
            let mut part = archive.by_index(at).map_err(explain)?;
            // The size that the archive declares is enough, since `zip` unpacks no part past it.
            unpacked.spend(part.size())?;
            io::copy(&mut part, &mut io::sink()).map_err(Error::damaged)?;
        }
        Ok(Self { archive, unpacked })
    }

    pub fn names(&self) -> Vec<String> {
        self.archive.file_names().flatten().map(|name| name.to_string()).collect()
    }

    /// A part that is absent is empty.
    pub fn bytes(&mut self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self.archive.by_name(name) {
            Err(ZipError::FileNotFound) => 0,
            part => part.map_err(explain)?.read_to_end(&mut bytes).map_err(Error::damaged)?,
        };
        Ok(bytes)
    }

    pub fn text(&mut self, name: &str) -> Result<String> {
        crate::encoding::decode(&self.bytes(name)?, Some(encoding_rs::UTF_8)).map_err(Error::damaged)
    }

    /// A copy of the archive in which some parts have a new text.
    pub fn with_parts(mut self, parts: &HashMap<String, String>) -> Result<Vec<u8>> {
        let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        for name in self.names() {
            match parts.get(&name) {
                Some(text) => {
                    copy.start_file(name, stored).map_err(explain)?;
                    copy.write_all(text.as_bytes())?;
                }
                None => copy.raw_copy_file(self.archive.by_name(&name).map_err(explain)?).map_err(explain)?,
            }
        }
        Ok(copy.finish().map_err(explain)?.into_inner())
    }
}

fn explain(error: ZipError) -> Error {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Error::Locked,
        other => Error::damaged(other),
    }
}
