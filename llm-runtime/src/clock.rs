//! Time limits that count only the time which the model and the tools take.

use std::pin::Pin;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// A limit passes in this many steps, so a thread that was blocked for any time loses only one.
const STEPS: u32 = 20;

/// Gives `None` once the limit has passed. `counts` is asked about each step as it ends.
pub async fn within<T>(
    limit: Duration,
    mut work: Pin<&mut impl Future<Output = T>>,
    mut counts: impl FnMut() -> bool,
) -> Option<T> {
    let mut steps = 0;
    while steps < STEPS {
        match tokio::time::timeout(limit / STEPS, &mut work).await {
            Ok(done) => return Some(done),
            Err(_) => steps += u32::from(counts()),
        }
    }
    None
}

/// The time of one extraction on one model.
#[derive(Default)]
pub struct Clock {
    steps: AtomicU32,
    pauses: Mutex<Arc<Pauses>>,
}

/// How many waits for a turn have begun, and how many have ended.
#[derive(Default)]
pub struct Pauses(AtomicU32, AtomicU32);

/// Stops a clock until it is dropped.
pub struct Pause(Arc<Pauses>);

impl Clock {
    pub async fn run<T>(&self, limit: Duration, work: Pin<&mut impl Future<Output = T>>) -> Option<T> {
        let mut ended = 0;
        let counts = || {
            let Pauses(begun, now_ended) = &*self.pauses();
            let counts = begun.load(Relaxed) == std::mem::replace(&mut ended, now_ended.load(Relaxed));
            self.steps.fetch_add(counts.into(), Relaxed);
            counts
        };
        within(limit, work, counts).await
    }

    pub fn left_of(&self, limit: Duration) -> Duration {
        limit / STEPS * STEPS.saturating_sub(self.steps.load(Relaxed))
    }

    pub fn pause(&self) -> Pause {
        let pauses = self.pauses();
        pauses.0.fetch_add(1, Relaxed);
        Pause(pauses)
    }

    /// Makes it stop with the clocks of other calls, when all wait for one request.
    #[cfg(feature = "cache")]
    pub fn share(&self, pauses: &Arc<Pauses>) {
        self.pauses.lock().unwrap_or_else(PoisonError::into_inner).clone_from(pauses);
    }

    fn pauses(&self) -> Arc<Pauses> {
        self.pauses.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        self.0.1.fetch_add(1, Relaxed);
    }
}
