//! Reads one thing that may be the answer, and judges whether it is meant as one.

use super::keywords::Keywords;
use super::{Search, prose};
use crate::repair::ParseErrorKind::{Limit, NoValue, Truncated};
use crate::repair::conform::{self, Conformer};
use crate::repair::syntax::{Context, Halt, Hint, Parser, parameter_at};
use crate::repair::trail::Trail;
use crate::repair::{ParseError, Reading, RepairKind, elision, names};
use crate::shape::{Kind, Tagging};
use crate::tape::{Node, Tag, Value};
use std::ops::Range;

pub type Outcome = Result<Reading, ParseError>;

pub struct Candidate {
    pub span: Range<usize>,
    pub outcome: Outcome,
    pub standing: Standing,
    /// It is one record or more where a list is wanted.
    pub is_record: bool,
    pub keywords: Keywords,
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

impl<'s> Search<'s, '_> {
    /// Reads the list, the object or the call that is next. What the candidate spans is never read again.
    pub(super) fn read(&mut self) -> Candidate {
        let start = self.pos;
        let rest = &self.reply[self.pos..];
        let hint = Hint::new(self.shape, true);
        let spare = std::mem::take(&mut self.spare);
        let mut parser = Parser::new(self.text, start..self.reply.len(), spare, self.options);
        let is_record = hint.is_list() && rest.starts_with(['{', '(', '<']);
        let read = match rest.starts_with('<') {
            false => parser.value(hint, Context::Root),
            true if parameter_at(rest).is_some() => parser.parameters(hint),
            true => parser.elements(hint),
        };
        let has_one = is_record && parser.nodes.first().is_some_and(|root| root.tag == Tag::Object);
        let read = read.and_then(|_| if has_one { parser.more_records(hint, start) } else { Ok(()) });
        let span = start..parser.pos;
        let failure = read.err().map(|halt| (halt, parser.error(halt)));
        let Parser { mut nodes, mut trail, has_strays, .. } = parser;
        if let Some((halt, error)) = failure {
            let (span, standing) = self.judge_broken(span, &nodes, halt);
            self.spare = nodes;
            return Candidate {
                span,
                outcome: Err(error),
                standing,
                is_record,
                keywords: Keywords::POSSIBLE,
            };
        }
        let keywords = Keywords::around(&self.reply[..span.start], &self.reply[span.end..]);
        let standing = self.judge(&span, Value::first(&nodes), keywords);
        if let Some((tag, label)) = self.called_variant(start).filter(|_| nodes[0].tag == Tag::Object) {
            trail.repairs.add(RepairKind::Call, label, tag);
            nodes[0].head += 1;
            nodes[0].len += 2;
            nodes.splice(1..1, [self.text.add(Tag::Key, tag), self.text.add(Tag::String, label)]);
        }
        let outcome = match standing {
            Standing::Noise => Err(self.no_value()),
            _ => self.check_leaks(&span, &nodes).and_then(|()| self.conform(nodes, trail, has_strays)),
        };
        Candidate { span, outcome, standing, is_record, keywords }
    }

    /// The key and the label of the variant that a call is named after, as in `forward(to="sales")`.
    fn called_variant(&self, start: usize) -> Option<(&'s str, &'s str)> {
        let Kind::Enum(choice) = &self.shape.core().kind else { return None };
        let Tagging::Internal(tag) = choice.tagging() else { return None };
        let (before, arguments) = self.reply.split_at(start);
        let head = if arguments.starts_with('(') { before } else { before.trim_end().strip_suffix('>')? };
        let mut words =
            head.trim_end_matches('"').rsplit(|char: char| !char.is_alphanumeric() && char != '_');
        Some((tag, &names::variant(choice, words.next()?)?.name))
    }

    pub(super) fn conform(&mut self, mut nodes: Vec<Node>, trail: Trail<'s>, has_strays: bool) -> Outcome {
        if nodes.first().is_some_and(|root| root.fits) {
            return Ok(Reading { nodes, repairs: trail.repairs });
        }
        // A second tape is about to stand beside this one.
        nodes.shrink_to_fit();
        let value = Value::first(&nodes);
        let (reading, error) =
            Conformer::new(self.text, trail, has_strays, self.options).run(self.shape, value, true);
        Err(match error {
            None => return Ok(reading),
            Some(error) if error.kind == Limit => error,
            Some(error) if value.node.open => ParseError { kind: Truncated, ..error },
            Some(error) if self.is_schema(value) => ParseError { kind: NoValue, ..error },
            Some(error) => self.rest.insert((reading, error)).1.clone(),
        })
    }

    pub(super) fn no_value(&self) -> ParseError {
        let found = if self.reply.trim_start().is_empty() { "an empty reply" } else { "only other text" };
        ParseError::new(NoValue, conform::expected(self.shape), found)
    }

    fn is_schema(&self, value: Value<'_>) -> bool {
        !value.node.fits && conform::is_schema(self.shape, value, self.text)
    }

    fn judge(&self, span: &Range<usize>, value: Value<'_>, keywords: Keywords) -> Standing {
        let before = &self.reply[..span.start];
        let after = &self.reply[span.end..];
        let mut keys = value.children.iter().filter(|node| node.tag == Tag::Key).peekable();
        if value.node.fits && before.is_empty() && after.is_empty() {
            return Standing::Answer;
        } else if prose::is_piece(self.shape, before) || (keywords.before && prose::is_illustration(before)) {
            return Standing::Noise;
        } else if keys.peek().is_none() && !value.node.open {
            return self.judge_keyless(before, after, value);
        }
        // An object that shows no key of the shape may still hold an empty list, or a string of JSON.
        let is_empty_list =
            |node: &Node| node.tag == Tag::List && node.head == 0 && Hint::guess(self.shape).is_list();
        let is_related = value.node.fits
            || value.count() == 0
            || !self.holds_structs()
            || keys.any(|key| self.is_field(self.text.of(*key)))
            || value.children.iter().any(|node| is_empty_list(node) || self.text.of(*node).starts_with('{'));
        let is_answer = is_related && !self.is_template(value.children) && !self.is_schema(value);
        if is_answer { Standing::Answer } else { Standing::LastResort }
    }

    pub(super) fn holds_structs(&self) -> bool {
        matches!(names::record_of(self.shape).core().kind, Kind::Struct(_))
    }

    fn judge_keyless(&self, before: &str, after: &str, value: Value<'_>) -> Standing {
        let takes_labels = matches!(names::record_of(self.shape).core().kind, Kind::Enum(_));
        let is_wanted = self.wants_keyless(value.tag(), value.count() == 0);
        let stands_alone = prose::stands_alone(before, after, value.count());
        match value.children {
            // `[insert items here]`, `[Error]`
            [Node { tag: Tag::Word, .. }] if !takes_labels => Standing::Noise,
            items if stands_alone && is_wanted && !self.is_template(items) => Standing::Answer,
            _ if stands_alone => Standing::LastResort,
            [] | [Node { tag: Tag::Number, .. }] => Standing::Noise,
            items if is_wanted && items.iter().all(|node| node.tag != Tag::Word) => Standing::Aside,
            _ => Standing::Noise,
        }
    }

    fn wants_keyless(&self, tag: Tag, may_hold_structs: bool) -> bool {
        match self.shape.core().kind {
            Kind::Any | Kind::Enum(_) => true,
            Kind::List { .. } | Kind::Tuple(_) => {
                tag == Tag::List && (may_hold_structs || !self.holds_structs())
            }
            _ => tag == Tag::Object,
        }
    }

    /// Whether every value is a blank to fill in.
    fn is_template(&self, nodes: &[Node]) -> bool {
        let is_blank = |leaf: &Node| elision::is_placeholder(self.text.of(*leaf));
        leaves(nodes).next().is_some() && leaves(nodes).all(is_blank)
    }

    /// Also finds where the broken value ends, so that no piece of it is taken for the answer.
    fn judge_broken(&self, read: Range<usize>, nodes: &[Node], halt: Halt) -> (Range<usize>, Standing) {
        let reply = self.reply;
        let text = &self.reply[read.start..];
        let is_list = text.starts_with(['[', '［']);
        let has_keys = nodes.iter().any(|node| node.tag == Tag::Key);
        let inside = text[text.ceil_char_boundary(1)..]
            .trim_start_matches(|char: char| char.is_whitespace() || char == '[');
        let first =
            inside[..inside.floor_char_boundary(80)].split(['\n', '{', '}', ']']).next().unwrap_or_default();
        let starts_line =
            reply[..read.start].chars().next_back().is_none_or(|last| matches!(last, '\n' | '"'));
        let starts_as_data = !inside
            .starts_with(|char: char| char.is_alphabetic() || (char.is_numeric() && !is_list))
            || (starts_line && first.contains('"'));
        let is_listed = is_list && nodes.len() > 2 && self.wants_keyless(Tag::List, false);
        let is_data = has_keys || starts_as_data || is_listed || halt == Halt::TooDeep;
        if !is_data && !self.mentions_key(&reply[read.clone()]) {
            return (read, Standing::Noise);
        }
        let span = read.start..read.end.max(read.start + extent(text));
        let is_blank = self.is_template(nodes) || (halt == Halt::Elided && leaves(nodes).next().is_none());
        let is_keyless_answer = (is_list && !has_keys)
            && self.wants_keyless(Tag::List, inside.is_empty() || inside.starts_with('{'))
            && (halt == Halt::Cut || prose::stands_alone(&reply[..span.start], &reply[span.end..], 2));
        let is_answer = is_keyless_answer
            || text.starts_with(['(', '<'])
            || (halt == Halt::Cut && (has_keys || !is_list))
            || self.mentions_key(&reply[span.clone()]);
        let stands = is_answer && (!is_blank || halt == Halt::Cut);
        (span, if stands { Standing::Answer } else { Standing::LastResort })
    }
}

fn leaves(nodes: &[Node]) -> impl Iterator<Item = &Node> {
    nodes.iter().filter(|node| !node.is_container() && !matches!(node.tag, Tag::Key | Tag::Null))
}

/// How far a broken value reaches: to its last bracket, or else to a fence or to a new paragraph of prose.
fn extent(text: &str) -> usize {
    let mut depth = 0_usize;
    let starts_sentence = |char: char| char.is_alphabetic() && !char.is_ascii_lowercase();
    for (at, char) in text.char_indices() {
        let rest = &text[at + char.len_utf8()..];
        match char {
            '{' | '[' | '｛' | '［' => depth += 1,
            '}' | ']' | '｝' | '］' if depth > 1 || rest.starts_with([',', '"']) => depth -= depth.min(1),
            '}' | ']' | '｝' | '］' => return text.len() - rest.len(),
            '\n' if rest.starts_with("```") || rest.starts_with(starts_sentence) => return at,
            _ => {}
        }
    }
    text.len()
}
