//! Fetches one file.

use super::{Hub, create_parent};
use crate::{LoadError, LoadErrorKind};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::{Response, StatusCode};
use sha2::{Digest, Sha256};
use std::fs::TryLockError;
use std::path::Path;
use std::time::Duration;
use tokio::fs::{self, File};
use tokio::io::AsyncWriteExt;

impl Hub {
    /// Gives nothing if the hub has no such file.
    pub(super) async fn get(
        &self,
        repository: &str,
        revision: &str,
        file: &str,
    ) -> Result<Option<Response>, LoadError> {
        let failed = |hint: &str| {
            LoadError::new(LoadErrorKind::Download, format!("cannot download {file} of {repository}{hint}"))
        };
        if self.is_offline {
            return Err(failed(": it is not in the cache, and HF_HUB_OFFLINE is set"));
        }
        let client = reqwest::Client::builder()
            .connect_timeout(Duration::from_secs(30))
            .read_timeout(Duration::from_secs(300));
        let client = client.build().map_err(|error| failed("").because(error))?;
        let mut request = client.get(format!("{}/{repository}/resolve/{revision}/{file}", self.url));
        if let Some(token) = &self.token {
            // reqwest leaves it out when the hub redirects to another host.
            request = request.bearer_auth(token);
        }
        // An address can hold a password or a signature.
        let response = request.send().await.map_err(|error| failed("").because(error.without_url()))?;
        match response.status() {
            StatusCode::OK => Ok(Some(response)),
            StatusCode::NOT_FOUND => Ok(None),
            status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => Err(failed(&format!(
                ": the hub answered {status}; check the name, and set HF_TOKEN if the model is private or gated"
            ))),
            status => Err(failed(&format!(": the hub answered {status}"))),
        }
    }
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

/// The file gets its name only once it is whole, so an interrupted download is never used.
pub async fn save(
    mut response: Response,
    path: &Path,
    checksum: Option<&str>,
    shows_progress: bool,
) -> Result<(), LoadError> {
    let name = path.file_name().unwrap_or_default().display().to_string();
    let progress = if shows_progress {
        ProgressBar::new(response.content_length().unwrap_or(0))
    } else {
        ProgressBar::hidden()
    };
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left");
    let progress = progress
        .with_style(style.unwrap_or(ProgressStyle::default_bar()))
        .with_message(name.clone())
        .with_finish(ProgressFinish::AndClear);
    let failed =
        |reason: &str| LoadError::new(LoadErrorKind::Download, format!("the download of {name} {reason}"));

    let part = path.with_added_extension("incomplete");
    let unwritable = |error| LoadError::file("write", &part, error);
    create_parent(&part).await?;
    let mut file = File::create(&part).await.map_err(unwritable)?;
    let mut hash = Sha256::new();
    while let Some(chunk) =
        response.chunk().await.map_err(|error| failed("broke off").because(error.without_url()))?
    {
        file.write_all(&chunk).await.map_err(unwritable)?;
        hash.update(&chunk);
        progress.inc(chunk.len() as u64);
    }
    let found = format!("{:x}", hash.finalize());
    if checksum.is_some_and(|checksum| checksum != found) {
        return Err(failed(&format!("has the SHA-256 {found}, which is not the pinned one")));
    }
    file.flush().await.map_err(unwritable)?;
    file.sync_all().await.map_err(unwritable)?;
    fs::rename(&part, path).await.map_err(unwritable)
}
