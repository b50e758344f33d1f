//! When a client's requests may start: within the user's limit, and at the rate that the server takes.
//!
//! Refusals that come close together hold all requests back for as long as the server asks, and halve the
//! rate. Each reply raises it a little. A stray refusal among many replies delays only its own call.

use crate::clock::Clock;
use crate::model::{ModelError, ModelErrorKind, Reply};
use std::collections::BTreeSet;
use std::pin::pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tokio::time::{Instant, sleep, timeout};

/// A refusal adds this to the strain, and a reply takes 1 away.
const REFUSAL: u32 = 8;
/// If the rate was halved this often and refusals still come within a few replies, slowing down is no cure:
/// the server is short of room for everyone. A refusal then weighs less, so that one in three is bearable.
const VAIN_HALVINGS: u32 = 3;
const FEW_REPLIES: u32 = 64;
/// Three refusals within a few replies are above it.
const BEARABLE: u32 = 20;
/// The first hold leaves 200 requests a second. At 50 times that, the limit is forgotten.
const FIRST_GAP: Duration = Duration::from_millis(5);
const LONGEST_GAP: Duration = Duration::from_secs(8);
/// The rate doubles again in about 170 replies, or in 20 seconds. More would mean more refusals.
const RISE_BY_REPLY: f64 = 0.004;
const RISE_BY_SECOND: f64 = 0.035;
/// After this many holds with no reply the server is down, and a queue would only put each call's error off.
const MAX_VAIN_HOLDS: u32 = 3;
/// How often a call in the line looks whether the one at its head has left a turn unused.
const LOOK_AHEAD: Duration = Duration::from_millis(250);
/// A server that asks for a longer wait is as good as down.
pub const MAX_HINT: Duration = Duration::from_secs(120);

pub struct Pace {
    /// The least time between requests that the user allows.
    gap: Duration,
    /// Keeps waiting calls in order. One that is cancelled leaves it.
    line: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

/// Says which of two events came first.
pub type Mark = u64;

#[derive(Default)]
struct State {
    learned_gap: Duration,
    last_start: Option<Instant>,
    held_until: Option<Instant>,
    strain: u32,
    replies_since_hold: u32,
    vain_halvings: u32,
    vain_holds: u32,
    latest: Mark,
    last_hold: Mark,
    last_reply: Option<(Mark, Instant)>,
    in_flight: BTreeSet<Mark>,
}

/// A request in flight.
pub struct Turn<'p>(&'p Pace, Mark);

impl Pace {
    pub fn new(gap: Duration) -> Self {
        // Until the server has replied, its first refusal is believed.
        let state = State { strain: BEARABLE, replies_since_hold: FEW_REPLIES, ..State::default() };
        Self { gap, line: Default::default(), state: Mutex::new(state) }
    }

    /// Waits with the clock stopped. A call whose `patience` is shorter than a hold takes its chance instead.
    pub async fn turn(&self, clock: &Clock, patience: Duration) -> Turn<'_> {
        if let Ok(Ok(turn)) = self.line.try_lock().map(|_head| self.take(patience, Duration::ZERO)) {
            return turn;
        }
        let _pause = clock.pause();
        let mut in_line = pin!(async {
            let _head = self.line.lock().await;
            loop {
                match self.take(patience, Duration::ZERO) {
                    Ok(turn) => return turn,
                    Err(wait) => sleep(wait.min(LOOK_AHEAD)).await,
                }
            }
        });
        loop {
            // The head of the line may be a future that nobody polls.
            let turn = timeout(LOOK_AHEAD, &mut in_line).await;
            if let Ok(turn) = turn.or_else(|_| self.take(patience, LOOK_AHEAD / 5)) {
                return turn;
            }
        }
    }

    /// Whether the server has replied since then; whether it has, or is still at work on an earlier request; and the mark of now.
    pub fn progress(&self, since: Option<Mark>) -> (bool, bool, Mark) {
        let mut state = self.state();
        let has_replied = since.zip(state.last_reply).is_some_and(|(since, (reply, _))| reply > since);
        (has_replied, since.is_some_and(|mark| state.has_progressed(mark)), state.mark())
    }

    /// The next turn if it has been free for `unused`, or else the time until then.
    fn take(&self, patience: Duration, unused: Duration) -> Result<Turn<'_>, Duration> {
        let mut state = self.state();
        let now = Instant::now();
        let is_up = state.vain_holds <= MAX_VAIN_HOLDS;
        let gap = if is_up { self.gap.max(state.learned_gap) } else { self.gap };
        let held_until = state.held_until.filter(|until| is_up && *until - now < patience);
        let hold = held_until.map_or(Duration::ZERO, |until| until + unused - now);
        let passed = state.last_start.map_or(Duration::MAX, |start| now - start);
        let wait = gap.saturating_add(unused).saturating_sub(passed).max(hold);
        if !wait.is_zero() {
            return Err(wait);
        }
        // Counting from when the turn was due, and not from a late wake-up, keeps the rate exact.
        let late = Some(passed - gap).filter(|late| *late <= Duration::from_millis(2) && !gap.is_zero());
        let mark = state.mark();
        state.last_start = Some(now - late.unwrap_or_default());
        state.in_flight.insert(mark);
        Ok(Turn(self, mark))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Turn<'_> {
    pub fn end(self, result: &Result<Reply, ModelError>) {
        let mut state = self.0.state();
        match result {
            Ok(_) => state.hear_reply(),
            Err(error) if error.kind == ModelErrorKind::RateLimited => state.hear_refusal(&self, error),
            Err(_) => {}
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.state().in_flight.remove(&self.1);
    }
}

impl State {
    fn mark(&mut self) -> Mark {
        self.latest += 1;
        self.latest
    }

    fn has_progressed(&self, since: Mark) -> bool {
        self.last_reply.is_some_and(|(mark, _)| mark > since)
            || self.in_flight.first().is_some_and(|oldest| *oldest < since)
    }

    fn hear_reply(&mut self) {
        let seconds = self.last_reply.map_or(0.0, |(_, at)| at.elapsed().as_secs_f64());
        let gap = self.learned_gap.div_f64(1.0 + RISE_BY_REPLY + RISE_BY_SECOND * seconds);
        self.learned_gap = if gap < FIRST_GAP / 50 { Duration::ZERO } else { gap };
        self.strain = self.strain.saturating_sub(1);
        self.vain_holds = 0;
        self.replies_since_hold = self.replies_since_hold.saturating_add(1);
        self.last_reply = Some((self.mark(), Instant::now()));
    }

    fn hear_refusal(&mut self, Turn(pace, sent): &Turn<'_>, error: &ModelError) {
        let weight = if self.vain_halvings < VAIN_HALVINGS { REFUSAL } else { REFUSAL / 4 };
        self.strain = (self.strain + weight).min(3 * REFUSAL);
        if self.strain <= BEARABLE {
            return;
        }
        // A request that was sent before the last hold says nothing of the rate since.
        if *sent > self.last_hold {
            if let replies @ 1.. = std::mem::take(&mut self.replies_since_hold) {
                let gap = self.learned_gap.max(pace.gap).saturating_mul(2);
                self.learned_gap = gap.clamp(FIRST_GAP, LONGEST_GAP);
                self.vain_halvings = if replies < FEW_REPLIES { self.vain_halvings + 1 } else { 0 };
                self.strain = BEARABLE / 2;
            }
            self.vain_holds += u32::from(!self.has_progressed(self.last_hold));
            self.last_hold = self.mark();
        }
        let hold = error.retry_after.unwrap_or(Duration::from_millis(400) * (1 << self.vain_holds.min(4)));
        if hold <= MAX_HINT {
            self.held_until = self.held_until.max(Some(Instant::now() + hold));
        }
    }
}
