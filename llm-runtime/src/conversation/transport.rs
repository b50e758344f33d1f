//! One request, sent again while its failures are transient.

use super::settings::Settings;
use crate::model::{Info, Model, ModelError, Reply, Request, Sink, Stop};
use crate::outcome::Log;
use crate::{Cause, ParseOptions, telemetry};
use backon::{BackoffBuilder, ExponentialBuilder};
use futures_util::future::BoxFuture;
use std::time::Duration;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, sleep_until};
use tracing::Instrument;

/// A server that asks for a longer wait is as good as down.
const MAX_HINT: Duration = Duration::from_secs(120);

/// [`Model`] as a trait object.
pub trait AnyModel: Send + Sync {
    fn info(&self) -> &Info;
    #[cfg(feature = "cache")]
    fn identity(&self) -> String;
    fn complete<'a>(
        &'a self,
        request: &'a Request,
        sink: Option<Sink<'a>>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>>;
}

impl<M: Model> AnyModel for M {
    fn info(&self) -> &Info {
        Model::info(self)
    }

    #[cfg(feature = "cache")]
    fn identity(&self) -> String {
        Model::identity(self)
    }

    fn complete<'a>(
        &'a self,
        request: &'a Request,
        sink: Option<Sink<'a>>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(Model::complete(self, request, sink))
    }
}

/// Spaces requests evenly.
pub struct Pace {
    gap: Duration,
    /// Callers queue for the lock, so one that is cancelled gives up its turn.
    next: Mutex<Instant>,
}

impl Pace {
    pub fn new(gap: Duration) -> Self {
        Self { gap, next: Mutex::new(Instant::now()) }
    }

    async fn wait(&self) {
        let mut next = self.next.lock().await;
        sleep_until(*next).await;
        // Counting from the turn, and not from a late wake-up, keeps the rate exact.
        let turn =
            if next.elapsed() > self.gap.max(Duration::from_millis(2)) { Instant::now() } else { *next };
        *next = turn.checked_add(self.gap).unwrap_or(turn);
    }
}

/// Sees an answer while it is written.
pub trait View: Send {
    /// A request for the answer is about to be sent.
    fn begin(&mut self);
    fn show(&mut self, piece: &str, options: &ParseOptions<'_>);
}

/// A view, with the options by which it is to read.
pub type Watcher<'w> = (&'w mut dyn View, &'w ParseOptions<'w>);

/// Gives a reply whose attempt the caller is to record. Failed attempts are recorded here.
pub async fn send(
    settings: &Settings,
    request: &Request,
    mut view: Option<Watcher<'_>>,
    log: &mut Log,
    started: Instant,
) -> Result<Reply, Cause> {
    let mut delays = None;
    loop {
        let (error, reply) = match send_once(settings, request, &mut view, log).await {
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
        let backoff = || {
            let backoff = ExponentialBuilder::new()
                .with_min_delay(Duration::from_millis(400))
                .with_max_delay(Duration::from_secs(8));
            backoff.with_jitter().with_max_times(settings.retries).build()
        };
        let delay = delays.get_or_insert_with(backoff).next().filter(|_| error.kind.is_transient());
        // Some jitter stays on a hint, or every waiting call would return at once.
        let delay = delay.map(|delay| error.retry_after.map_or(delay, |hint| hint.saturating_add(delay / 8)));
        match delay
            .filter(|delay| *delay <= MAX_HINT && *delay < settings.timeout.saturating_sub(started.elapsed()))
        {
            Some(delay) => sleep(delay).await,
            None => return Err(error.into()),
        }
    }
}

async fn send_once(
    settings: &Settings,
    request: &Request,
    view: &mut Option<Watcher<'_>>,
    log: &mut Log,
) -> Result<Reply, ModelError> {
    if let Some(pace) = &settings.pace {
        pace.wait().await;
    }
    let (span, started) = (telemetry::request_span(settings.model.info(), request), Instant::now());
    log.in_flight = true;
    let mut show = view.as_mut().map(|(view, options)| {
        view.begin();
        |piece: &str| view.show(piece, options)
    });
    let result = settings
        .model
        .complete(request, show.as_mut().map(|show| show as Sink<'_>))
        .instrument(span.clone())
        .await;
    log.in_flight = false;
    telemetry::request_ended(&span, settings.model.info(), &result, started.elapsed());
    result
}
