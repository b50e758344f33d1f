//! Fits what the grammar read to the shape: matches keys, converts types, reads lowered forms back
//! and checks constraints. It writes a new tape, and goes on after a fault so as to list them all.

mod choice;
mod compare;
mod describe;
mod echo;
mod embedded;
mod list;
mod map;
mod record;
mod retag;
mod scalar;
mod strays;
mod sums;
mod untagged;
mod wrapper;

pub use compare::compare;
pub use describe::expected;
pub use echo::is_schema;
pub use scalar::says_nothing;

use super::ParseErrorKind::{self, Invalid, Truncated};
use super::repairs::Excerpt;
use super::trail::{Place, Trail};
use super::{Fault, FaultKind, ParseError, ParseOptions, Reading, RepairKind, RepairLevel};
use super::{error, limits, names};
use crate::shape::{Dialect, Kind, Rejection, Shape};
use crate::tape::{Node, Reader, Tag, Text, Value};
use strays::Strays;

/// Trying variants may visit a node this often, on average, before the reply is refused.
const VISITS_PER_NODE: usize = 64;

/// Names, `Option`s and variants each take a call without being a level of the value.
const CALLS_PER_LEVEL: usize = 5;

/// An error shows only the first few, but the client needs to know of every field that is at fault.
const MAX_LISTED: usize = 1_000;

/// A key and its value.
type Member<'v> = (Node, Value<'v>);

/// What was expected, and what was found.
type Wording = (String, String);

pub struct Conformer<'s, 'c, 'a> {
    text: &'c mut Text<'a>,
    options: ParseOptions<'c>,
    trail: Trail<'s>,
    out: Vec<Node>,
    /// Where in `out` the children of the present container start.
    children: usize,
    pass: Pass,
    faults: Faults,
    strays: Strays<'s>,
    /// How many more nodes may be visited.
    visits: usize,
    /// How many more calls may be made inside each other.
    levels: usize,
    /// How many strings the present value is inside of.
    embedded: usize,
    /// A bound above was reached. No trial takes this back.
    exhausted: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Report,
    /// Only whether there is a fault matters.
    Trial,
    /// A trial in which any conversion is a fault.
    Exact,
    /// An exact trial that asks only whether serde would take the value.
    AsSerde,
}

struct Faults {
    listed: Vec<Fault>,
    count: usize,
    kind: ParseErrorKind,
}

impl<'s, 'c, 'a> Conformer<'s, 'c, 'a> {
    /// With `has_strays`, even values that fit are visited, to learn which fields are vacant.
    pub fn new(
        text: &'c mut Text<'a>,
        trail: Trail<'s>,
        has_strays: bool,
        options: &ParseOptions<'c>,
    ) -> Self {
        Self {
            text,
            options: *options,
            trail,
            out: Vec::new(),
            children: 0,
            pass: Pass::Report,
            faults: Faults { listed: Vec::new(), count: 0, kind: Invalid },
            strays: Strays { possible: has_strays, ..Strays::default() },
            visits: 0,
            levels: options.max_depth.saturating_mul(CALLS_PER_LEVEL).saturating_add(16),
            embedded: 0,
            exhausted: false,
        }
    }

    /// Gives the value, with `null` where there is a fault, and the error if there is any.
    pub fn run(mut self, shape: &'s Shape, value: Value<'_>, is_root: bool) -> (Reading, Option<ParseError>) {
        self.out.reserve_exact(value.node.width() + 8);
        // A chain of untagged variants is tried again at each level, however few nodes it has.
        self.visits = VISITS_PER_NODE * (value.node.width() + 8 * self.options.max_depth.min(1 << 16));
        let value = if is_root { self.root(shape, value) } else { value };
        self.value(shape, value);
        self.check_strays();
        let Faults { listed, count, kind } = self.faults;
        let error = match self.exhausted {
            true => Some(ParseError::too_deep(self.options.max_depth)),
            false => (count > 0).then(|| ParseError { kind, unlisted: count - listed.len(), faults: listed }),
        };
        (Reading { nodes: self.out, repairs: self.trail.repairs }, error)
    }

    /// Writes exactly one value.
    fn value(&mut self, shape: &'s Shape, value: Value<'_>) {
        if value.node.fits && !(self.strays.possible && value.node.is_container()) {
            return self.copy(value);
        }
        self.exhausted |= self.levels == 0 || self.visits == 0;
        if self.exhausted || (self.pass != Pass::Report && self.faults.count > 0) {
            self.faults.count += 1;
            return self.out.push(Node::NULL);
        }
        self.levels -= 1;
        self.visits -= 1;
        let start = self.out.len();
        let faults = self.faults.count;
        self.by_kind(shape, value);
        self.levels += 1;
        if shape.rules.is_some() {
            self.check(shape, None, start, faults);
        }
    }

    fn by_kind(&mut self, shape: &'s Shape, value: Value<'_>) {
        match &shape.kind {
            Kind::Named(named) => self.value(named.definition(), value),
            Kind::Option(inner) => self.option(inner, value),
            Kind::Any => self.any(value),
            _ if self.holds_json(shape, value) => self.embedded(shape, value),
            Kind::List { item, unique } => self.list(shape, item, *unique, value),
            Kind::Tuple(items) => self.tuple(shape, items, value),
            Kind::Map { key, value: values } => self.map(shape, [key, values], value),
            Kind::Struct(_) => self.object(shape, value),
            Kind::Enum(choice) => self.choice(shape, choice, value),
            _ => self.scalar(shape, value),
        }
    }

    /// Checks what was written from `start` on, which is one value, or the members of `object`.
    fn check(&mut self, shape: &'s Shape, object: Option<Node>, start: usize, faults_before: usize) {
        let Some(rules) = &shape.rules else { return };
        let written = &self.out[start..];
        let value = object.map_or(Value::first(written), |node| Value { node, children: written });
        let is_sound = self.faults.count == faults_before;
        let mut found = Vec::new();
        if self.pass != Pass::AsSerde && (is_sound || value.node.is_container()) {
            limits::violations(shape, rules, value.node, self.text, |violation| {
                found.push(describe::violation(shape, &rules.limits, violation, self.text.of(value.node)));
            });
        }
        let failing_sums = match rules.sums.is_empty() || self.pass == Pass::AsSerde {
            true => Vec::new(),
            false => self.failing_sums(shape, &rules.sums, value, faults_before),
        };
        for validator in rules.validators.iter().filter(|_| is_sound && failing_sums.is_empty()) {
            match validator(Reader::new(value, self.text)) {
                _ if !found.is_empty() => break,
                Err(Rejection::Invalid(_)) if self.pass == Pass::AsSerde => {}
                Err(Rejection::Invalid(why) | Rejection::Unreadable(why)) => {
                    let value = describe::found(value, self.text);
                    let why = error::clip(&why, 400);
                    found.push((describe::valid(shape), format!("{value}: {why}")));
                }
                Ok(()) => {}
            }
        }
        for (expected, found) in found {
            self.fault_of(Invalid, FaultKind::Constraint, |_| (expected, found));
        }
        self.list_sum_faults(failing_sums);
    }

    /// Whether a key names a field, a tag or a variant of the shape.
    fn knows(&self, shape: &Shape, key: Node) -> bool {
        names::under_key(shape, self.text.of(key)).is_some()
    }

    fn copy(&mut self, value: Value<'_>) {
        self.out.push(value.node);
        if !value.children.is_empty() {
            self.out.extend_from_slice(value.children);
        }
    }

    /// Writes a container whose children `fill` writes and counts.
    fn container(&mut self, tag: Tag, fill: impl FnOnce(&mut Self) -> usize) {
        let at = self.out.len();
        self.out.push(Node::NULL);
        let outer = std::mem::replace(&mut self.children, at + 1);
        let count = fill(self);
        self.children = outer;
        self.out[at] = Node::new(tag, count, self.out.len() - at - 1);
    }

    fn at<T>(&mut self, place: Place<'s>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.trail.enter(place);
        let result = work(self);
        self.trail.leave();
        result
    }

    fn write(&mut self, origin: Node, tag: Tag, text: &str) {
        let node = self.text.rewrite(origin, tag, text);
        self.out.push(node);
    }

    fn repair(&mut self, kind: RepairKind, before: Value<'_>, after: &str) {
        self.record(kind, before, Excerpt::Plain(after));
    }

    /// Records that a key or a label took the spelling that the type has.
    fn respelled(&mut self, kind: RepairKind, before: Value<'_>, name: &str) {
        self.record(kind, before, Excerpt::Quoted(name));
    }

    fn record(&mut self, kind: RepairKind, before: Value<'_>, after: Excerpt<'_>) {
        self.fail_exact_trial(kind);
        let mut outline = String::new();
        self.trail.record(self.text, kind, describe::excerpt(before, self.text, &mut outline), after);
    }

    fn replaced(&mut self, kind: RepairKind, before: Value<'_>, after: Value<'_>) {
        self.fail_exact_trial(kind);
        let mut old_outline = String::new();
        let mut new_outline = String::new();
        let before = describe::excerpt(before, self.text, &mut old_outline);
        let after = describe::excerpt(after, self.text, &mut new_outline);
        self.trail.record(self.text, kind, before, after);
    }

    fn fail_exact_trial(&mut self, kind: RepairKind) {
        let is_conversion = kind.level() == RepairLevel::Everything
            && !(self.pass == Pass::AsSerde && kind == RepairKind::ExtraKey);
        if is_conversion && matches!(self.pass, Pass::Exact | Pass::AsSerde) {
            self.faults.count += 1;
        }
    }

    /// Reading a lowered form back is a repair only if the model was not asked for one.
    fn lowered(&mut self, before: Value<'_>, after: &str) {
        if self.options.dialect == Dialect::Standard {
            self.repair(RepairKind::Form, before, after);
        }
    }

    fn fault(&mut self, kind: ParseErrorKind, describe: impl FnOnce(&Text<'_>) -> Wording) {
        self.fault_of(kind, FaultKind::Mismatch, describe);
    }

    fn fault_of(&mut self, kind: ParseErrorKind, fault: FaultKind, say: impl FnOnce(&Text<'_>) -> Wording) {
        self.faults.count += 1;
        if self.pass != Pass::Report {
            return;
        }
        self.faults.kind = self.faults.kind.min(kind);
        if self.faults.listed.len() < MAX_LISTED {
            let (expected, found) = say(self.text);
            self.faults.listed.push(Fault::new(fault, self.trail.path(self.text), expected, found));
        }
    }

    /// Writes a stand-in for a value that is not of its shape.
    fn mismatch(&mut self, shape: &'s Shape, value: Value<'_>) {
        self.refuse(Invalid, value, || describe::expected(shape));
    }

    fn refuse(&mut self, kind: ParseErrorKind, value: Value<'_>, expected: impl FnOnce() -> String) {
        let fault = if value.tag() == Tag::Null { FaultKind::Null } else { FaultKind::Mismatch };
        self.fault_of(kind, fault, |text| (expected(), describe::found(value, text)));
        // A scalar's stand-in keeps its place, so that a caller can show which text was refused.
        let stand_in =
            if value.node.is_container() { Node::NULL } else { self.text.rewrite(value.node, Tag::Null, "") };
        self.out.push(stand_in);
    }

    /// More could have followed where the reply ends.
    fn cut(&mut self) {
        let words = ("the rest of the answer".into(), "the end of the reply".into());
        self.fault_of(Truncated, FaultKind::Unreadable, |_| words);
    }
}

/// Builds a value out of parts of others.
fn assemble<'v>(members: impl IntoIterator<Item = Member<'v>>, open: bool) -> Vec<Node> {
    let mut nodes = vec![Node::NULL];
    let mut count = 0;
    for (key, value) in members {
        nodes.extend([key, value.node].iter().chain(value.children));
        count += 1;
    }
    nodes[0] = Node { open, ..Node::new(Tag::Object, count, nodes.len() - 1) };
    nodes
}
