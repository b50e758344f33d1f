//! One request, sent again while its failures are transient.

use super::log::Log;
use super::pace::MAX_HINT;
use super::repetition::Repetition;
use super::settings::Settings;
use crate::clock::Clock;
use crate::model::{ModelError, ModelErrorKind, Reply, Request, Sink, Stop};
use crate::{Cause, ParseOptions, telemetry};
use backon::{BackoffBuilder, ExponentialBuilder};
use futures_util::future::poll_fn;
use std::borrow::Cow;
use std::sync::OnceLock;
use std::task::Poll;
use std::time::Duration;
use tokio::time::{Instant, sleep};
use tracing::Instrument;

/// A request that is refused this often while others get through is itself too large for the server's limit.
const MAX_OVERTAKEN: usize = 20;

/// Sees an answer while it is written.
pub trait View: Send {
    /// A request for the answer is about to be sent.
    fn begin(&mut self);
    fn show(&mut self, piece: &str, options: &ParseOptions<'_>);
}

/// Follows a reply while it is written.
pub struct Watcher<'w> {
    pub view: Option<&'w mut dyn View>,
    /// Those by which the view is to read.
    pub options: &'w ParseOptions<'w>,
    /// Tells when to stop the model.
    pub repetition: Repetition<'w>,
}

/// Gives a reply whose attempt the caller is to record. Failed attempts are recorded here.
pub async fn send(
    settings: &Settings,
    mut request: Cow<'_, Request>,
    mut watcher: Option<Watcher<'_>>,
    log: &mut Log,
    clock: &Clock,
) -> Result<Reply, Cause> {
    let mut delays = None;
    let mut failures = 0;
    let mut refusals = 0;
    let mut overtaken = 0;
    let mut last_refusal = None;
    let patience = || clock.left_of(settings.timeout).min(MAX_HINT);
    loop {
        let turn = settings.pace.turn(clock, patience()).await;
        let result = send_once(settings, &request, &mut watcher, log).await;
        turn.end(&result);
        let (error, reply) = match result {
            Ok(reply) => match &reply.stop {
                Stop::Failed(reason) => {
                    (ModelError::unavailable(format!("the provider gave up: {reason}")), reply)
                }
                Stop::End if reply.text.trim().is_empty() && reply.tool_calls.is_empty() => {
                    (ModelError::unavailable("the reply is empty"), reply)
                }
                _ => return Ok(reply),
            },
            Err(error) => (error, Reply::default()),
        };
        log.record(settings.model.info(), reply.text, reply.usage, Some(error.clone().into()));
        // The limit was only our guess, and the server has a lower one of its own.
        let least = settings.model.info().max_tokens;
        if request.max_tokens_is_guess
            && request.max_tokens > least
            && request.max_tokens.is_some_and(|limit| is_about(&error, limit))
        {
            request.to_mut().max_tokens = least;
            continue;
        }
        let is_refusal = error.kind == ModelErrorKind::RateLimited;
        let (has_replied, has_progressed, now) = settings.pace.progress(last_refusal);
        overtaken += usize::from(is_refusal && has_replied);
        refusals = if has_progressed { 0 } else { refusals } + usize::from(is_refusal);
        failures += usize::from(!is_refusal);
        last_refusal = if is_refusal { Some(now) } else { last_refusal };
        let backoff = || {
            let backoff = ExponentialBuilder::new()
                .with_min_delay(Duration::from_millis(400))
                .with_max_delay(Duration::from_secs(8));
            backoff.with_jitter().without_max_times().build()
        };
        let may_retry = error.kind.is_transient()
            && failures + refusals <= settings.retries
            && overtaken <= MAX_OVERTAKEN;
        let delay = delays.get_or_insert_with(backoff).next().filter(|_| may_retry);
        // Some jitter stays on a hint, or every waiting call would return at once.
        let delay = delay.map(|delay| error.retry_after.map_or(delay, |hint| hint.saturating_add(delay / 8)));
        match delay.filter(|delay| *delay < patience()) {
            Some(delay) => sleep(delay).await,
            None => return Err(error.into()),
        }
    }
}

/// Whether an error names the token limit, or counts it in the length of the prompt.
fn is_about(error: &ModelError, limit: u32) -> bool {
    let mut numbers = error.message.split(|char: char| !char.is_ascii_digit());
    match error.kind {
        ModelErrorKind::BadRequest => error.mentions_token_limit(),
        ModelErrorKind::InputTooLong => {
            error.mentions_token_limit() || numbers.any(|number| number.parse() == Ok(limit))
        }
        _ => false,
    }
}

async fn send_once(
    settings: &Settings,
    request: &Request,
    watcher: &mut Option<Watcher<'_>>,
    log: &mut Log,
) -> Result<Reply, ModelError> {
    let span = telemetry::request_span(settings.model.info(), request);
    let started = Instant::now();
    log.pending = Some(Default::default());
    let looped = &OnceLock::new();
    let mut show = watcher.as_mut().map(|Watcher { view, options, repetition }| {
        view.iter_mut().for_each(|view| view.begin());
        let mut text = String::new();
        let mut next_look = 0;
        move |piece: &str| {
            view.iter_mut().for_each(|view| view.show(piece, options));
            text.push_str(piece);
            // Looking less often at a long reply keeps the work linear.
            if text.len() >= next_look {
                next_look = text.len() + 32.max(text.len() / 16);
                repetition.ends(&text).then(|| looped.get_or_init(|| text.clone()));
            }
        }
    });
    let mut reply = settings.model.complete(request, show.as_mut().map(|show| show as Sink<'_>));
    let watched = poll_fn(|context| match (reply.as_mut().poll(context), looped.get()) {
        (Poll::Pending, Some(text)) => Poll::Ready(Ok(Reply { stop: Stop::Length, ..text.into() })),
        (poll, _) => poll,
    });
    let result = watched.instrument(span.clone()).await;
    log.pending = None;
    telemetry::request_ended(&span, settings.model.info(), &result, started.elapsed());
    result
}
