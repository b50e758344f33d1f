//! What the client does only for a model that computes in its own process.

use llm_runtime::model::{Info, Model, ModelError, Reply, Request, Scripted, Sink};
use llm_runtime::{Cause, Client, LlmOutput};
use runtime_tests::ledger::shown;

struct Embedded(Info, Scripted);

fn client(model: &Scripted) -> Client {
    let mut info = Info::new("local", "scripted");
    info.is_embedded = true;
    Client::new(Embedded(info, model.clone()))
}

impl Model for Embedded {
    fn info(&self) -> &Info {
        &self.0
    }

    async fn complete(&self, request: &Request, sink: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        match sink.filter(|_| shown(request) == "Go on.") {
            Some(sink) => {
                sink(&format!(r#"{{"total": "{}"#, "and on ".repeat(200)));
                std::future::pending().await
            }
            None => self.1.complete(request, None).await,
        }
    }
}

#[derive(Debug, serde::Deserialize, LlmOutput)]
struct Bill {
    #[llm(range(max = 5000))]
    total: f64,
}

#[tokio::test]
async fn it_is_shown_amounts_as_json_spells_them_and_their_spans_are_the_inputs() {
    let model = Scripted::new([r#"{"total": 1368.82}"#]);
    let text = "Summe: 1.368,82 €";
    let done = client(&model).extract::<Bill>(text).await.unwrap();
    assert_eq!(shown(&model.requests()[0]), "Summe: 1368.82 €");
    assert_eq!(
        (done.value.total, &text[done.evidence[0].span.clone().unwrap().bytes]),
        (1368.82, "1.368,82")
    );
}

#[tokio::test]
async fn it_is_not_asked_the_same_again() {
    let model = Scripted::from_fn(|_| Ok(r#"{"total": 9000}"#.into()));
    let attempts =
        async |client: Client| client.extract::<Bill>("Total 9000").await.unwrap_err().attempts.len();
    assert_eq!(attempts(client(&model)).await, 2);
    assert_eq!(attempts(client(&model).temperature(0.7)).await, 3);
    assert_eq!(attempts(Client::new(model)).await, 3);
}

#[tokio::test]
async fn it_is_stopped_when_it_loops() {
    let error = client(&Scripted::new(["{}"])).extract::<Bill>("Go on.").await.unwrap_err();
    assert_eq!(error.cause, Cause::Looped);
}
