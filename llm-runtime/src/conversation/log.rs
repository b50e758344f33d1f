use crate::model::{Info, Usage};
use crate::{Attempt, Cause, telemetry};

/// The requests of an extraction so far.
#[derive(Default)]
pub struct Log {
    pub attempts: Vec<Attempt>,
    /// The reply so far to a request that is not yet among them.
    pub pending: Option<(String, Usage)>,
}

impl Log {
    pub fn record(&mut self, info: &Info, reply: String, usage: Usage, error: Option<Cause>) {
        telemetry::attempt_ended(info, error.as_ref());
        self.attempts.push(Attempt { model: info.model.clone(), reply, error, usage });
    }

    /// Records the pending request, if there is one.
    pub fn close(&mut self, info: &Info, error: Option<Cause>) {
        if let Some((reply, usage)) = self.pending.take() {
            self.record(info, reply, usage, error);
        }
    }
}
