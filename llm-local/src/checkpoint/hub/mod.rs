//! The Hugging Face hub, and the cache that its other clients use too.

mod download;

use super::pins::{DEFAULT, Pin};
use super::{Checkpoint, GENERATION_CONFIG, INDEX, WEIGHTS, is_name};
use crate::files::{CONFIG, TEMPLATE, TOKENIZER, TOKENIZER_CONFIG};
use crate::network::Config;
use crate::{LoadError, LoadErrorKind};
use download::Address;
use std::path::{Path, PathBuf};
use tokio::fs;

pub struct Hub {
    url: String,
    token: Option<Token>,
    cache: PathBuf,
    /// Where converted weights are kept.
    pub store: PathBuf,
    is_offline: bool,
    shows_progress: bool,
}

struct Token {
    secret: String,
    /// The variable or the file that has it.
    origin: String,
}

/// One commit of a repository, and its place in the cache.
struct Snapshot<'a> {
    hub: &'a Hub,
    repository: &'a str,
    commit: String,
    pin: Option<&'static Pin>,
}

impl Hub {
    /// `variable` reads the environment. The names are those of the hub's own clients.
    pub async fn new(variable: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let user = std::env::home_dir().unwrap_or_default();
        let path = |name| {
            variable(name).map(|path| {
                Path::new(&path).strip_prefix("~").map_or(path.clone().into(), |rest| user.join(rest))
            })
        };
        let is_set = |name| {
            variable(name).is_some_and(|value| ["1", "ON", "YES", "TRUE"].contains(&&*value.to_uppercase()))
        };
        let user_cache = path("XDG_CACHE_HOME").unwrap_or(user.join(".cache"));
        let home = path("HF_HOME").unwrap_or(user_cache.join("huggingface"));
        let token_path = path("HF_TOKEN_PATH").unwrap_or(home.join("token"));
        let (secret, origin) = match variable("HF_TOKEN") {
            _ if is_set("HF_HUB_DISABLE_IMPLICIT_TOKEN") => (None, String::new()),
            None => (fs::read_to_string(&token_path).await.ok(), token_path.display().to_string()),
            secret => (secret, "HF_TOKEN".into()),
        };
        let secret = secret.map(|secret| secret.trim_start_matches('\u{feff}').trim().to_owned());
        let url = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        Self {
            url: url.trim_end_matches('/').into(),
            token: secret.filter(|secret| !secret.is_empty()).map(|secret| Token { secret, origin }),
            cache: path("HF_HUB_CACHE").or(path("HUGGINGFACE_HUB_CACHE")).unwrap_or(home.join("hub")),
            store: path("HF_ASSETS_CACHE").unwrap_or(home.join("assets")).join("llm-local/weights/q8_0"),
            is_offline: is_set("HF_HUB_OFFLINE"),
            shows_progress: !is_set("HF_HUB_DISABLE_PROGRESS_BARS"),
        }
    }

    /// `weights` is a folder, or `owner/name[@revision]`. Only files that the cache lacks are asked for.
    pub async fn checkpoint(&self, weights: &Path) -> Result<Checkpoint, LoadError> {
        if fs::metadata(weights).await.is_ok_and(|found| found.is_dir()) {
            return Ok(Checkpoint::folder(weights.into()));
        }
        let name = weights.to_string_lossy();
        let (repository, revision) =
            name.split_once('@').map_or((&*name, None), |(name, revision)| (name, Some(revision)));
        let pin = Pin::find(repository, revision);
        let revision = pin.map(|pin| pin.commit).or(revision).unwrap_or("main");
        let is_valid = |(owner, name)| [owner, name, revision].into_iter().all(is_name);
        if !repository.split_once('/').is_some_and(is_valid) {
            let message = format!("{name} is neither a folder nor a repository such as {DEFAULT}");
            return Err(LoadError::new(LoadErrorKind::NotFound, message));
        }
        let commit = self.commit(repository, revision).await?;
        let snapshot = Snapshot { hub: self, repository, commit, pin };
        let checkpoint = Checkpoint { folder: snapshot.path("snapshots"), pin };
        snapshot.require(CONFIG).await?;
        // Nobody should download gigabytes to learn that they will not run.
        Config::read(&checkpoint.folder.join(CONFIG))?;
        // A model that is in the cache must load with no network, even if it came without this file.
        if !exists(&checkpoint.folder.join(TOKENIZER)).await {
            snapshot.fetch(GENERATION_CONFIG).await?;
        }
        snapshot.require(TOKENIZER).await?;
        snapshot.fetch(TOKENIZER_CONFIG).await?;
        snapshot.fetch(TEMPLATE).await?;
        if exists(&checkpoint.folder.join(INDEX)).await || !snapshot.fetch(WEIGHTS).await? {
            snapshot.require(INDEX).await?;
            for shard in checkpoint.shards()? {
                snapshot.require(&shard).await?;
            }
        }
        Ok(checkpoint)
    }

    fn folder(&self, repository: &str) -> PathBuf {
        self.cache.join(format!("models--{}", repository.replace('/', "--")))
    }

    /// A branch stays at the commit where the cache has it, so that results do not change unasked.
    async fn commit(&self, repository: &str, revision: &str) -> Result<String, LoadError> {
        if is_commit(revision) {
            return Ok(revision.into());
        }
        let path = self.folder(repository).join("refs").join(revision);
        if let Some(commit) = fs::read_to_string(&path).await.ok().filter(|commit| is_name(commit.trim())) {
            return Ok(commit.trim().into());
        }
        let response = self.get(Address { repository, revision, file: CONFIG }, 0).await?;
        let response = response.ok_or_else(|| missing(repository, revision, CONFIG))?;
        let commit = response.headers().get("x-repo-commit").and_then(|commit| commit.to_str().ok());
        let commit = commit.filter(|commit| is_name(commit)).unwrap_or(revision);
        write(&path, commit).await?;
        Ok(commit.into())
    }
}

impl Snapshot<'_> {
    fn path(&self, kind: &str) -> PathBuf {
        self.hub.folder(self.repository).join(kind).join(&self.commit)
    }

    async fn require(&self, file: &str) -> Result<(), LoadError> {
        if self.fetch(file).await? { Ok(()) } else { Err(missing(self.repository, &self.commit, file)) }
    }

    /// Puts the file in the cache, and says whether the repository has it.
    async fn fetch(&self, file: &str) -> Result<bool, LoadError> {
        let path = self.path("snapshots").join(file);
        let absence = self.path(".no_exist").join(file);
        let checksum = self.pin.and_then(|pin| pin.checksum(file));
        if exists(&path).await {
            return Ok(true);
        } else if checksum.is_none() && (self.pin.is_some() || exists(&absence).await) {
            return Ok(false);
        }
        let _lock = download::lock(&self.hub.folder(self.repository).join("download.lock")).await?;
        if exists(&path).await {
            return Ok(true);
        }
        let address = Address { repository: self.repository, revision: &self.commit, file };
        match self.hub.save(address, &path, checksum).await? {
            true => Ok(true),
            // Without its config, the repository or the commit may just be out of sight for now.
            false if checksum.is_some() || file == CONFIG => {
                Err(missing(self.repository, &self.commit, file))
            }
            false => write(&absence, "").await.map(|()| false),
        }
    }
}

fn is_commit(revision: &str) -> bool {
    revision.len() == 40 && revision.chars().all(|char| char.is_ascii_hexdigit())
}

fn missing(repository: &str, revision: &str, file: &str) -> LoadError {
    LoadError::new(LoadErrorKind::NotFound, format!("the hub has no {file} in {repository}@{revision}"))
}

async fn exists(path: &Path) -> bool {
    fs::try_exists(path).await.unwrap_or(false)
}

async fn create_parent(path: &Path) -> Result<(), LoadError> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).await.map_err(|error| LoadError::file("create", folder, error))
}

async fn write(path: &Path, text: &str) -> Result<(), LoadError> {
    create_parent(path).await?;
    fs::write(path, text).await.map_err(|error| LoadError::file("write", path, error))
}
