//! Where in the value the work is, and what has been repaired so far.

use super::repairs::{self, Excerpt, Leg, Mark};
use super::{RepairKind, Repairs};
use crate::tape::{Node, Text};

/// A [`Leg`] that borrows nothing from the text, which is still growing.
#[derive(Clone, Copy)]
pub enum Place<'s> {
    Index(usize),
    Field(&'s str),
    Key(Node),
}

#[derive(Default)]
pub struct Trail<'s> {
    places: Vec<Place<'s>>,
    /// How many places are as they were at the last repair.
    recorded: usize,
    pub repairs: Repairs,
}

impl<'s> Trail<'s> {
    #[inline]
    pub fn enter(&mut self, place: Place<'s>) {
        self.places.push(place);
    }

    /// Goes on to a sibling.
    #[inline]
    pub fn advance(&mut self, place: Place<'s>) {
        if let Some(last) = self.places.last_mut() {
            *last = place;
            self.recorded = self.recorded.min(self.places.len() - 1);
        }
    }

    #[inline]
    pub fn leave(&mut self) {
        self.places.pop();
        self.recorded = self.recorded.min(self.places.len());
    }

    pub fn depth(&self) -> usize {
        self.places.len()
    }

    pub fn last(&self) -> Option<Place<'s>> {
        self.places.last().copied()
    }

    pub fn path(&self, text: &Text<'_>) -> crate::Path {
        repairs::path(self.places.iter().map(|place| step(*place, text)))
    }

    #[inline]
    pub fn record(&mut self, text: &Text<'_>, kind: RepairKind, before: Excerpt<'_>, after: Excerpt<'_>) {
        let kept = u8::try_from(self.recorded).unwrap_or(u8::MAX);
        self.repairs.begin(kind, kept);
        for place in &self.places[usize::from(kept)..] {
            self.repairs.step(step(*place, text));
        }
        self.recorded = self.places.len();
        self.repairs.finish(before, after);
    }

    pub fn mark(&self) -> (Mark, usize) {
        (self.repairs.mark(), self.recorded)
    }

    /// Forgets the repairs since a mark that was made at the present place.
    pub fn rewind(&mut self, (mark, recorded): (Mark, usize)) {
        self.repairs.rewind(mark);
        self.recorded = recorded;
    }
}

#[inline]
fn step<'a>(place: Place<'a>, text: &'a Text<'_>) -> Leg<'a> {
    match place {
        Place::Index(index) => Leg::Index(index as u32),
        Place::Field(name) => Leg::Field(name),
        Place::Key(key) => Leg::Key(text.of(key)),
    }
}
