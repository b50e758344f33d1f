//! Objects and lists written as lines: `key: value`, bullets, and blocks indented under a key.

use super::word::classify;
use super::{Context, Halt, Hint, Parser, key_at, starts_quoted};
use crate::notation::is_blank;
use crate::repair::names;
use crate::repair::trail::Place;
use crate::repair::{RepairKind, elision};
use crate::shape::Shape;
use crate::tape::{Node, Tag};

/// How far to look for the start or the end of a line, which keeps one long line linear.
const MAX_LINE: usize = 4096;

/// The line after any bullet.
fn unbulleted(line: &str) -> Option<&str> {
    Some(line.strip_prefix(['-', '*', '•'])?.strip_prefix(' ')?.trim_start_matches(' '))
}

/// The key of a line such as `- **name**: bolt`, and the rest of the text after its colon.
pub fn line_key(line: &str) -> Option<(&str, &str)> {
    let line = unbulleted(line).unwrap_or(line);
    let Some(bold) = line.strip_prefix("**") else { return key_at(line) };
    let (key, rest) = bold.split_at(bold[..bold.floor_char_boundary(80)].find("**")?);
    let inside = key.strip_suffix([':', '：']).map(|key| (key, &rest[2..]));
    inside.or_else(|| Some((key, rest[2..].strip_prefix([':', '：'])?)))
}

/// The text and the length of `'It''s'`, or of a block after `|` or `>` that is indented beyond `indent`.
fn yaml_text(text: &str, indent: usize) -> Option<(String, usize)> {
    let first = text.starts_with(['\'', '|', '>']).then(|| &text[..text.floor_char_boundary(MAX_LINE)])?;
    let head = first.lines().next()?.trim_end();
    if let Some(inside) = head.strip_prefix('\'').and_then(|head| head.strip_suffix('\'')) {
        let is_doubled = inside.find("''") > Some(0) && !inside.replace("''", "").contains('\'');
        return is_doubled.then(|| (inside.replace("''", "'"), head.len()));
    }
    if !matches!(head, "|" | "|-" | ">" | ">-") {
        return None;
    }
    let (_, rest) = text.split_once('\n')?;
    let depth = |line: &str| line.find(|char| char != ' ').filter(|_| !line.trim().is_empty());
    let lines = rest.split_inclusive('\n').take_while(|line| depth(line).is_none_or(|depth| depth > indent));
    let body = rest[..lines.map(str::len).sum()].trim_end();
    let margin = body.lines().filter_map(depth).min()?;
    let mut block =
        body.lines().map(|line| line.get(margin..).unwrap_or_default()).collect::<Vec<_>>().join("\n");
    if head.starts_with('>') {
        block = block.split("\n\n").map(|part| part.replace('\n', " ")).collect::<Vec<_>>().join("\n");
    }
    block.extend((head.len() == 1 && body.len() < rest.len()).then_some('\n'));
    Some((block, text.len() - rest.len() + body.len()))
}

impl<'s> Parser<'s, '_, '_> {
    /// Reads the block that starts at the present line, up to the first line that is no part of it.
    pub fn lines(&mut self, hint: Hint<'s>) -> Result<(), Halt> {
        self.repair(RepairKind::Lines, self.rest(), if hint.is_list() { "[…]" } else { "{…}" });
        self.has_strays = true;
        self.block(hint)
    }

    fn block(&mut self, hint: Hint<'s>) -> Result<(), Halt> {
        let indent = self.indent();
        let opened = self.open(0, 0)?;
        let is_list = hint.is_list() && unbulleted(self.rest()).is_some();
        let mut count = 0;
        loop {
            match is_list {
                true => self.line_item(hint.item(), count)?,
                false => self.line_member(hint, indent)?,
            }
            count += 1;
            let end = self.pos;
            let next = self.next_line();
            let line = self.rest();
            let goes_on = if is_list { unbulleted(line).is_some() } else { line_key(line).is_some() };
            if next < Some(indent) || !goes_on {
                self.pos = end;
                break;
            } else if next > Some(indent) && !self.src[..end].ends_with([',', '，', ';', '；']) {
                return Err(Halt::Ambiguous(&"JSON"));
            }
        }
        self.close(opened, Node::new(if is_list { Tag::List } else { Tag::Object }, count, 0));
        Ok(())
    }

    fn line_item(&mut self, hint: Hint<'s>, index: usize) -> Result<(), Halt> {
        self.trail.enter(Place::Index(index));
        self.pos = self.src.len() - unbulleted(self.rest()).unwrap_or_default().len();
        if hint.is_container() && line_key(self.rest()).is_some() {
            self.block(hint)?
        } else if let Some((text, len)) = yaml_text(self.rest(), usize::MAX) {
            self.push_text(&text, len)
        } else {
            self.line_value(hint, None)?
        }
        self.trail.leave();
        Ok(())
    }

    fn line_member(&mut self, object: Hint<'s>, indent: usize) -> Result<(), Halt> {
        let (key, rest) = line_key(self.rest()).ok_or(Halt::Broken(&"a key"))?;
        let node = self.text.add(Tag::Key, key);
        self.nodes.push(node);
        self.trail.enter(Place::Key(node));
        self.pos = self.src.len() - rest.trim_start_matches([' ', '\t']).len();
        let hint = object.member(key).unwrap_or(Hint::guess(Shape::any()));
        if let Some((text, len)) = yaml_text(self.rest(), indent) {
            self.push_text(&text, len);
        } else if self.rest().is_empty() || matches!(self.peek(), b'\n' | b'\r') {
            self.value_below(hint, object, indent)?;
        } else {
            self.line_value(hint, Some(object.shape))?;
        }
        self.trail.leave();
        Ok(())
    }

    /// The value of a key that ends its line: the block below it, or `null` if the block has plainly moved on.
    fn value_below(&mut self, hint: Hint<'s>, object: Hint<'s>, indent: usize) -> Result<(), Halt> {
        let end = self.pos;
        let next = self.next_line();
        if next > Some(indent) || (hint.is_list() && unbulleted(self.rest()).is_some()) {
            return self.block(hint);
        }
        let (before, after) = self.text.reply.split_at(self.pos);
        let after = after.trim_start();
        let is_over = match line_key(self.rest()) {
            Some((key, _)) => next < Some(indent) || object.member(key).is_some(),
            None => after.starts_with("</") || (after.starts_with("```") && before.contains("```")),
        };
        if !is_over {
            return Err(if self.rest().is_empty() { Halt::Cut } else { Halt::Broken(&"a value") });
        }
        self.nodes.push(Node::NULL);
        self.pos = end;
        Ok(())
    }

    fn line_value(&mut self, hint: Hint<'s>, object: Option<&Shape>) -> Result<(), Halt> {
        let rest = self.rest();
        if rest.starts_with(['{', '[']) || starts_quoted(rest) {
            let context = object.map_or(Context::Item, Context::Member);
            let whole = self.src;
            let line = rest[..rest.floor_char_boundary(MAX_LINE)].find('\n');
            // A quoted value ends with its line, whatever the next one holds.
            let line = line.filter(|line| starts_quoted(rest) && !rest[..*line].trim_end().ends_with(','));
            self.src = line.map_or(whole, |line| &whole[..self.pos + line]);
            let read = self.value(Hint::guess(hint.shape), context);
            self.src = whole;
            self.pos += usize::from(read.is_ok() && self.peek() == b',');
            return read.map(drop);
        }
        let has_key = |(key, _)| object.is_some_and(|object| names::under_key(object, key).is_some());
        let end_of_value = |&(at, char): &(usize, char)| match char {
            ',' | '，' | ';' | '；' => {
                key_at(rest[at + char.len_utf8()..].trim_start_matches(' ')).is_some_and(has_key)
            }
            _ => char == '\n',
        };
        let (len, separator) = rest.char_indices().find(end_of_value).unwrap_or((rest.len(), '\n'));
        let word = rest[..len].trim_end_matches(is_blank);
        let literal = word.trim_end_matches([',', '}']).trim_end();
        let word = if hint.is_text() && literal != "null" { word } else { literal };
        let has_comment = word.starts_with("# ") || word.contains(" #") || word.contains(" //");
        if word.is_empty() {
            return Err(Halt::Cut);
        } else if object.is_none() && elision::AS_ITEM.is_in(word) {
            return Err(Halt::Elided);
        } else if has_comment || word.starts_with(['|', '>', '&', '*']) || word.ends_with([',', '，']) {
            return Err(Halt::Ambiguous(&"text in quotes"));
        }
        self.nodes.push(Node::new(classify(word), self.pos, word.len()));
        self.pos += len + if separator == '\n' { 0 } else { separator.len_utf8() };
        Ok(())
    }

    fn push_text(&mut self, text: &str, len: usize) {
        let node = self.text.rewrite(Node::new(Tag::String, self.pos, len), Tag::String, text);
        self.nodes.push(node);
        self.pos += len;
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
