use super::tiny::Tiny;
use crate::checkpoint::{Checkpoint, Hub};
use crate::{LoadError, LoadErrorKind, LocalModel};
use axum::body::Body;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use tempfile::TempDir;

const COMMIT: &str = "0123456789012345678901234567890123456789";

/// Serves one checkpoint under any name, to those who have the token.
struct Server {
    url: String,
    home: TempDir,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// The first download of `breaking` breaks off.
    fn start(tiny: &Tiny, breaking: &'static str) -> Self {
        let folder = tiny.path("");
        let asked = Arc::new(Mutex::new(Vec::new()));
        let is_first = Arc::new(AtomicBool::new(true));
        let log = asked.clone();
        let serve = async move |Path([_, _, _, file]): Path<[String; 4]>, headers: HeaderMap| {
            log.lock().unwrap().push(file.clone());
            if headers.get("authorization").is_none_or(|token| token != "Bearer secret") {
                return StatusCode::UNAUTHORIZED.into_response();
            }
            let Ok(bytes) = std::fs::read(folder.join(&file)) else {
                return StatusCode::NOT_FOUND.into_response();
            };
            let breaks = file == breaking && is_first.swap(false, Ordering::Relaxed);
            let chunks =
                [Ok(bytes), if breaks { Err(std::io::Error::other("reset")) } else { Ok(Vec::new()) }];
            ([("x-repo-commit", COMMIT)], Body::from_stream(futures_util::stream::iter(chunks)))
                .into_response()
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
async fn shards_go_to_the_hubs_cache_whole_and_once() {
    let tiny = Tiny::llama();
    let server = Server::start(&tiny, "model-1.safetensors");
    assert_eq!(server.failure("some/model", &[]).await.0, LoadErrorKind::Download);
    server.take_asked();
    let (first, second) =
        tokio::join!(server.checkpoint("some/model", &[]), server.checkpoint("some/model", &[]));
    assert_eq!(server.take_asked(), ["model-1.safetensors"]);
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
    assert!(server.failure("some/model", &[("HF_TOKEN", "wrong")]).await.1.contains("HF_TOKEN"));
    assert_eq!(server.failure("some/model", &[]).await.0, LoadErrorKind::Unsupported);
    assert!(server.take_asked().iter().all(|file| file == "config.json"));
}
