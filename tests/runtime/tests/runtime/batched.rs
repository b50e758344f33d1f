//! Extraction through the batch APIs.

use crate::logprobs::{complete, request};
use crate::model_error;
use futures_util::future::join_all;
use llm_runtime::model::{Batched, ModelErrorKind, Provider};
use llm_runtime::{Client, Error, Extraction};
use runtime_tests::hosted::orders::{Order, answer, order};
use runtime_tests::hosted::{Fault, Hosted, SERVICES};
use runtime_tests::{KEY, Mock, PROTOCOLS};
use std::fs;
use std::path::Path;
use tempfile::NamedTempFile;

/// One is there twice, and order 13 needs a re-ask.
const NUMBERS: [u32; 5] = [11, 12, 13, 14, 11];
const PAID_REQUESTS: usize = NUMBERS.len() + 1;

async fn extract(provider: Provider, journal: &Path) -> Vec<Result<Extraction<Order>, Error>> {
    let client = Client::new(Batched::new(provider, journal).unwrap());
    join_all(NUMBERS.map(|number| client.extract::<Order>(order(number)).into_future())).await
}

async fn extracts_all(hosted: &Hosted, journal: &Path) {
    let results = extract(hosted.provider(), journal).await;
    let numbers = Vec::from_iter(results.into_iter().map(|done| done.unwrap().value.number));
    assert_eq!((&numbers[..], hosted.batched_requests()), (&NUMBERS[..], PAID_REQUESTS), "{}", hosted.model);
}

async fn on_each(check: impl AsyncFn(Hosted, &Path)) {
    join_all(SERVICES.map(async |service| {
        check(Hosted::start(service, answer), NamedTempFile::new().unwrap().path()).await
    }))
    .await;
}

#[tokio::test]
async fn a_batch_gives_the_same_extractions_and_leaves_nothing_with_the_provider() {
    on_each(async |hosted, journal| {
        let batched = extract(hosted.provider(), journal).await;
        assert_eq!(hosted.state().batches.count(), 2, "the re-ask has the second");
        assert_eq!(hosted.state().charges.len(), PAID_REQUESTS + 1, "one request is direct");
        assert!(!hosted.state().batches.holds_data());
        let direct = Client::new(hosted.provider());
        for (number, batched) in NUMBERS.into_iter().zip(batched) {
            let direct = direct.extract::<Order>(order(number)).await.unwrap();
            assert_eq!(format!("{:?}", batched.unwrap()), format!("{direct:?}"));
        }
        let stored = fs::read_to_string(journal).unwrap();
        assert!(!stored.contains(KEY) && !stored.contains("depot"), "{stored}");
    })
    .await;
}

#[tokio::test]
async fn what_expired_failed_or_was_lost_is_tried_again_and_paid_for_once() {
    join_all([Fault::Expires, Fault::Errs, Fault::AnswerIsLost, Fault::IsLost].map(|fault| {
        on_each(async move |hosted, journal| {
            hosted.state().batches.faults.push_back(fault);
            // Other batches of the same size come before ours and after it.
            hosted.state().add_foreign_batch(NUMBERS.len());
            let others = async {
                while hosted.state().batches.faults.len() == 1 {
                    tokio::time::sleep(std::time::Duration::from_millis(10)).await;
                }
                (0..3).for_each(|_| hosted.state().add_foreign_batch(NUMBERS.len()));
            };
            tokio::join!(extracts_all(&hosted, journal), others);
            assert!(hosted.state().batches.holds_data(), "the others' batches are left alone");
        })
    }))
    .await;
}

#[tokio::test]
async fn a_batch_that_is_too_large_is_split() {
    on_each(async |hosted, journal| {
        hosted.state().batches.max_requests = Some(3);
        extracts_all(&hosted, journal).await;
    })
    .await;
}

#[tokio::test]
async fn a_cancelled_batch_keeps_its_replies_and_is_not_submitted_again() {
    on_each(async |hosted, journal| {
        hosted.state().batches.faults.push_back(Fault::IsCancelled);
        let results = extract(hosted.provider(), journal).await;
        let errors: Vec<_> = results.iter().filter_map(|result| result.as_ref().err()).collect();
        assert!(errors.len() == 2 && errors.iter().all(|error| error.to_string().contains("cancelled")));
        extracts_all(&hosted, journal).await;
    })
    .await;
}

#[tokio::test]
async fn settings_are_negotiated_and_a_wrong_key_is_found_before_any_batch() {
    let hosted = Hosted::start((SERVICES[0].0, "openai:gpt-5.5"), answer);
    let journal = NamedTempFile::new().unwrap();
    for result in extract(hosted.provider().api_key("wrong"), journal.path()).await {
        assert_eq!(model_error(&result.unwrap_err()), ModelErrorKind::Auth);
    }
    extracts_all(&hosted, journal.path()).await;
    assert_eq!(hosted.state().batches.count(), 2);
}

#[tokio::test]
async fn results_are_fetched_only_from_the_providers_own_address() {
    let elsewhere = Mock::start(PROTOCOLS[2], []);
    let hosted = Hosted::start(SERVICES[2], answer);
    hosted.state().results_origin.clone_from(&elsewhere.url);
    extracts_all(&hosted, NamedTempFile::new().unwrap().path()).await;
    assert!(elsewhere.received().is_empty());
}

#[tokio::test]
async fn a_journal_that_was_cut_within_or_after_any_line_carries_on() {
    // Each of two batches has three lines, and the first is written before anything is paid for.
    join_all((0..12).map(|cut| {
        on_each(async move |hosted, journal| {
            hosted.state().batches.keeps_all = true;
            extracts_all(&hosted, journal).await;
            let whole = fs::read_to_string(journal).unwrap();
            let ends: Vec<usize> = whole.match_indices('\n').map(|(at, _)| at + 1).collect();
            let kept = whole.len().min(ends[1 + cut / 2] + cut % 2 * 9);
            fs::write(journal, &whole[..kept]).unwrap();
            // What the journal had not begun by then, the provider had not been sent.
            hosted.state().charges.truncate(1 + if kept < ends[4] { NUMBERS.len() } else { PAID_REQUESTS });
            extracts_all(&hosted, journal).await;
        })
    }))
    .await;
}

#[tokio::test]
async fn format_1_gives_its_replies_and_never_submits_again_a_batch_that_it_cannot_find() {
    let journal = NamedTempFile::new().unwrap();
    fs::write(&journal, include_str!("../../fixtures/batches-1.jsonl")).unwrap();
    let hosted = Hosted::start(SERVICES[2], answer);
    let model = Batched::new(hosted.provider(), &journal).unwrap();
    let ask = async |number| complete(&model, &request(&order(number)), false).await;
    assert_eq!(ask(11).await.unwrap().text, answer(&order(11)));
    assert!(ask(12).await.unwrap_err().message.contains("the key that submitted it"));
    model.finish().unwrap();
    assert!(journal.path().exists() && hosted.state().charges.is_empty());
}

#[test]
fn other_files_and_providers_are_refused() {
    let journal = NamedTempFile::new().unwrap();
    let open = |model| Batched::new(Provider::new(model).unwrap(), &journal);
    assert!(open("ollama:m").unwrap_err().message.contains("not ollama"));
    let first = open("openai:m").unwrap();
    assert!(open("openai:m").unwrap_err().message.contains("another program"));
    drop(first);
    assert!(open("openai:other").unwrap_err().message.contains("are of openai:m"));
    for (content, complaint) in
        [("notes", "another kind"), ("{\"format\":2,\"model\":\"openai:m\"}\n", "format 2")]
    {
        fs::write(&journal, content).unwrap();
        assert!(open("openai:m").unwrap_err().message.contains(complaint));
        assert_eq!(fs::read_to_string(&journal).unwrap(), content);
    }
}
