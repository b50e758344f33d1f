//! Which request is in which batch, and which call waits for it.

use super::journal::{Batch, Journal, Step};
use crate::model::{ModelError, Reply, Request, Usage};
use std::collections::BTreeMap;
use std::path::Path;
use tokio::sync::oneshot::{self, Receiver, Sender};
use tokio::time::Instant;

/// What a call that waits is told.
#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "nearly all are replies")]
pub enum Answer {
    Ended(Result<Reply, ModelError>),
    /// Its batch was too large, and later ones are smaller.
    AskAgain,
}

/// A request that is in no batch yet.
pub struct Gathered {
    pub key: String,
    pub request: Request,
    pub caller: Sender<Answer>,
    pub came: Instant,
}

/// A request that is paid for.
enum Slot {
    /// With the call that waits for it, if one has asked since the journal was opened.
    UnderWay(Option<Sender<Answer>>),
    Replied(Box<Reply>),
}

pub struct State {
    pub journal: Journal,
    pub gathered: Vec<Gathered>,
    /// The batches that have not ended.
    pub open: Vec<Batch>,
    /// By `custom_id`, which begins with the request's key. Equal requests have a slot each.
    slots: BTreeMap<String, Slot>,
    pub direct_usage: Usage,
}

impl State {
    pub fn open(path: &Path, model: &str) -> Result<Self, ModelError> {
        let (journal, steps) = Journal::open(path, model)?;
        let mut state = Self {
            journal,
            gathered: Vec::new(),
            open: Vec::new(),
            slots: BTreeMap::new(),
            direct_usage: Usage::default(),
        };
        steps.into_iter().for_each(|step| state.apply(step));
        Ok(state)
    }

    /// A slot with this request for which no call waits.
    pub fn unclaimed(&self, key: &str) -> Option<String> {
        let mut own = self.slots.range(key.to_owned()..).take_while(|(id, _)| id.starts_with(key));
        let is_claimed = |slot: &Slot| matches!(slot, Slot::UnderWay(Some(caller)) if !caller.is_closed());
        own.find(|(_, slot)| !is_claimed(slot)).map(|(id, _)| id.clone())
    }

    pub fn ask(&mut self, key: &str, request: &Request) -> Receiver<Answer> {
        let (caller, answer) = oneshot::channel();
        match self.unclaimed(key).and_then(|id| self.slots.remove_entry(&id)) {
            Some((_, Slot::Replied(reply))) => drop(caller.send(Answer::Ended(Ok(*reply)))),
            Some((id, Slot::UnderWay(_))) => drop(self.slots.insert(id, Slot::UnderWay(Some(caller)))),
            None => {
                self.gathered.push(Gathered {
                    key: key.into(),
                    request: request.clone(),
                    caller,
                    came: Instant::now(),
                });
            }
        }
        answer
    }

    /// Notes a batch before it is submitted. `callers` are in the order of its requests.
    pub fn begin(&mut self, batch: &Batch, callers: Vec<Sender<Answer>>) -> Result<(), ModelError> {
        let step = Step::Submitting(batch.clone());
        if let Err(error) = self.journal.append(&step) {
            fail(callers, &error);
            return Err(error);
        }
        self.apply(step);
        let slots = callers.into_iter().map(|caller| Slot::UnderWay(Some(caller)));
        self.slots.extend(batch.requests.iter().cloned().zip(slots));
        Ok(())
    }

    pub fn submitted(&mut self, batch: &Batch, id: &str) {
        let step = Step::Submitted { label: batch.label.clone(), id: id.into() };
        // Without this line, a later run finds the batch in the provider's list.
        self.journal.append(&step).ok();
        self.apply(step);
    }

    /// Keeps a batch's replies, so that the provider's copy can go. The calls still wait, for [`answer`](Self::answer).
    pub fn save(&mut self, batch: &Batch, answers: &BTreeMap<String, Answer>) -> Result<(), ModelError> {
        let replies = answers.iter().filter_map(|(id, answer)| match answer {
            Answer::Ended(Ok(reply)) => Some((id.clone(), reply.clone())),
            _ => None,
        });
        self.journal.append(&Step::Ended { label: batch.label.clone(), replies: replies.collect() })
    }

    /// Ends a batch. A reply for which no call waits is kept for the first that asks.
    pub fn answer(&mut self, batch: &Batch, mut answers: BTreeMap<String, Answer>, for_the_rest: &Answer) {
        self.open.retain(|open| open.label != batch.label);
        for id in &batch.requests {
            let answer = answers.remove(id).unwrap_or_else(|| for_the_rest.clone());
            let unheard = match self.slots.remove(id) {
                Some(Slot::UnderWay(Some(caller))) => caller.send(answer).err(),
                _ => Some(answer),
            };
            if let Some(Answer::Ended(Ok(reply))) = unheard {
                self.slots.insert(id.clone(), Slot::Replied(reply.into()));
            }
        }
    }

    /// Fails the calls that wait for a batch which cannot be fetched. The batch stays open, since it is paid for.
    pub fn give_up_waiting(&mut self, batch: &Batch, error: &ModelError) {
        for id in &batch.requests {
            if let Some(Slot::UnderWay(caller)) = self.slots.get_mut(id) {
                fail(caller.take(), error);
            }
        }
    }

    pub fn finish(&mut self) -> Result<(), ModelError> {
        if self.open.is_empty() { self.journal.delete() } else { Ok(()) }
    }

    fn apply(&mut self, step: Step) {
        let position = |open: &[Batch], label: &str| open.iter().position(|batch| batch.label == label);
        match step {
            Step::Submitting(batch) => {
                self.slots.extend(batch.requests.iter().map(|id| (id.clone(), Slot::UnderWay(None))));
                self.open.push(batch);
            }
            Step::Submitted { label, id } => {
                let Some(at) = position(&self.open, &label) else { return };
                self.open[at].id = Some(id);
            }
            Step::Ended { label, replies } => {
                let Some(at) = position(&self.open, &label) else { return };
                let answers = replies.into_iter().map(|(id, reply)| (id, Answer::Ended(Ok(reply))));
                self.answer(&self.open[at].clone(), answers.collect(), &Answer::AskAgain);
            }
        }
    }
}

pub fn fail(callers: impl IntoIterator<Item = Sender<Answer>>, error: &ModelError) {
    for caller in callers {
        caller.send(Answer::Ended(Err(error.clone()))).ok();
    }
}
