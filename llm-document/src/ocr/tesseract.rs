//! Runs the program `tesseract` on one page.

use crate::error::{Error, Result};
use image::{GrayImage, ImageFormat};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

const TIMEOUT_SECONDS: usize = 300;

/// How Tesseract looks for lines. Both ways keep the cells of a row on one line.
#[derive(Clone, Copy)]
pub enum Segmentation {
    /// One column of text of any sizes. It copes with logos and with a page that slants.
    Column = 4,
    /// One even block. It keeps digits at the edge of a table that the other may cut off.
    Block = 6,
}

/// Gives Tesseract's table of words, which has a tab between columns.
pub fn run(page: &GrayImage, languages: &[String], segmentation: Segmentation) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let [input, output, log] = ["page.pgm", "words.tsv", "log"].map(|name| folder.path().join(name));
    page.save_with_format(&input, ImageFormat::Pnm).map_err(std::io::Error::other)?;
    let languages = if languages.is_empty() { "eng".into() } else { languages.join("+") };
    let child = Command::new("tesseract")
        .arg(&input)
        .args([
            "stdout",
            "-l",
            &languages,
            "--psm",
            &(segmentation as u8).to_string(),
            "-c",
            "tessedit_create_tsv=1",
        ])
        // Its threads wait for each other by spinning, which stalls a busy machine.
        .env("OMP_THREAD_LIMIT", "1")
        .stdin(Stdio::null())
        .stdout(File::create(&output)?)
        .stderr(File::create(&log)?)
        .spawn()
        .map_err(
            |error| if error.kind() == ErrorKind::NotFound { Error::NoTesseract } else { error.into() },
        )?;
    let status = wait(child)?;
    let log = String::from_utf8_lossy(&fs::read(log)?).into_owned();
    // It goes on without a language that it lacks, if it has another.
    if let Some(language) = log.lines().find_map(|line| line.strip_prefix("Failed loading language ")) {
        return Err(Error::NoLanguage(language.trim_matches('\'').into()));
    }
    if !status.success() {
        return Err(Error::Tesseract(log.lines().last().map_or_else(|| status.to_string(), String::from)));
    }
    Ok(fs::read_to_string(output)?)
}

fn wait(mut child: Child) -> Result<ExitStatus> {
    let deadline = Instant::now() + Duration::from_secs(TIMEOUT_SECONDS as u64);
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill()?;
    child.wait()?;
    Err(Error::TooLarge { limit: TIMEOUT_SECONDS, unit: "seconds to recognise one page" })
}
