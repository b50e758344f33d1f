//! The record of repairs.
//!
//! A sloppy reply needs a repair every few bytes, so they are packed into one buffer, and each
//! path is stored as its difference from the one before. A record is:
//! kind, steps kept, each new step, `END`, the text before, the text after.

use super::{RepairKind, RepairLevel};
use crate::{Path, Segment};
use serde::{Serialize, Serializer};
use std::fmt;

const INDEX: u8 = 0;
const FIELD: u8 = 1;
const KEY: u8 = 2;
const END: u8 = 3;
/// In place of the text after; no text is this long.
const BEFORE_IN_QUOTES: u8 = 0xff;
/// Longer texts are cut, and end in `…`.
const MAX_TEXT: usize = 120;

/// One change that was made to a reply.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Repair {
    /// What was done.
    pub kind: RepairKind,
    /// Where, such as `rows[1].qty`; empty for the whole answer.
    pub path: String,
    /// The text before, up to 120 bytes of it.
    pub before: String,
    /// The text after, likewise.
    pub after: String,
}

/// The repairs made to one reply. Iterate over a reference to see each [`Repair`].
#[derive(Clone, PartialEq)]
pub struct Repairs {
    packed: Vec<u8>,
    count: usize,
    level: RepairLevel,
}

/// One step of a path.
#[derive(Clone, Copy)]
pub(super) enum Leg<'a> {
    Index(u32),
    /// A name from the type.
    Field(&'a str),
    /// A name from the reply, which is users' text.
    Key(&'a str),
}

/// The text before or after a repair.
#[derive(Clone, Copy)]
pub(super) enum Excerpt<'a> {
    Plain(&'a str),
    /// It is shown as a JSON string. Escaping it waits until somebody looks.
    Quoted(&'a str),
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize, usize, RepairLevel);

impl Repairs {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether the reply was clean.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The repairs: first those around the answer, then those of syntax, then the rest.
    pub fn iter(&self) -> impl Iterator<Item = Repair> {
        self.located().map(|(_, repair)| repair)
    }

    pub(super) fn located(&self) -> impl Iterator<Item = (Path, Repair)> {
        self.unpack(false)
    }

    pub(crate) fn level(&self) -> RepairLevel {
        self.level
    }

    /// Starts a record whose path begins with `kept` steps of the one before.
    #[inline]
    pub(super) fn begin(&mut self, kind: RepairKind, kept: u8) {
        // Doubling would leave up to half of a large buffer unused. Allocators are fastest below 1 KiB.
        if self.packed.capacity() - self.packed.len() < 256 {
            self.packed.reserve_exact(1000 + self.packed.len() / 4);
        }
        self.count += 1;
        self.level = self.level.max(kind.level());
        self.packed.extend_from_slice(&[kind as u8, kept]);
    }

    #[inline]
    pub(super) fn step(&mut self, step: Leg<'_>) {
        match step {
            Leg::Index(index) => {
                let [a, b, c, d] = index.to_le_bytes();
                self.packed.extend_from_slice(&[INDEX, a, b, c, d]);
            }
            Leg::Field(name) | Leg::Key(name) => {
                self.packed.push(if matches!(step, Leg::Field(_)) { FIELD } else { KEY });
                self.text(Excerpt::Plain(name));
            }
        }
    }

    #[inline]
    pub(super) fn finish(&mut self, before: Excerpt<'_>, after: Excerpt<'_>) {
        self.packed.push(END);
        self.text(before);
        match (before, after) {
            (Excerpt::Plain(before), Excerpt::Quoted(after)) if std::ptr::eq(before, after) => {
                self.packed.push(BEFORE_IN_QUOTES)
            }
            _ => self.text(after),
        }
    }

    /// A byte for the length, with the top bit set if the text is to be shown in quotes; then the text.
    #[inline(always)]
    fn text(&mut self, excerpt: Excerpt<'_>) {
        let (Excerpt::Plain(text) | Excerpt::Quoted(text)) = excerpt;
        let quoted = matches!(excerpt, Excerpt::Quoted(_));
        let cut = if text.len() > MAX_TEXT { "…" } else { "" };
        let text = if cut.is_empty() { text } else { &text[..text.floor_char_boundary(MAX_TEXT)] };
        self.packed.push((text.len() + cut.len()) as u8 | u8::from(quoted) << 7);
        if !text.is_empty() {
            self.packed.extend_from_slice(text.as_bytes());
        }
        if !cut.is_empty() {
            self.packed.extend_from_slice(cut.as_bytes());
        }
    }

    /// Records a change to the whole answer.
    pub(super) fn add(&mut self, kind: RepairKind, before: &str, after: &str) {
        self.begin(kind, 0);
        self.finish(Excerpt::Plain(before), Excerpt::Plain(after));
    }

    /// Records a change that was made after the reply was read.
    pub(crate) fn add_at(&mut self, kind: RepairKind, path: &Path, before: &str, after: &str) {
        self.begin(kind, 0);
        for segment in path.segments() {
            self.step(match segment {
                Segment::Field(name) => Leg::Field(name),
                Segment::Key(key) => Leg::Key(key),
                Segment::Index(index) => Leg::Index(*index as u32),
            });
        }
        self.finish(Excerpt::Plain(before), Excerpt::Plain(after));
    }

    pub(super) fn prepend(&mut self, first: Self) {
        if self.is_empty() {
            *self = first;
        } else if !first.is_empty() {
            self.packed.splice(..0, first.packed);
            self.count += first.count;
            self.level = self.level.max(first.level);
        }
    }

    /// Adds those of a later reply.
    pub(crate) fn append(&mut self, later: &Self) {
        self.packed.extend_from_slice(&later.packed);
        self.count += later.count;
        self.level = self.level.max(later.level);
    }

    pub(super) fn mark(&self) -> Mark {
        Mark(self.packed.len(), self.count, self.level)
    }

    pub(super) fn rewind(&mut self, Mark(len, count, level): Mark) {
        self.packed.truncate(len);
        self.count = count;
        self.level = level;
    }

    /// Reports each kind and path, with `*` for keys that the model chose.
    #[inline]
    pub(crate) fn trace(&self) {
        if !self.is_empty() && tracing::enabled!(target: "llm_runtime::repair", tracing::Level::DEBUG) {
            for (_, repair) in self.unpack(true) {
                tracing::debug!(target: "llm_runtime::repair", kind = repair.kind.as_str(), path = repair.path, "repaired");
            }
        }
    }

    fn unpack(&self, redact: bool) -> impl Iterator<Item = (Path, Repair)> {
        fn text<'a>(bytes: &mut &'a [u8]) -> Option<(&'a str, bool)> {
            let head = *bytes.split_off_first()?;
            Some((str::from_utf8(bytes.split_off(..usize::from(head & 0x7f))?).ok()?, head > 0x7f))
        }
        let mut bytes = self.packed.as_slice();
        let mut steps = Vec::new();
        std::iter::from_fn(move || {
            let kind = *RepairKind::ALL.get(usize::from(*bytes.split_off_first()?))?;
            steps.truncate(usize::from(*bytes.split_off_first()?));
            loop {
                steps.push(match *bytes.split_off_first()? {
                    INDEX => Leg::Index(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?)),
                    FIELD => Leg::Field(text(&mut bytes)?.0),
                    KEY => text(&mut bytes).map(|(key, _)| Leg::Key(if redact { "*" } else { key }))?,
                    _ => break,
                });
            }
            let before = text(&mut bytes)?;
            let after = match bytes.first()? {
                &BEFORE_IN_QUOTES => bytes.split_off_first().map(|_| (before.0, true))?,
                _ => text(&mut bytes)?,
            };
            let [before, after] = [before, after].map(|(text, quoted)| {
                if quoted { serde_json::Value::from(text).to_string() } else { text.into() }
            });
            let location = path(steps.iter().copied());
            let path = location.to_string();
            Some((location, Repair { kind, path, before, after }))
        })
    }
}

pub(super) fn path<'a>(steps: impl Iterator<Item = Leg<'a>>) -> Path {
    let segment = |step| match step {
        Leg::Index(index) => Segment::Index(index as usize),
        Leg::Field(name) => Segment::Field(name.into()),
        Leg::Key(key) => Segment::Key(key.into()),
    };
    steps.map(segment).collect()
}

impl Default for Repairs {
    fn default() -> Self {
        Self { packed: Vec::new(), count: 0, level: RepairLevel::None }
    }
}

impl<'a> IntoIterator for &'a Repairs {
    type Item = Repair;
    type IntoIter = Box<dyn Iterator<Item = Repair> + Send + 'a>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.iter())
    }
}

impl Serialize for Repairs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl fmt::Debug for Repairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, path, before, after } = self;
        let [before, after] = [before, after]
            .map(|text| if text.is_empty() { "(nothing)".into() } else { text.replace('\n', "\\n") });
        write!(f, "{}{}{path}: {before} -> {after}", kind.as_str(), if path.is_empty() { "" } else { " at " })
    }
}
