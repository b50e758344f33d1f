//! Objects and lists written as lines: `key: value`, bullets, and blocks indented under a key.

use super::word::classify;
use super::{Context, Hint, Parser, Stop, key_at, starts_quoted};
use crate::repair::names::{self, is_blank};
use crate::repair::trail::Place;
use crate::repair::{RepairKind, elision};
use crate::shape::Shape;
use crate::tape::{Node, Tag};

/// How far to look for the start or the end of a line, which keeps one long line linear.
const MAX_LINE: usize = 4096;

/// The line after any bullet.
fn unbulleted(line: &str) -> Option<&str> {
    line.strip_prefix(['-', '*', '•'])
        .filter(|rest| rest.starts_with(' '))
        .map(|rest| rest.trim_start_matches(' '))
}

/// The key of a line such as `- **name**: bolt`, and the rest of the text after its colon.
pub fn line_key(line: &str) -> Option<(&str, &str)> {
    let line = unbulleted(line).unwrap_or(line);
    let Some(bold) = line.strip_prefix("**") else { return key_at(line) };
    let (key, rest) = bold[..bold.floor_char_boundary(80)]
        .split_once("**")
        .map(|(key, _)| (key, &bold[key.len() + 2..]))?;
    match key.strip_suffix([':', '：']) {
        Some(key) => Some((key, rest)),
        None => Some((key, rest.strip_prefix([':', '：'])?)),
    }
}

impl<'s> Parser<'s, '_, '_> {
    /// Reads the block that starts at the present line, up to the first line that is no part of it.
    pub fn lines(&mut self, hint: Hint<'s>) -> Result<(), Stop> {
        self.repair(RepairKind::Lines, self.rest(), if hint.is_list() { "[…]" } else { "{…}" });
        self.has_strays = true;
        self.block(hint)
    }

    fn block(&mut self, hint: Hint<'s>) -> Result<(), Stop> {
        let (indent, opened) = (self.indent(), self.open(0, 0)?);
        let is_list = hint.is_list() && unbulleted(self.rest()).is_some();
        let mut count = 0;
        loop {
            if is_list {
                self.line_item(hint.item(), count)?
            } else {
                self.line_member(hint, indent)?
            }
            count += 1;
            let (end, next) = (self.pos, self.next_line());
            if next.is_none_or(|next| next < indent)
                || !if is_list { unbulleted(self.rest()).is_some() } else { line_key(self.rest()).is_some() }
            {
                self.pos = end;
                break;
            }
            if next > Some(indent) && !self.src[..end].ends_with([',', '，', ';', '；']) {
                return Err(Stop::Ambiguous(&"JSON"));
            }
        }
        self.close(opened, Node::new(if is_list { Tag::List } else { Tag::Object }, count, 0));
        Ok(())
    }

    fn line_item(&mut self, hint: Hint<'s>, index: usize) -> Result<(), Stop> {
        self.trail.enter(Place::Index(index));
        self.pos = self.src.len() - unbulleted(self.rest()).unwrap_or_default().len();
        if hint.is_container() && line_key(self.rest()).is_some() {
            self.block(hint)?
        } else {
            self.line_value(hint, None)?
        }
        self.trail.leave();
        Ok(())
    }

    fn line_member(&mut self, object: Hint<'s>, indent: usize) -> Result<(), Stop> {
        let (key, rest) = line_key(self.rest()).ok_or(Stop::Broken(&"a key"))?;
        let node = self.text.add(Tag::Key, key);
        self.nodes.push(node);
        self.trail.enter(Place::Key(node));
        self.pos = self.src.len() - rest.trim_start_matches([' ', '\t']).len();
        let hint = object.member(key).unwrap_or(Hint::guess(Shape::any()));
        if !matches!(self.peek(), b'\n' | b'\r') {
            self.line_value(hint, Some(object.shape))?;
        } else if self
            .next_line()
            .is_some_and(|next| next > indent || (hint.is_list() && unbulleted(self.rest()).is_some()))
        {
            self.block(hint)?;
        } else {
            return Err(Stop::Broken(&"a value"));
        }
        self.trail.leave();
        Ok(())
    }

    fn line_value(&mut self, hint: Hint<'s>, object: Option<&Shape>) -> Result<(), Stop> {
        let rest = self.rest();
        if rest.starts_with(['{', '[']) || starts_quoted(rest) {
            let context = object.map_or(Context::Item, Context::Member);
            let (whole, line) = (self.src, rest[..rest.floor_char_boundary(MAX_LINE)].find('\n'));
            // A quoted value ends with its line, whatever the next one holds.
            if let Some(line) =
                line.filter(|line| starts_quoted(rest) && !rest[..*line].trim_end().ends_with(','))
            {
                self.src = &whole[..self.pos + line];
            }
            let read = self.value(Hint::guess(hint.shape), context);
            self.src = whole;
            read?;
            self.pos += usize::from(self.peek() == b',');
            return Ok(());
        }
        let end_of_value = |&(at, char): &(usize, char)| {
            let next_key = || key_at(rest[at + char.len_utf8()..].trim_start_matches(' ')).zip(object);
            char == '\n'
                || (",，;；".contains(char)
                    && next_key().is_some_and(|((key, _), object)| names::under_key(object, key).is_some()))
        };
        let (len, separator) = rest.char_indices().find(end_of_value).unwrap_or((rest.len(), '\n'));
        let word = rest[..len].trim_end_matches(is_blank);
        let word = if hint.is_text() { word } else { word.trim_end_matches([',', '}']).trim_end() };
        if word.is_empty() {
            return Err(Stop::Cut);
        } else if object.is_none() && elision::AS_ITEM.is_in(word) {
            return Err(Stop::Elided);
        } else if word.starts_with(['|', '>', '&', '*'])
            || word.contains(" #")
            || word.contains(" //")
            || word.ends_with([',', '，'])
        {
            return Err(Stop::Ambiguous(&"text in quotes"));
        }
        self.nodes.push(Node::new(classify(word), self.pos, word.len()));
        self.pos += len + if separator == '\n' { 0 } else { separator.len_utf8() };
        Ok(())
    }

    /// The column of the present position, within reason.
    fn indent(&self) -> usize {
        self.src.as_bytes()[..self.pos].iter().rev().take(MAX_LINE).take_while(|byte| **byte != b'\n').count()
    }

    /// Moves to the next text, and gives its column.
    fn next_line(&mut self) -> Option<usize> {
        let start = self.pos;
        self.pos = self.src.len() - self.rest().trim_start_matches(is_blank).len();
        let same_line = !self.src[start..self.pos].contains('\n');
        (!self.at_end()).then(|| if same_line { usize::MAX } else { self.indent() })
    }
}
