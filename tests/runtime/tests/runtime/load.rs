//! Rate limits, slow consumers and panics. Time is simulated wherever no socket is used.

use crate::{finish, last_text, model_error};
use futures_util::future::{join_all, poll_immediate};
use futures_util::{StreamExt, stream};
use llm_runtime::model::{Info, Model, ModelError, ModelErrorKind, Reply, Request, Scripted, Sink};
use llm_runtime::regression::{self, Sample};
use llm_runtime::{Cache, Cause, Client, Error, Event, LlmOutput, Tool, batch};
use runtime_tests::Limit;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::time::{Instant, sleep, timeout};

const SECOND: Duration = Duration::from_secs(1);

fn parrot() -> Scripted {
    Scripted::from_fn(|request| Ok(last_text(request).into())).delay(SECOND / 10)
}

fn one_a_second() -> Client {
    Client::new(parrot()).rate_limit(1.try_into().unwrap(), SECOND).timeout(SECOND / 2)
}

/// Refuses within 5 ms what it does not admit, and takes its time over the rest.
struct Server<F> {
    info: Info,
    admits: F,
    latency: Duration,
    hint: Option<Duration>,
}

impl<F: Fn() -> bool + Send + Sync + 'static> Model for Server<F> {
    fn info(&self) -> &Info {
        &self.info
    }

    async fn complete(&self, request: &Request, _: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        let is_admitted = (self.admits)();
        sleep(if is_admitted { self.latency } else { SECOND / 200 }).await;
        let mut refusal = ModelError::new(ModelErrorKind::RateLimited, "wait");
        refusal.retry_after = self.hint;
        is_admitted.then(|| last_text(request).into()).ok_or(refusal)
    }
}

fn served(
    admits: impl Fn() -> bool + Send + Sync + 'static,
    latency: Duration,
    hint: Option<Duration>,
) -> Client {
    Client::new(Server { info: Info::new("any", "any"), admits, latency, hint })
}

/// The errors of a batch, and the seconds that it took.
async fn run(client: &Client, calls: u32, at_once: usize) -> (Vec<Error>, u64) {
    let started = Instant::now();
    let calls = stream::iter(0..calls).map(|number| ((), client.extract::<u32>(number.to_string())));
    let errors = batch(calls, at_once).filter_map(async |((), result)| result.err()).collect().await;
    (errors, started.elapsed().as_secs())
}

#[tokio::test(start_paused = true)]
async fn a_client_finds_the_servers_rate() {
    for burst in [None, Some(100.0), Some(10.0)] {
        for (latency, hint) in [(SECOND / 100, Some(SECOND)), (SECOND * 3, Some(SECOND)), (SECOND / 10, None)]
        {
            let limit = Arc::new(Limit::new(burst));
            let server = limit.clone();
            let (errors, seconds) = run(&served(move || server.admits(), latency, hint), 2000, 500).await;
            let outcome = format!("{burst:?} {latency:?} {hint:?}: {} in {seconds} s", limit.requests());
            assert!(errors.is_empty() && limit.requests() < 2600 && seconds < 50, "{outcome} {errors:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn refusals_at_random_do_not_bring_a_client_to_a_halt() {
    for (one_in, most_seconds) in [(25, 8), (5, 40)] {
        let random = Mutex::new(fastrand::Rng::with_seed(1));
        let client = served(move || random.lock().unwrap().u8(..one_in) > 0, SECOND / 200, Some(SECOND / 5));
        let (errors, seconds) = run(&client, 3000, 100).await;
        assert!(errors.is_empty() && seconds < most_seconds, "one in {one_in}: {seconds} s, {errors:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn refusals_spend_no_retries_while_the_server_works_on_other_calls() {
    let free_at = Mutex::new(Instant::now());
    let one_at_a_time = move || {
        let mut free_at = free_at.lock().unwrap();
        (*free_at <= Instant::now()).then(|| *free_at = Instant::now() + SECOND * 30).is_some()
    };
    assert!(run(&served(one_at_a_time, SECOND * 30, Some(SECOND)), 6, 2).await.0.is_empty());
}

#[tokio::test(start_paused = true)]
async fn calls_fail_soon_while_a_server_refuses_all_and_recover_with_it() {
    let requests = Arc::new(AtomicUsize::new(0));
    let started = Instant::now();
    let counted = requests.clone();
    let admits = move || counted.fetch_add(1, Relaxed) >= 800;
    let client = served(admits, SECOND, Some(SECOND));
    let (errors, _) = run(&client, 200, 100).await;
    assert!(errors.iter().all(|error| model_error(error) == ModelErrorKind::RateLimited));
    assert_eq!((errors.len(), requests.load(Relaxed)), (200, 800));
    assert!(run(&client, 200, 100).await.0.is_empty() && started.elapsed() < SECOND * 30);
}

#[tokio::test(start_paused = true)]
async fn one_calls_refusal_holds_the_others_back() {
    let requests = AtomicUsize::new(0);
    let started = Instant::now();
    let client = served(move || requests.fetch_add(1, Relaxed) > 0, Duration::ZERO, Some(SECOND * 30));
    client.clone().retries(0).extract::<u8>("1").await.unwrap_err();
    client.extract::<u8>("2").await.unwrap();
    assert_eq!(started.elapsed().as_secs(), 30);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_nobody_polls_blocks_no_other() {
    let client = one_a_second();
    client.extract::<u8>("1").await.unwrap();
    let mut parked = client.extract::<u8>("2").into_future();
    assert!(poll_immediate(&mut parked).await.is_none());
    timeout(SECOND * 2, client.extract::<u8>("3")).await.unwrap().unwrap();
    parked.await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn the_body_of_a_loop_over_a_batch_may_make_calls() {
    let client = one_a_second().cache(Cache::memory(1 << 20, SECOND * 3600));
    let mut results = batch(stream::iter(0..8).map(|at| (at, client.extract::<u8>(at.to_string()))), 4);
    while let Some((at, result)) = results.next().await {
        result.unwrap();
        // The first is the same as one that the batch has in flight.
        for number in [at + 1, at + 100] {
            client.extract::<u8>(number.to_string()).await.unwrap();
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_wait_for_a_turn_is_not_timed_and_a_cancelled_call_gives_its_turn_up() {
    let client = one_a_second().cache(Cache::memory(1 << 20, SECOND * 3600));
    let started = Instant::now();
    let calls = |from: u8| {
        join_all((0..20).map(|at| client.extract::<u8>((from + at / 2).to_string()).into_future()))
    };
    assert!(calls(0).await.iter().all(Result::is_ok));
    assert_eq!(started.elapsed().as_secs(), 9);
    let (cancelled, last) = tokio::join!(biased; timeout(SECOND / 2, calls(50)), client.extract::<u8>("99"));
    assert!(cancelled.is_err() && last.is_ok());
    assert_eq!(started.elapsed().as_secs(), 10);

    let slow =
        Client::new(parrot().delay(SECOND * 9)).rate_limit(1.try_into().unwrap(), SECOND).timeout(SECOND * 8);
    assert_eq!(run(&slow, 3, 3).await.0.iter().filter(|error| error.cause.kind() == "timeout").count(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_slow_consumer_fails_no_call() {
    let client = Client::new(parrot()).timeout(SECOND);
    let calls = stream::iter(0..40_u32).map(|at| {
        // Each needs a second request.
        let asked = AtomicUsize::new(0);
        let model = Scripted::new(["1", "1"]).delay(SECOND / 100 * (at + 1));
        let once_more = move |_: &u8| if asked.fetch_add(1, Relaxed) > 0 { Ok(()) } else { Err("again") };
        ((), Client::new(model).timeout(SECOND).extract::<u8>("1").validate(once_more))
    });
    let slowly = async |((), result): ((), Result<_, Error>)| {
        sleep(SECOND * 5).await;
        result.is_ok()
    };
    assert!(batch(calls, 40).all(slowly).await);

    let mut items = client.extract::<Vec<u8>>(format!("{:?}", Vec::from_iter(0..50))).stream_items();
    while !matches!(items.next().await.unwrap().unwrap(), Event::Done(_)) {
        sleep(SECOND * 5).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_consumer_that_blocks_the_thread_fails_no_call() {
    let client = Client::new(parrot()).timeout(SECOND);
    let mut items = client.extract::<Vec<u8>>(format!("{:?}", Vec::from_iter(0..50))).stream_items();
    items.next().await.unwrap().unwrap();
    tokio::time::advance(SECOND * 3600).await;
    assert!(items.all(async |event| event.is_ok()).await);
}

#[derive(Debug, serde::Deserialize, serde::Serialize, LlmOutput)]
struct Touchy {
    #[llm(validate = dislike_two)]
    number: u8,
}

fn dislike_two(number: &u8) -> Result<(), String> {
    assert!(*number != 2, "not {number}");
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_panic_fails_only_its_own_call() {
    let model = Scripted::from_fn(|request| Ok(last_text(request).into()));
    let client = Client::new(model).fallback(Client::new(parrot()));
    let call = |number: u8| client.extract::<Touchy>(format!(r#"{{"number": {number}}}"#));
    let tool = Tool::new("check", "Checks.", async |Touchy { number }| dislike_two(&(number + 1)));
    let calling = Client::new(Scripted::new([Reply::tool_call("check", r#"{"number": 1}"#)]));
    let calls = [
        call(2),
        call(1).validate(|touchy| dislike_two(&(touchy.number + 1))),
        calling.extract("1").tool(tool),
        call(3),
    ];
    let mut results = batch(stream::iter(calls).enumerate(), 4).collect::<Vec<_>>().await;
    results.push((4, finish(call(2), true).await));
    for (at, result) in results {
        let error = result.err().map(|error| (error.cause, error.attempts.len()));
        assert_eq!(error, (at != 3).then(|| (Cause::Panicked("not 2".into()), 1)), "{at}");
    }
    let samples = ["1", "2", "3"].map(|input| Sample { input: input.into(), expected: None });
    let report = regression::run(samples, 3, |input| call(input.parse().unwrap())).await;
    assert_eq!((report.samples, report.failures, report.errors["panicked"]), (3, 1, 1));
}
