//! What `learn` does with a model that can be trained. This one has a good memory, and no other skill unless it is given one.

use llm_runtime::lesson::{Adapter, Lesson, Outlook, Sample};
use llm_runtime::model::{Info, Message, Model, ModelError, Progress, Reply, Request, Scripted, Sink};
use llm_runtime::{Client, LlmOutput};
use serde_json::json;
use std::sync::{Arc, Mutex};

#[derive(Debug, serde::Deserialize, LlmOutput)]
struct Ticket {
    urgent: bool,
}

#[derive(Clone)]
struct Pupil {
    info: Info,
    /// Whether training teaches it the rule, or only the texts that it saw.
    generalises: bool,
    /// Whether examples teach it the rule.
    follows_examples: bool,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Pupil {
    fn new(generalises: bool, follows_examples: bool) -> Self {
        let mut info = Info::new("local", "pupil");
        info.is_embedded = true;
        Self { info, generalises, follows_examples, requests: Arc::default() }
    }
}

fn text_of(request: &Request) -> &str {
    let Some(Message::User { text, .. }) = request.messages.last() else { panic!("nothing was asked") };
    text
}

impl Model for Pupil {
    fn info(&self) -> &Info {
        &self.info
    }

    async fn complete(&self, request: &Request, _: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        self.requests.lock().unwrap().push(request.clone());
        let text = text_of(request);
        let knows = match &request.adapter {
            Some(adapter) => {
                self.generalises
                    || str::from_utf8(adapter.safetensors()).unwrap().lines().any(|seen| seen == text)
            }
            None => self.follows_examples,
        };
        let mut reply = Reply::from(json!({"urgent": knows && text.contains("fire")}).to_string());
        reply.tokens = vec![llm_runtime::evidence::Token { bytes: 0..reply.text.len(), logprob: -0.01 }];
        Ok(reply)
    }

    async fn train(
        &self,
        examples: Vec<(Request, String)>,
        progress: Progress<'_>,
    ) -> Result<Option<Adapter>, ModelError> {
        progress(1.0);
        assert!(
            examples
                .iter()
                .all(|(request, reply)| request.messages.len() == 1 && reply.starts_with(r#"{"urgent": "#))
        );
        let seen = Vec::from_iter(examples.iter().map(|(request, _)| text_of(request))).join("\n");
        Ok(Some(Adapter::new("pupil".into(), seen.len().to_string(), seen.into())))
    }
}

fn samples(numbers: std::ops::Range<usize>) -> Vec<Sample> {
    let sample = |at: usize| {
        let urgent = at.is_multiple_of(2);
        Sample {
            text: format!("{} in room {at}", if urgent { "fire" } else { "dust" }),
            value: json!({"urgent": urgent}),
        }
    };
    numbers.map(sample).collect()
}

#[tokio::test]
async fn an_adapter_that_beats_the_examples_takes_their_place_but_for_other_models() {
    let pupil = Pupil::new(true, false);
    let client = Client::new(pupil.clone());
    let steps = Arc::new(Mutex::new(Vec::new()));
    let shown = steps.clone();
    let learn = client.learn::<Ticket>(samples(0..50)).precision(0.95);
    let lesson = learn.progress(move |done, of| shown.lock().unwrap().push((done, of))).await.unwrap();
    assert!(steps.lock().unwrap().is_sorted() && steps.lock().unwrap().last() == Some(&(400, 400)));
    let calibration = lesson.calibration().unwrap();
    assert_eq!((calibration.outlook, calibration.samples), (Outlook::Promised, 50));
    assert_eq!(lesson.adapter().unwrap().safetensors().split(|byte| *byte == b'\n').count(), 50);

    let lesson: Lesson = serde_json::to_string(&lesson).unwrap().parse().unwrap();
    assert!(client.extract::<Ticket>("fire in the hall").lesson(&lesson).await.unwrap().value.urgent);
    assert_eq!(pupil.requests.lock().unwrap().last().unwrap().messages.len(), 1);

    let server = Scripted::new([r#"{"urgent": true}"#]);
    Client::new(server.clone())
        .extract::<Ticket>("fire")
        .lesson(&lesson.without_calibration())
        .await
        .unwrap();
    assert!(server.requests()[0].messages.len() > 20 && server.requests()[0].adapter.is_none());
}

#[tokio::test]
async fn an_adapter_is_judged_only_on_samples_that_it_has_not_seen() {
    for (generalises, follows_examples) in [(false, false), (false, true), (true, true)] {
        let lesson = Client::new(Pupil::new(generalises, follows_examples))
            .learn::<Ticket>(samples(0..50))
            .await
            .unwrap();
        assert!(lesson.adapter().is_none());
        assert_eq!(lesson.calibration().unwrap().precision.share, if follows_examples { 1.0 } else { 0.5 });
    }
    let client = Client::new(Pupil::new(true, false));
    assert!(client.learn::<Ticket>(samples(0..50)).without_adapter().await.unwrap().adapter().is_none());
}

#[tokio::test]
async fn only_confirmed_samples_back_a_promise() {
    let client = Client::new(Pupil::new(true, false));
    let learn = |confirmed| {
        client.learn::<Ticket>(samples(0..confirmed)).model_labelled(samples(0..300)).precision(0.95)
    };
    let lesson = learn(0).await.unwrap();
    let calibration = lesson.calibration().unwrap();
    assert_eq!(
        (calibration.outlook, calibration.samples, calibration.agreement),
        (Outlook::TooFewSamples, 0, Some(1.0))
    );
    assert!(lesson.adapter().is_some() && lesson.to_string().contains("No person has confirmed"), "{lesson}");

    let lesson = learn(40).await.unwrap();
    let calibration = lesson.calibration().unwrap();
    assert_eq!(
        (calibration.outlook, calibration.samples, calibration.agreement),
        (Outlook::Promised, 40, Some(1.0))
    );
}

#[tokio::test]
async fn a_stored_lesson_with_an_adapter_opens_whole() {
    let stored = std::fs::read_to_string("fixtures/lesson-3-adapter.json").unwrap();
    let lesson: Lesson = stored.parse().unwrap();
    assert_eq!(serde_json::to_string_pretty(&lesson).unwrap() + "\n", stored);
    let done = Client::new(Pupil::new(false, false))
        .extract::<Ticket>("fire in room 2")
        .lesson(&lesson)
        .await
        .unwrap();
    assert!(done.value.urgent && lesson.calibration().unwrap().agreement.is_some());
}
