use super::tiny::Tiny;
use crate::checkpoint::{Checkpoint, Hub};
use crate::{LoadError, LoadErrorKind, LocalModel};
use axum::body::Body;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use futures_util::{StreamExt, stream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tempfile::TempDir;

const COMMIT: &str = "0123456789012345678901234567890123456789";

/// Serves one checkpoint under any name: to all if its owner is `public`, and else to those who have the token.
/// As the hub does, it refuses a wrong token for any file.
struct Server {
    url: String,
    home: TempDir,
    /// Each file, with the byte that it was asked from if that is not the first.
    asked: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// The first request for `troubled` is refused as too many, and the second breaks off after 1,000 bytes.
    fn start(tiny: &Tiny, troubled: &'static str) -> Self {
        let folder = tiny.path("");
        let asked = Arc::new(Mutex::new(Vec::new()));
        let tries = Arc::new(AtomicUsize::new(0));
        let log = asked.clone();
        let serve = async move |Path([owner, _, _, file]): Path<[String; 4]>, headers: HeaderMap| {
            let range = headers.get("range").and_then(|range| range.to_str().ok()?.strip_prefix("bytes="));
            let from: usize = range.map_or(0, |range| range.trim_end_matches('-').parse().unwrap());
            log.lock().unwrap().push(if from == 0 { file.clone() } else { format!("{file} from {from}") });
            if headers.get("authorization").map_or(owner != "public", |token| token != "Bearer secret") {
                return StatusCode::UNAUTHORIZED.into_response();
            }
            let Ok(bytes) = std::fs::read(folder.join(&file)) else {
                return StatusCode::NOT_FOUND.into_response();
            };
            match (file == troubled).then(|| tries.fetch_add(1, Ordering::Relaxed)) {
                Some(0) => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "0")]).into_response(),
                Some(1) => {
                    let reset = async {
                        tokio::time::sleep(Duration::from_millis(100)).await;
                        Err(std::io::Error::other("reset"))
                    };
                    Body::from_stream(stream::iter([Ok(bytes[..1_000].to_vec())]).chain(stream::once(reset)))
                        .into_response()
                }
                _ if from > 0 => {
                    let range = format!("bytes {from}-{}/{}", bytes.len() - 1, bytes.len());
                    (StatusCode::PARTIAL_CONTENT, [("content-range", range)], bytes[from..].to_vec())
                        .into_response()
                }
                _ => ([("x-repo-commit", COMMIT)], bytes).into_response(),
            }
        };
        let url = test_support::serve(
            axum::Router::new().route("/{owner}/{name}/resolve/{revision}/{file}", axum::routing::get(serve)),
        );
        let home = TempDir::new().unwrap();
        std::fs::write(home.path().join("token"), "secret\n").unwrap();
        Self { url, home, asked }
    }

    async fn checkpoint(&self, weights: &str, more: &[(&str, &str)]) -> Result<Checkpoint, LoadError> {
        let variables = [("HF_ENDPOINT", self.url.as_str()), ("HF_HOME", self.home.path().to_str().unwrap())];
        let hub = Hub::new(|name| {
            variables.iter().chain(more).find(|(key, _)| *key == name).map(|(_, value)| (*value).into())
        })
        .await;
        hub.checkpoint(weights.as_ref()).await
    }

    async fn failure(&self, weights: &str, more: &[(&str, &str)]) -> (LoadErrorKind, String) {
        let error = self.checkpoint(weights, more).await.err().expect("it was fetched");
        (error.kind, error.to_string())
    }

    fn take_asked(&self) -> Vec<String> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}

#[tokio::test]
async fn shards_go_to_the_hubs_cache_whole_and_once_through_any_trouble() {
    let tiny = Tiny::llama();
    let server = Server::start(&tiny, "model-1.safetensors");
    let (first, second) =
        tokio::join!(server.checkpoint("some/model", &[]), server.checkpoint("some/model", &[]));
    let mut asked = server.take_asked();
    asked.retain(|file| file.starts_with("model-"));
    let troubled = "model-1.safetensors";
    assert_eq!(asked, ["model-0.safetensors", troubled, troubled, "model-1.safetensors from 1000"]);
    assert_eq!(
        first.unwrap().folder,
        server.home.path().join("hub/models--some--model/snapshots").join(COMMIT)
    );
    LocalModel::builder().engine(&second.unwrap(), tiny.store.path()).unwrap();

    for variables in [&[("HF_HUB_OFFLINE", "1")][..], &[]] {
        server.checkpoint("some/model", variables).await.unwrap();
    }
    assert!(server.failure("other/model", &[("HF_HUB_OFFLINE", "true")]).await.1.contains("HF_HUB_OFFLINE"));
    assert!(server.take_asked().is_empty());
}

#[tokio::test]
async fn a_pinned_file_is_checked_when_it_comes_and_when_it_is_used() {
    let tiny = Tiny::granite();
    let server = Server::start(&tiny, "");
    for _ in 0..2 {
        assert!(server.failure(LocalModel::DEFAULT, &[]).await.1.contains("not the pinned one"));
    }
    let snapshots = server.home.path().join("hub/models--ibm-granite--granite-4.0-350m/snapshots");
    let folder = std::fs::read_dir(snapshots).unwrap().next().unwrap().unwrap().path();
    tiny.write("chat_template.jinja", "Hello");
    for file in std::fs::read_dir(tiny.path("")).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), folder.join(file.file_name())).unwrap();
    }
    let checkpoint = server.checkpoint(LocalModel::DEFAULT, &[]).await.unwrap();
    let error = LocalModel::builder().engine(&checkpoint, tiny.store.path()).err().unwrap();
    assert!(error.kind == LoadErrorKind::Damaged && error.to_string().contains("not the pinned one"));
}

#[tokio::test]
async fn a_bad_name_token_or_architecture_fails_before_any_weights_come() {
    let tiny = Tiny::granite();
    tiny.write("config.json", r#"{"model_type": "bert"}"#);
    let server = Server::start(&tiny, "");
    for name in ["some/../../model", "model", "./missing", "some/model@../x"] {
        assert_eq!(server.failure(name, &[]).await.0, LoadErrorKind::NotFound);
    }
    assert!(server.take_asked().is_empty());
    assert!(
        server
            .failure("some/model", &[("HF_TOKEN", "wrong")])
            .await
            .1
            .contains("refused the token from HF_TOKEN")
    );
    assert_eq!(server.failure("some/model", &[]).await.0, LoadErrorKind::Unsupported);
    assert!(server.take_asked().iter().all(|file| file == "config.json"));
}

#[tokio::test]
async fn an_expired_token_does_not_block_a_public_model_and_a_later_run_resumes_a_download() {
    let tiny = Tiny::granite();
    let server = Server::start(&tiny, "");
    let weights = std::fs::read(tiny.path("model.safetensors")).unwrap();
    let folder = server.home.path().join("hub/models--public--model/snapshots").join(COMMIT);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("model.safetensors.incomplete"), &weights[..500]).unwrap();
    server.checkpoint("public/model", &[("HF_TOKEN", "expired")]).await.unwrap();
    assert_eq!(server.take_asked().pop().unwrap(), "model.safetensors from 500");
    assert!(std::fs::read(folder.join("model.safetensors")).unwrap() == weights);
}
