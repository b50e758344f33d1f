//! Follows one reply, and weighs each value when it ends.

use super::cursor::{Cursor, End, List};
use super::doubt::{Doubt, unescaped};
use super::rows::{Cell, Rows, overlap};
use super::spellings::Spellings;
use crate::candidate::Candidate;
use crate::input::Input;
use crate::readers;
use crate::trace::{Trace, is_cut};
use llm_core::__private::{Nature, Need, Role, Temporal};
use llm_core::{DynamicType, ParseOptions};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

// A value that the input has weighs 1. One that weighs a tenth must be ten times as likely to stand.

/// Its words belong to another row. Rows may share a value, such as a date above them.
const ANOTHER_ROWS: f32 = 0.2;
/// It is a text of digits, for a number that the input spells out.
const RESPELLED: f32 = 0.1;
/// Another field of its row has some of its words.
const CONTESTED: f32 = 0.02;
/// The input lacks it, but a second look may show it to be a translation or a sum.
const UNTRACED: f32 = 0.02;
/// It is a number that ends at a comma, where one of the input's goes on, as `1,` may be the start of `1,368.82`.
const STOPPED_SHORT: f32 = 0.2;
/// It is `null` for a required number that is written by itself, and the model is not sure of that. A small one
/// writes it as often for an amount that it can find as for one that is not there.
const UNWRITTEN: f32 = 0.005;
/// It is `null` for a required field that the model has chosen to fill.
const LACKING: f32 = 0.02;
/// No second look can save it.
const HOPELESS: f32 = 1e-4;

/// A text that has its last bytes this often, and more often than the input has, would never end.
const RUNAWAY_BYTES: usize = 32;
const RUNAWAY_ROUNDS: usize = 3;

pub struct Source {
    pub ty: DynamicType,
    pub options: ParseOptions<'static>,
    pub input: Input,
    pub spellings: OnceLock<Spellings>,
}

/// All positions that it takes and gives are bytes of the reply, without the start that it was made with.
pub struct Follower {
    source: Arc<Source>,
    cursor: Cursor,
    start_len: usize,
    rows: Rows,
    /// The starts of the values that were in doubt, each with whether that was over another cell's words.
    /// What stands there now has been settled.
    settled: BTreeSet<(usize, bool)>,
    /// The comma before an item that was a repeat, and is being written again.
    retried: Option<usize>,
    /// The start of the text that is being written, and whether it is looked for in the input.
    open_text: Option<(usize, bool)>,
}

/// What the engine should act on.
pub enum Finding {
    /// These bytes are a label or a boolean.
    Label(Range<usize>),
    Doubt(Doubt),
    /// The item after this comma repeats an earlier one. Write it again.
    Repeat(usize),
    /// There is nothing new to write from this byte on. End the list there.
    Exhausted(usize),
    /// The text that starts at this byte has begun to repeat itself. Write no value there.
    Runaway(usize),
}

/// What some bytes in the place of a value in doubt amount to.
#[derive(Default)]
pub struct Fit {
    /// They are the start of a value that the input has.
    pub may_go_on: bool,
    /// They start with a whole one, or with `null`: its JSON, and its weight.
    pub whole: Option<(String, f32)>,
}

/// What the input shows of one value.
struct Weighed {
    weight: f32,
    place: Option<Range<usize>>,
    places: usize,
}

impl Follower {
    pub(super) fn new(source: Arc<Source>, start: &str) -> Self {
        Self {
            source,
            cursor: Cursor::after(start.as_bytes()),
            start_len: start.len(),
            rows: Rows::default(),
            settled: BTreeSet::new(),
            retried: None,
            open_text: None,
        }
    }

    /// Reads on in the reply, up to the next finding.
    pub fn review(&mut self, reply: &[u8]) -> Option<Finding> {
        while let Some(&byte) = reply.get(self.cursor.text.len() - self.start_len) {
            let finding = match self.cursor.push(byte) {
                Some(End::Value(bytes)) => self.end_value(bytes),
                Some(End::Row(bytes)) => self.end_item(bytes),
                None => self.runaway(),
            };
            if finding.is_some() {
                return finding;
            }
        }
        None
    }

    /// Forgets all but the first bytes of the reply.
    pub fn rewind(&mut self, len: usize) {
        let len = self.cursor.text.len().min(self.start_len + len);
        self.cursor = Cursor::after(&self.cursor.text[..len]);
        self.rows.rewind(len);
        self.open_text = None;
    }

    /// How many bytes of the reply will stay as they are, and so may be streamed.
    pub fn final_len(&mut self) -> usize {
        let value = self.cursor.open_value().filter(|start| self.may_change(*start));
        let first = value.into_iter().chain(self.cursor.first_open_item()).min();
        first.unwrap_or(self.cursor.text.len()).saturating_sub(self.start_len)
    }

    /// A summary that is `inferred` may be long, and is shown as it is written.
    fn may_change(&mut self, start: usize) -> bool {
        if self.cursor.text[start] == b'"' && self.open_text.is_none_or(|(known, _)| known != start) {
            let is_judgement =
                self.leaf(start, "\"x\"").is_some_and(|leaf| leaf.role.nature == Nature::Judgement);
            self.open_text = Some((start, !is_judgement));
        }
        self.open_text != Some((start, false))
    }

    /// `written` is the reply from the start of the value in doubt on, as it might be.
    pub fn fit(&self, doubt: &Doubt, written: &[u8]) -> Fit {
        if let Some(head) = &doubt.head {
            let rest = written.strip_prefix(head.as_bytes());
            if !rest.and_then(<[u8]>::first).is_some_and(u8::is_ascii_digit) {
                return Fit { may_go_on: rest == Some(b""), whole: None };
            }
        }
        if written.starts_with(b"null") {
            let weight = if doubt.need == Need::Required { LACKING } else { 1.0 };
            return Fit { may_go_on: false, whole: Some(("null".into(), weight)) };
        }
        let (may_go_on, json) = doubt.read(written, self.spellings());
        let weigh = |json: String| {
            let weighed = self.weigh(&self.leaf(self.start_len + doubt.bytes.start, &json)?, &json);
            let is_new = weighed.weight == 1.0 || doubt.weight > 0.0;
            let is_free =
                |place: Range<usize>| doubt.taken.as_ref().is_none_or(|taken| !overlap(taken, &place));
            (weighed.place.is_some_and(is_free) && is_new).then_some((json, weighed.weight))
        };
        Fit { may_go_on, whole: json.and_then(weigh) }
    }

    fn spellings(&self) -> &Spellings {
        self.source.spellings.get_or_init(|| Spellings::of(&self.source.input))
    }

    /// A judgement is left to run on, since to cut it would hide that the model failed.
    fn runaway(&mut self) -> Option<Finding> {
        let start = self.cursor.open_value()?;
        let text = &self.cursor.text[start..];
        if !text.len().is_multiple_of(RUNAWAY_BYTES * RUNAWAY_ROUNDS) || text[0] != b'"' {
            return None;
        }
        let end = &text[text.len() - RUNAWAY_BYTES..];
        let rounds = text.windows(end.len()).filter(|words| words == &end).count();
        if rounds < RUNAWAY_ROUNDS
            || rounds <= self.spellings().count(&unescaped(end))
            || !self.may_change(start)
        {
            return None;
        }
        Some(match self.cursor.list().filter(|_| self.cursor.is_at_item()) {
            Some(list) => Finding::Exhausted(list.end().checked_sub(self.start_len)?),
            None => Finding::Runaway(start.checked_sub(self.start_len)?),
        })
    }

    fn end_value(&mut self, bytes: Range<usize>) -> Option<Finding> {
        let start = bytes.start;
        let own = start.checked_sub(self.start_len)?..bytes.end - self.start_len;
        let json = str::from_utf8(&self.cursor.text[bytes.clone()]).ok()?;
        if json == "null" {
            return self.end_null(start, own);
        }
        let leaf = self.leaf(start, json)?;
        self.cursor.list().into_iter().for_each(|list| self.rows.name_list(list, &leaf.path));
        let Weighed { weight, place, places } = self.weigh(&leaf, json);
        let Candidate { role, .. } = leaf;
        if role.nature == Nature::Judgement {
            return role.is_label.then_some(Finding::Label(own));
        }
        let list = self.cursor.list();
        let words = place.clone().filter(|_| weight == RESPELLED);
        let doubt = Doubt {
            spelling: words.map(|words| self.source.input.text()[words].into()),
            ..Doubt::new(own, weight, role.nature, role.need)
        };
        if weight < 1.0 && self.settled.insert((start, false)) {
            let end = list.filter(|list| self.rows.own(*list).next().is_none()).map(List::end);
            let weight = if end.is_some() && end == self.retried { 0.0 } else { weight };
            let list_end = end.and_then(|end| end.checked_sub(self.start_len));
            return Some(Finding::Doubt(Doubt { weight, list_end, ..doubt }));
        }
        let head = format!("{json},");
        if matches!(role.nature, Nature::Number { .. })
            && self.spellings().may_start(role.nature, head.as_bytes())
            && self.settled.insert((start, false))
        {
            return Some(Finding::Doubt(Doubt { weight: STOPPED_SHORT, head: Some(head), ..doubt }));
        }
        let Role { nature, need, .. } = role;
        let cell = Cell { bytes: bytes.clone(), list: list?, nature, need, place, places };
        if let Some((Cell { bytes, nature, need, .. }, taken)) = self.rows.contest(&cell)
            && self.settled.insert((bytes.start, true))
        {
            let bytes = bytes.start - self.start_len..bytes.end - self.start_len;
            self.rewind(bytes.start);
            let doubt = Doubt { taken: Some(taken), ..Doubt::new(bytes, CONTESTED, nature, need) };
            return Some(Finding::Doubt(doubt));
        }
        self.rows.cells.push(cell);
        if self.cursor.is_at_item() { self.end_item(bytes) } else { None }
    }

    /// A model that has begun a row has chosen to fill it.
    fn end_null(&mut self, start: usize, bytes: Range<usize>) -> Option<Finding> {
        let is_in_row = self.cursor.list().is_some();
        let is_by_itself =
            self.start_len > 0 && self.cursor.text[self.start_len..start].trim_ascii().is_empty();
        (is_in_row || is_by_itself).then_some(())?;
        let Role { nature, need, .. } = self.leaf(start, "1")?.role;
        let weight = match nature {
            _ if need != Need::Required => return None,
            Nature::Judgement => return None,
            _ if is_in_row => LACKING,
            Nature::Number { .. } => UNWRITTEN,
            _ => return None,
        };
        self.rows.lacking.push(start);
        self.settled.insert((start, false)).then(|| Finding::Doubt(Doubt::new(bytes, weight, nature, need)))
    }

    fn end_item(&mut self, bytes: Range<usize>) -> Option<Finding> {
        let list = self.cursor.list()?;
        let is_repeat = self.rows.is_repeat(list, &bytes, &self.cursor.text, &self.source.input);
        self.rows.items.push((list.start, bytes));
        let end = is_repeat.then(|| list.end())?;
        let own = end.checked_sub(self.start_len)?;
        self.settled.retain(|(start, _)| *start < end);
        Some(if list.comma.is_none() || self.retried.replace(end) == Some(end) {
            Finding::Exhausted(own)
        } else {
            Finding::Repeat(own)
        })
    }

    /// The leaf that some JSON would be at a position, read as the whole reply will be.
    fn leaf(&self, start: usize, json: &str) -> Option<Candidate> {
        let Source { ty, options, input, .. } = &*self.source;
        let (reply, at) = self.cursor.with_value(start, json);
        let answer = readers::reply(ty, &reply, &[], options, input).ok()?;
        let is_there = |leaf: &&Candidate| leaf.in_reply.as_ref().is_some_and(|bytes| bytes.start >= at);
        answer.root.leaves().into_iter().find(is_there).cloned()
    }

    fn weigh(&self, leaf: &Candidate, json: &str) -> Weighed {
        let input = &self.source.input;
        let trace = &leaf.note.trace;
        let places = match trace.is_found() {
            true => input.haystack.find_leaves(&[leaf]).concat(),
            false => Vec::from_iter(trace.place().cloned()),
        };
        let own_place = match self.cursor.list() {
            Some(list) if trace.is_found() => self.rows.own_place(list, &places, input.text()),
            _ => places.first().cloned(),
        };
        let is_cut = |place: &Range<usize>| is_cut(json, &input.text()[place.clone()]);
        let weight = match trace {
            // A time is never copied as it is written, so there is nothing to steer it to.
            _ if matches!(leaf.role.nature, Nature::Temporal(kind) if kind != Temporal::Date) => 1.0,
            Trace::Invalid | Trace::Unquotable => HOPELESS,
            Trace::NearMiss(_) | Trace::Nowhere => UNTRACED,
            Trace::Converted(place) if is_respelled(leaf, &input.text()[place.clone()]) => RESPELLED,
            _ if places.is_empty() => 1.0,
            _ if leaf.role.is_verbatim && !trace.is_found() => HOPELESS,
            _ if places.iter().all(is_cut) => UNTRACED,
            _ if own_place.is_none() => ANOTHER_ROWS,
            _ => 1.0,
        };
        Weighed { weight, place: own_place.or(places.first().cloned()), places: places.len() }
    }
}

fn is_respelled(leaf: &Candidate, words: &str) -> bool {
    leaf.role.nature == Nature::Text
        && leaf.text().bytes().all(|byte| byte.is_ascii_digit())
        && words.chars().all(char::is_alphabetic)
}
