//! Fetches a model from Hugging Face, once.

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub const DEFAULT: &str = "HuggingFaceTB/SmolLM2-360M-Instruct";
const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
const SMOL_TOKENIZER: &str = "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c";

/// A repository, its commit, and the SHA-256 of each of `FILES`.
const PINNED: [(&str, &str, [&str; 3]); 2] = [
    (
        DEFAULT,
        "a10cc1512eabd3dde888204e902eca88bddb4951",
        [
            "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee",
            SMOL_TOKENIZER,
            "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
        ],
    ),
    (
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        [
            "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a",
            SMOL_TOKENIZER,
            "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
        ],
    ),
];

/// Where models come from, and where they are kept.
pub struct Hub {
    pub url: String,
    pub cache: PathBuf,
}

impl Hub {
    /// Hugging Face or `HF_ENDPOINT`, and the user's cache folder.
    pub fn from_env() -> Result<Self> {
        let url = std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        Ok(Self {
            url,
            cache: dirs::cache_dir().context("this system has no cache folder")?.join("llm-runtime"),
        })
    }

    /// The folder of `weights`: itself if it is one, or else the download of `owner/name[@revision]`.
    pub async fn folder(&self, weights: &str) -> Result<PathBuf> {
        if Path::new(weights).is_dir() {
            return Ok(weights.into());
        }
        let (repository, revision) = weights
            .split_once('@')
            .map_or((weights, None), |(repository, revision)| (repository, Some(revision)));
        let pin = PINNED.iter().find(|(name, commit, _)| {
            *name == repository && revision.is_none_or(|revision| revision == *commit)
        });
        let revision = pin.map(|(_, commit, _)| *commit).or(revision).unwrap_or("main");
        let is_name = |part: &str| {
            part.starts_with(|char: char| char.is_ascii_alphanumeric())
                && part.chars().all(|char| char.is_ascii_alphanumeric() || "._-".contains(char))
        };
        if !repository
            .split_once('/')
            .is_some_and(|(owner, name)| [owner, name, revision].into_iter().all(is_name))
        {
            bail!("{weights} is neither a folder nor a repository such as {DEFAULT}");
        }
        let folder = self.cache.join(repository).join(revision);
        fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        // Another process may be fetching the same files.
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        for (index, name) in FILES.into_iter().enumerate().filter(|(_, name)| !folder.join(name).exists()) {
            let url = format!("{}/{repository}/resolve/{revision}/{name}", self.url.trim_end_matches('/'));
            let checksum = pin.map(|(.., checksums)| checksums[index]);
            fetch(&url, &folder.join(name), checksum)
                .await
                .with_context(|| format!("cannot download {url}"))?;
        }
        Ok(folder)
    }
}

/// The file gets its name only once it is whole, so an interrupted download is never used.
async fn fetch(url: &str, path: &Path, checksum: Option<&str>) -> Result<()> {
    let client = reqwest::Client::builder()
        .connect_timeout(Duration::from_secs(30))
        .read_timeout(Duration::from_secs(300))
        .build()?;
    let mut response = client.get(url).send().await?.error_for_status()?;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let name = path.file_name().unwrap_or_default().display().to_string();
    let progress =
        ProgressBar::new(response.content_length().unwrap_or(0)).with_style(style).with_message(name);
    let part = path.with_extension("part");
    let (mut file, mut hash) = (File::create(&part)?, Sha256::new());
    while let Some(chunk) = response.chunk().await? {
        file.write_all(&chunk)?;
        hash.update(&chunk);
        progress.inc(chunk.len() as u64);
    }
    progress.finish_and_clear();
    let found = format!("{:x}", hash.finalize());
    ensure!(
        checksum.is_none_or(|checksum| checksum == found),
        "its SHA-256 is {found}, which is not the pinned one"
    );
    file.sync_all()?;
    Ok(fs::rename(part, path)?)
}
