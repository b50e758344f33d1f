//! Fetches one file. A download that breaks off goes on from where it stopped.

use super::{Hub, Token, create_parent, is_commit};
use crate::{LoadError, LoadErrorKind};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::header::{CONTENT_RANGE, RANGE, RETRY_AFTER};
use reqwest::{Response, StatusCode};
use std::fs::TryLockError;
use std::path::Path;
use std::time::Duration;
use tokio::fs::{self, File};
use tokio::io::AsyncWriteExt;

/// How often a request is tried again, and a download that breaks off with no gain.
const RETRIES: u32 = 5;
const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// One file of one revision of a repository.
#[derive(Clone, Copy)]
pub struct Address<'a> {
    pub repository: &'a str,
    pub revision: &'a str,
    pub file: &'a str,
}

impl Address<'_> {
    fn failed(self, hint: &str) -> LoadError {
        let message = format!("cannot download {} of {}{hint}", self.file, self.repository);
        LoadError::new(LoadErrorKind::Download, message)
    }
}

impl Hub {
    /// Asks for a file from a byte on, though the hub may send all of it. Gives nothing if it has no such file.
    pub(super) async fn get(&self, address: Address<'_>, from: u64) -> Result<Option<Response>, LoadError> {
        if self.is_offline {
            return Err(address.failed(": it is not in the cache, and HF_HUB_OFFLINE is set"));
        }
        let mut response = self.send(address, from, self.token.as_ref()).await?;
        // The hub refuses an expired token even for a public file.
        let refused = self.token.as_ref().filter(|_| response.status() == StatusCode::UNAUTHORIZED);
        if refused.is_some() {
            response = self.send(address, from, None).await?;
        }
        if response.status() == StatusCode::RANGE_NOT_SATISFIABLE && from > 0 {
            return Box::pin(self.get(address, 0)).await;
        }
        let status = response.status();
        let advice = match (status, refused) {
            (StatusCode::OK | StatusCode::PARTIAL_CONTENT, _) => return Ok(Some(response)),
            (StatusCode::NOT_FOUND, _) => return Ok(None),
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, Some(token)) => {
                format!(", and refused the token from {}; check the name, or log in again", token.origin)
            }
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, None) => {
                "; check the name, and set HF_TOKEN if the model is private or gated".into()
            }
            _ => String::new(),
        };
        Err(address.failed(&format!(": the hub answered {status}{advice}")))
    }

    async fn send(
        &self,
        address: Address<'_>,
        from: u64,
        token: Option<&Token>,
    ) -> Result<Response, LoadError> {
        let client = reqwest::Client::builder()
            .connect_timeout(Duration::from_secs(30))
            .read_timeout(Duration::from_secs(300));
        let client = client.build().map_err(|error| address.failed("").because(error))?;
        let Address { repository, revision, file } = address;
        let mut retries = 0;
        loop {
            let mut request = client.get(format!("{}/{repository}/resolve/{revision}/{file}", self.url));
            if let Some(token) = token {
                // reqwest leaves it out when the hub redirects to another host.
                request = request.bearer_auth(&token.secret);
            }
            if from > 0 {
                request = request.header(RANGE, format!("bytes={from}-"));
            }
            let result = request.send().await;
            let may_pass = match &result {
                Ok(response) => matches!(response.status().as_u16(), 408 | 429 | 500 | 502..=504),
                Err(error) => !error.is_builder() && !error.is_redirect(),
            };
            if !may_pass || retries == RETRIES {
                // An address can hold a password or a signature.
                return result.map_err(|error| address.failed("").because(error.without_url()));
            }
            let asked = result
                .ok()
                .and_then(|response| response.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok());
            // The chance part keeps machines that start together from asking together again.
            let usual = (FIRST_WAIT * 2_u32.pow(retries)).mul_f32(1.0 + fastrand::f32());
            tokio::time::sleep(asked.map_or(usual, Duration::from_secs).min(LONGEST_WAIT)).await;
            retries += 1;
        }
    }

    /// Says whether the hub has the file. It gets its name only once it is whole, so a part is never used.
    pub(super) async fn save(
        &self,
        address: Address<'_>,
        path: &Path,
        checksum: Option<&str>,
    ) -> Result<bool, LoadError> {
        let part = path.with_added_extension("incomplete");
        let unwritable = |error| LoadError::file("write", &part, error);
        let size = async || fs::metadata(&part).await.map_or(0, |found| found.len());
        create_parent(&part).await?;
        // What an earlier run left of a branch's file may be of another commit.
        let mut saved = if is_commit(address.revision) { size().await } else { 0 };
        let mut retries = 0;
        loop {
            let Some(response) = self.get(address, saved).await? else { return Ok(false) };
            let Some(error) = self.append(address, response, &part, saved).await? else { break };
            let before = std::mem::replace(&mut saved, size().await);
            retries += u32::from(saved <= before);
            if retries > RETRIES {
                return Err(address.failed(": it broke off").because(error.without_url()));
            }
        }
        if let Some(expected) = checksum {
            let found = sha256(&part).await?;
            if found != expected {
                fs::remove_file(&part).await.map_err(unwritable)?;
                return Err(
                    address.failed(&format!(": it has the SHA-256 {found}, which is not the pinned one"))
                );
            }
        }
        fs::rename(&part, path).await.map(|()| true).map_err(unwritable)
    }

    /// Writes a response after the bytes that were saved, or in their place. Gives the error if it breaks off.
    async fn append(
        &self,
        address: Address<'_>,
        mut response: Response,
        part: &Path,
        saved: u64,
    ) -> Result<Option<reqwest::Error>, LoadError> {
        let unwritable = |error| LoadError::file("write", part, error);
        let range = response.headers().get(CONTENT_RANGE).and_then(|range| range.to_str().ok());
        let start = match response.status() {
            StatusCode::OK => 0,
            _ if range.is_some_and(|range| range.starts_with(&format!("bytes {saved}-"))) => saved,
            _ => return Err(address.failed(": the hub sent another part than was asked for")),
        };
        let mut file = File::options().create(true).append(true).open(part).await.map_err(unwritable)?;
        file.set_len(start).await.map_err(unwritable)?;
        let progress = self.progress_bar(address.file, start + response.content_length().unwrap_or(0));
        progress.set_position(start);
        let broken = loop {
            match response.chunk().await {
                Ok(Some(chunk)) => {
                    file.write_all(&chunk).await.map_err(unwritable)?;
                    progress.inc(chunk.len() as u64);
                }
                ended => break ended.err(),
            }
        };
        file.flush().await.map_err(unwritable)?;
        file.sync_all().await.map_err(unwritable)?;
        Ok(broken)
    }

    fn progress_bar(&self, name: &str, size: u64) -> ProgressBar {
        let progress = if self.shows_progress { ProgressBar::new(size) } else { ProgressBar::hidden() };
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left");
        progress
            .with_style(style.unwrap_or(ProgressStyle::default_bar()))
            .with_message(name.to_owned())
            .with_finish(ProgressFinish::AndClear)
    }
}

async fn sha256(path: &Path) -> Result<String, LoadError> {
    let path = path.to_owned();
    let hashed = tokio::task::spawn_blocking(move || crate::files::sha256(&path)).await;
    hashed.map_err(|error| LoadError::system("checking a download failed", error))?
}

/// Waits for any other process that is fetching from the same repository.
pub async fn lock(path: &Path) -> Result<std::fs::File, LoadError> {
    create_parent(path).await?;
    let file =
        File::create(path).await.map_err(|error| LoadError::file("create", path, error))?.into_std().await;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(200)).await,
            Err(TryLockError::Error(error)) => return Err(LoadError::file("lock", path, error)),
        }
    }
}
