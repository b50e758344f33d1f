use axum::body::Body;
use futures_util::TryStreamExt;
use llm_runtime::model::ModelErrorKind;
use llm_runtime::{Cause, Client, Event, LlmOutput};
use local_model::LocalModel;
use local_model::download::{self, Hub};
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

const SMALL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const TEXT: &str =
    "Maria Lopez, 34, lives at 12 Oak Street in Denver and likes chess. Her email is maria@example.com.";

#[tokio::test]
async fn a_download_is_used_only_if_it_is_whole_and_matches_its_pin() {
    let requests = Arc::new(AtomicUsize::new(0));
    let counted = requests.clone();
    let url = test_support::serve(axum::Router::new().fallback(async move || {
        let ending = if counted.fetch_add(1, Ordering::Relaxed) == 2 {
            Err(std::io::Error::other("reset"))
        } else {
            Ok(" and the rest")
        };
        Body::from_stream(futures_util::stream::iter([Ok("half"), ending]))
    }));
    let cache = tempfile::tempdir().unwrap();
    let hub = Hub { url, cache: cache.path().into() };

    assert!(hub.folder("some/model").await.is_err());
    for _ in 0..2 {
        assert_eq!(
            std::fs::read(hub.folder("some/model").await.unwrap().join("model.safetensors")).unwrap(),
            b"half and the rest"
        );
    }
    assert_eq!(requests.load(Ordering::Relaxed), 4, "only the broken file is fetched again");
    for _ in 0..2 {
        assert!(
            format!("{:#}", hub.folder(download::DEFAULT).await.unwrap_err()).contains("not the pinned one")
        );
    }
    assert!(hub.folder("some/../../model").await.is_err());
}

#[derive(Debug, serde::Deserialize, LlmOutput)]
#[expect(dead_code)]
struct Person {
    #[llm(length(min = 1, max = 50))]
    name: String,
    #[llm(range(max = 150))]
    age: u8,
    #[llm(pattern = r"^[\w.-]+@[\w.-]+\.\w+$")]
    email: String,
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn the_embedded_model_streams_a_valid_value_and_refuses_long_input() {
    let client =
        Client::new(LocalModel::load(&Hub::from_env().unwrap().folder(SMALL).await.unwrap()).unwrap());
    let events: Vec<_> = client.extract::<Person>(TEXT).stream().try_collect().await.unwrap();
    assert!(
        matches!(events.as_slice(), [Event::Partial(_), .., Event::Done(done)] if done.repairs.is_empty())
    );
    let error = client.extract::<Person>(TEXT.repeat(200)).await.unwrap_err();
    assert!(matches!(error.cause, Cause::Model(error) if error.kind == ModelErrorKind::InputTooLong));
}

fn quick_start(command: &mut Command) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(TEXT.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.starts_with(b"Profile {"));
}

#[test]
#[ignore = "downloads a model"]
fn the_quick_start_runs_in_process() {
    quick_start(Command::new(env!("CARGO_BIN_EXE_local-model")).args(["--weights", SMALL]));
}

#[test]
#[ignore = "needs Ollama"]
fn the_quick_start_runs_on_a_server() {
    quick_start(
        Command::new(env!("CARGO_BIN_EXE_local-model"))
            .args(["--model", "ollama:smollm2-135m"])
            .env("OLLAMA_HOST", test_support::server("TEST_OLLAMA_URL")),
    );
}
