//! One lenient grammar, for whole replies and for streams.
//!
//! Each function tries what JSON allows first. The type is only a hint here: it settles where a
//! token ends, and lets values that are already right be marked so that `conform` skips them.

mod call;
mod elements;
mod escape;
mod hint;
mod lines;
mod list;
mod lookahead;
mod object;
mod quotes;
mod records;
mod string;
mod trivia;
mod word;

pub use call::parameter_at;
pub use elements::elements_at;
pub use hint::Hint;
pub use lines::line_key;
pub use lookahead::{call_at, key_at};
pub use quotes::starts_quoted;
pub use word::classify;

use super::error::quote;
use super::repairs::Excerpt::{Plain, Quoted};
use super::trail::Trail;
use super::{Fault, FaultKind, ParseError, ParseErrorKind, ParseOptions, RepairKind};
use crate::tape::{Node, Text};

pub struct Parser<'s, 'p, 'a> {
    src: &'a str,
    pub pos: usize,
    pub nodes: Vec<Node>,
    pub trail: Trail<'s>,
    text: &'p mut Text<'a>,
    /// How many more levels may open.
    levels: usize,
    max_depth: usize,
    /// The closer of the innermost open container, and that of its parent.
    closers: [u8; 2],
    /// A comment has been passed, so the model annotates what it writes.
    is_annotated: bool,
    /// Where a comment stands in place of the last members of the present object.
    gap: Option<usize>,
    /// An item was closed where the next one starts, so a surplus brace would show that to be wrong.
    has_closed_item: bool,
    /// A key named no field, so `conform` must look at every field.
    pub has_strays: bool,
    /// The text is the start of a stream: keep what is whole, and close whatever is open.
    pub partial: bool,
}

/// Why the grammar stopped. The parser's position and trail say where.
#[derive(Clone, Copy, PartialEq)]
pub enum Halt {
    Cut,
    /// Something stands for data that is left out.
    Elided,
    TooDeep,
    /// With what was expected.
    Broken(&'static &'static str),
    /// With what would have had one reading.
    Ambiguous(&'static &'static str),
}

/// What a value stands in, which decides what may follow it.
#[derive(Clone, Copy)]
pub enum Context<'s> {
    Root,
    Item,
    /// With the hint of its object.
    Member(&'s crate::shape::Shape),
}

/// On success, whether the value fits its shape as it is.
type Fits = Result<bool, Halt>;

/// A key, and the repair that it took.
type Key = (Node, Option<RepairKind>);

impl<'s, 'p, 'a> Parser<'s, 'p, 'a> {
    /// Reads `text.reply[span]`, reusing the room in `nodes`.
    pub fn new(
        text: &'p mut Text<'a>,
        span: std::ops::Range<usize>,
        mut nodes: Vec<Node>,
        options: &ParseOptions<'_>,
    ) -> Self {
        nodes.clear();
        Self {
            src: &text.reply[..span.end],
            pos: span.start,
            nodes,
            trail: Trail::default(),
            text,
            levels: options.max_depth,
            max_depth: options.max_depth,
            closers: [0; 2],
            is_annotated: false,
            gap: None,
            has_closed_item: false,
            has_strays: false,
            partial: false,
        }
    }

    /// Reads the value that starts at the present position.
    #[inline(always)]
    pub fn value(&mut self, hint: Hint<'s>, context: Context<'_>) -> Fits {
        match self.peek() {
            b'"' => self.string(hint, context),
            b'0'..=b'9' | b'-' => self.number(hint, context),
            b'{' => self.object::<b'}'>(hint, 1),
            b'[' => self.list(hint, context, 1, b']'),
            b't' | b'f' | b'n' => self.literal(hint, context),
            b'T' | b'F' | b'N' => self.python_literal(hint, context),
            b'\'' => self.single_quoted(hint, context),
            _ => self.other_value(hint, context),
        }
    }

    fn other_value(&mut self, hint: Hint<'s>, context: Context<'_>) -> Fits {
        let rest = self.rest();
        if let Some(quotes) = quotes::Quotes::at(rest) {
            self.any_string(quotes, hint, context)
        } else if rest.starts_with('(') && hint.is_list() && !matches!(context, Context::Root) {
            self.repair(RepairKind::Punctuation, "(", "[");
            self.list(hint, context, 1, b')')
        } else if rest.starts_with('｛') {
            self.repair(RepairKind::Punctuation, "｛", "{");
            self.object::<b'}'>(hint, 3)
        } else if rest.starts_with('［') || (rest.starts_with('【') && hint.is_list()) {
            self.repair(RepairKind::Punctuation, &rest[..3], "[");
            self.list(hint, context, 3, b']')
        } else {
            self.word(hint, context)
        }
    }

    pub fn error(&self, halt: Halt) -> ParseError {
        let path = self.trail.path(self.text);
        let rest = self.rest();
        let found = quote(rest[..rest.floor_char_boundary(40)].lines().next().unwrap_or_default());
        let (kind, expected, found) = match halt {
            Halt::Cut => (ParseErrorKind::Truncated, "the rest of the answer", "the end of the reply".into()),
            Halt::Elided => (ParseErrorKind::Truncated, "every item written out", found),
            Halt::TooDeep => return ParseError::too_deep(self.max_depth),
            Halt::Broken(expected) => (ParseErrorKind::Invalid, *expected, found),
            Halt::Ambiguous(expected) => (ParseErrorKind::Ambiguous, *expected, found),
        };
        ParseError::of(kind, Fault::new(FaultKind::Unreadable, path, expected, found))
    }

    /// The next byte, or 0 at the end.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.byte(self.pos)
    }

    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.src.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline]
    pub fn rest(&self) -> &'a str {
        self.src.get(self.pos..).unwrap_or_default()
    }

    #[inline]
    fn repair(&mut self, kind: RepairKind, before: &str, after: &str) {
        self.trail.record(self.text, kind, Plain(before), Plain(after));
    }

    /// Records that the text from `start` to here became the string `node`.
    #[inline]
    fn requoted(&mut self, kind: RepairKind, start: usize, node: Node) {
        self.trail.record(self.text, kind, Plain(&self.src[start..self.pos]), Quoted(self.text.of(node)));
    }

    #[inline(always)]
    fn scalar(&mut self, mut node: Node, hint: Hint<'_>) -> bool {
        node.fits = hint.fits(node, self.text);
        self.nodes.push(node);
        node.fits
    }

    /// Starts a container, and gives what `close` needs.
    #[inline(always)]
    fn open(&mut self, width: usize, closer: u8) -> Result<(usize, u8), Halt> {
        self.levels = self.levels.checked_sub(1).ok_or(Halt::TooDeep)?;
        self.pos += width;
        let [parent, grandparent] = self.closers;
        self.closers = [closer, parent];
        self.nodes.push(Node::NULL);
        Ok((self.nodes.len() - 1, grandparent))
    }

    #[inline(always)]
    fn close(&mut self, (at, grandparent): (usize, u8), mut node: Node) -> bool {
        self.levels += 1;
        self.closers = [self.closers[1], grandparent];
        node.len = (self.nodes.len() - at - 1) as u32;
        self.nodes[at] = node;
        node.fits
    }
}
