//! Reads one thing that may be the answer, and judges whether it is meant as one.

use super::prose;
use crate::repair::conform::{self, Conformer};
use crate::repair::syntax::{Context, Hint, Parser, Stop, starts_quoted};
use crate::repair::trail::Trail;
use crate::repair::{ParseError, ParseErrorKind, ParseOptions, Reading, elision, names};
use crate::shape::{Kind, Shape};
use crate::tape::{Node, Tag, Text, Value};
use std::ops::Range;

pub struct Candidate {
    pub span: Range<usize>,
    pub outcome: Result<Reading, ParseError>,
    pub standing: Standing,
    /// It is one record or more where a list is wanted.
    pub is_record: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Answer,
    /// An echoed schema, a template or an unrelated object: it counts only if there is nothing else.
    LastResort,
    /// A list in the middle of a sentence: never the answer, but it can contradict one.
    Aside,
    /// Brackets in prose.
    Noise,
}

pub struct Reader<'r, 'a> {
    pub shape: &'r Shape,
    pub text: &'r mut Text<'a>,
    pub options: &'r ParseOptions<'r>,
    /// Room for the next tape.
    pub spare: Vec<Node>,
    /// What could be read of the last value that was invalid, with the error that it gave.
    pub rest: Option<(Reading, ParseError)>,
}

impl<'r> Reader<'r, '_> {
    /// Reads the list or the object at `start`. What the candidate spans is never read again.
    pub fn read(&mut self, start: usize) -> Candidate {
        let (reply, hint) = (self.text.reply, Hint::new(self.shape, true));
        let mut parser =
            Parser::new(self.text, start..reply.len(), std::mem::take(&mut self.spare), self.options);
        let is_record = hint.is_list() && reply[start..].starts_with('{');
        let mut read = parser.value(hint, Context::Root).map(drop);
        if read.is_ok() && is_record {
            read = parser.more_records(hint);
        }
        let span = start..parser.pos;
        let failure = read.err().map(|stop| (stop, parser.error(stop)));
        let Parser { nodes, trail, has_strays, .. } = parser;
        if let Some((stop, error)) = failure {
            let (span, standing) = self.judge_broken(span, &nodes, stop);
            self.spare = nodes;
            return Candidate { span, outcome: Err(error), standing, is_record };
        }
        let standing = self.judge(&span, &nodes);
        let outcome = match standing {
            Standing::Noise => Err(self.no_value()),
            _ => self.conform(nodes, trail, has_strays),
        };
        Candidate { span, outcome, standing, is_record }
    }

    pub fn conform(
        &mut self,
        mut nodes: Vec<Node>,
        trail: Trail<'r>,
        has_strays: bool,
    ) -> Result<Reading, ParseError> {
        if nodes.first().is_some_and(|root| root.fits) {
            return Ok(Reading { nodes, repairs: trail.repairs });
        }
        // A second tape is about to stand beside this one.
        nodes.shrink_to_fit();
        let value = Value::first(&nodes);
        match Conformer::new(self.text, trail, has_strays, self.options).run(self.shape, value, true) {
            (reading, None) => Ok(reading),
            (_, Some(error)) if error.kind == ParseErrorKind::Limit => Err(error),
            (_, Some(error)) if value.node.open => {
                Err(ParseError { kind: ParseErrorKind::Truncated, ..error })
            }
            (_, Some(error)) if conform::is_schema(self.shape, value, self.text) => {
                Err(ParseError { kind: ParseErrorKind::NoValue, ..error })
            }
            (reading, Some(error)) => Err(self.rest.insert((reading, error)).1.clone()),
        }
    }

    pub fn no_value(&self) -> ParseError {
        let found =
            if self.text.reply.trim_start().is_empty() { "an empty reply" } else { "only other text" };
        ParseError::new(ParseErrorKind::NoValue, conform::expected(self.shape), found)
    }

    fn judge(&self, span: &Range<usize>, nodes: &[Node]) -> Standing {
        let (before, after, value) =
            (&self.text.reply[..span.start], &self.text.reply[span.end..], Value::first(nodes));
        if value.node.fits && before.is_empty() && after.is_empty() {
            return Standing::Answer;
        }
        let mut keys = nodes.iter().filter(|node| node.tag == Tag::Key).peekable();
        if keys.peek().is_none() && !value.node.open {
            return self.judge_keyless(before, after, value);
        }
        let record = names::record_of(self.shape);
        let is_related = value.node.fits
            || value.count() == 0
            || !matches!(record.core().kind, Kind::Struct(_))
            || keys.any(|key| names::under_key(record, self.text.of(*key)).is_some())
            || self.is_wrapper(value);
        if prose::is_piece(self.shape, before) || prose::is_illustration(before) {
            Standing::Noise
        } else if is_related
            && !self.is_template(nodes)
            && (value.node.fits || !conform::is_schema(self.shape, value, self.text))
        {
            Standing::Answer
        } else {
            Standing::LastResort
        }
    }

    /// An object that shows no key of the shape may still hold an empty list, or a string of JSON.
    fn is_wrapper(&self, value: Value<'_>) -> bool {
        let wants_list = Hint::guess(self.shape).is_list();
        value.children.iter().any(|node| {
            (wants_list && node.tag == Tag::List && node.head == 0) || self.text.of(*node).starts_with('{')
        })
    }

    fn judge_keyless(&self, before: &str, after: &str, value: Value<'_>) -> Standing {
        // `[insert items here]`, `[Error]`
        let is_remark = matches!(value.children, [Node { tag: Tag::Word, .. }])
            && !matches!(names::record_of(self.shape).core().kind, Kind::Enum(_));
        let has_words = value.children.iter().any(|node| node.tag == Tag::Word);
        let is_wanted = self.wants_keyless(value.tag(), value.count());
        match value.children {
            _ if is_remark || prose::is_piece(self.shape, before) || prose::is_illustration(before) => {
                Standing::Noise
            }
            _ if !prose::stands_alone(before, after, value.count()) => match value.children {
                [] | [Node { tag: Tag::Number, .. }] => Standing::Noise,
                _ if is_wanted && !has_words => Standing::Aside,
                _ => Standing::Noise,
            },
            children if is_wanted && !self.is_template(children) => Standing::Answer,
            _ => Standing::LastResort,
        }
    }

    fn wants_keyless(&self, tag: Tag, count: usize) -> bool {
        let holds_records = matches!(names::record_of(self.shape).core().kind, Kind::Struct(_));
        match self.shape.core().kind {
            Kind::Any | Kind::Enum(_) => true,
            Kind::List { .. } | Kind::Tuple(_) => tag == Tag::List && (count == 0 || !holds_records),
            _ => tag == Tag::Object,
        }
    }

    /// Whether every value is a blank to fill in.
    fn is_template(&self, nodes: &[Node]) -> bool {
        let mut leaves = nodes
            .iter()
            .filter(|node| matches!(node.tag, Tag::String | Tag::Word | Tag::Number | Tag::True | Tag::False))
            .peekable();
        leaves.peek().is_some()
            && leaves.all(|leaf| leaf.tag != Tag::Number && elision::PLACEHOLDER.is_in(self.text.of(*leaf)))
    }

    /// Also finds where the broken value ends, so that no piece of it is taken for the answer.
    fn judge_broken(&self, read: Range<usize>, nodes: &[Node], stop: Stop) -> (Range<usize>, Standing) {
        let reply = self.text.reply;
        let mut inside = reply[read.clone()].chars();
        let is_list = matches!(inside.next(), Some('[' | '［'));
        let inside = reply[read.end - inside.as_str().len()..]
            .trim_start_matches(|char: char| char.is_whitespace() || char == '[');
        let has_keys = nodes.iter().any(|node| node.tag == Tag::Key);
        let starts_as_data = starts_quoted(inside)
            || inside.is_empty()
            || (is_list && inside.starts_with(|char: char| "{-".contains(char) || char.is_ascii_digit()));
        let is_listed = is_list && nodes.len() > 2 && self.wants_keyless(Tag::List, 1);
        if !has_keys
            && !starts_as_data
            && !is_listed
            && stop != Stop::TooDeep
            && !prose::mentions_key(self.shape, &reply[read.clone()])
        {
            return (read, Standing::Noise);
        }
        let span = read.start..read.end.max(read.start + extent(&reply[read.start..]));
        let has_values = nodes
            .iter()
            .any(|node| matches!(node.tag, Tag::String | Tag::Word | Tag::Number | Tag::True | Tag::False));
        let is_blank = self.is_template(nodes) || (stop == Stop::Elided && !has_values);
        let is_keyless_answer = is_list
            && !has_keys
            && self.wants_keyless(Tag::List, usize::from(!inside.is_empty() && !inside.starts_with('{')))
            && (stop == Stop::Cut || prose::stands_alone(&reply[..span.start], &reply[span.end..], 2));
        let is_answer = is_keyless_answer
            || (stop == Stop::Cut && (has_keys || !is_list))
            || prose::mentions_key(self.shape, &reply[span.clone()]);
        (
            span,
            if is_answer && (!is_blank || stop == Stop::Cut) {
                Standing::Answer
            } else {
                Standing::LastResort
            },
        )
    }
}

/// How far a broken value reaches: to its last bracket, or else to a fence or to a new paragraph of prose.
fn extent(text: &str) -> usize {
    let mut depth = 0_usize;
    for (at, char) in text.char_indices() {
        match (char, &text[at + char.len_utf8()..]) {
            ('{' | '[' | '｛' | '［', _) => depth += 1,
            ('}' | ']' | '｝' | '］', rest) if depth <= 1 && !rest.starts_with([',', '"']) => {
                return at + char.len_utf8();
            }
            ('}' | ']' | '｝' | '］', _) => depth = depth.saturating_sub(1),
            ('\n', rest)
                if rest.starts_with("```")
                    || (rest.starts_with(char::is_alphabetic)
                        && !rest.starts_with(|char: char| char.is_ascii_lowercase())) =>
            {
                return at;
            }
            _ => {}
        }
    }
    text.len()
}
