//! The file that keeps converted weights: their bytes as they lie in memory, and then a trailer
//! with the format, the fingerprint of the checkpoint and a checksum.

use memmap2::Mmap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// Change the number when the layout of the weights changes. Old files are then converted again.
const FORMAT: &[u8] = b"llm-local 2\n";

fn trailer(fingerprint: &[u8; 32], weights: &[u8]) -> Vec<u8> {
    [FORMAT, fingerprint, &crc32fast::hash(weights).to_le_bytes()].concat()
}

/// Gives nothing unless the file is whole, and was made from the checkpoint with this fingerprint.
/// Processes that use the same model share its memory.
pub fn read(path: &Path, fingerprint: &[u8; 32], size: usize) -> Option<Mmap> {
    let file = File::open(path).ok()?;
    #[expect(unsafe_code)]
    // SAFETY: the file must not change while it is mapped. It is ours, and `write` only ever replaces it.
    let bytes = unsafe { Mmap::map(&file) }.ok()?;
    // Each pass reads all of it. This is a hint, which a system may refuse.
    #[cfg(target_os = "linux")]
    let _ = bytes.advise(memmap2::Advice::HugePage);
    let (weights, found) = bytes.split_at_checked(size)?;
    // The checksum reads all of the weights, so what is cheap to compare comes first.
    (found.starts_with(FORMAT) && found == trailer(fingerprint, weights)).then_some(bytes)
}

pub fn write(path: &Path, fingerprint: &[u8; 32], weights: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let part = path.with_added_extension(format!("{:x}.incomplete", fastrand::u64(..)));
    let mut file = File::create_new(&part)?;
    let written = file.write_all(weights).and_then(|()| file.write_all(&trailer(fingerprint, weights)));
    written.and_then(|()| fs::rename(&part, path)).inspect_err(|_| drop(fs::remove_file(&part)))
}
