//! Data beside the answer.
//! It is known by its form and by the type, so the language of the reply does not matter.

use super::Search;
use super::keywords::Keywords;
use crate::notation::{Mention, Quantity, is_blank, mentions};
use crate::repair::syntax::{Hint, classify, key_at, line_key, starts_quoted};
use crate::repair::{Reading, RepairKind, RepairLevel, names};
use crate::shape::{Kind, Shape};
use crate::tape::{Node, Tag};
use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

/// A longer paragraph after the answer explains it, with numbers of its own.
const MAX_REMARK: usize = 160;

impl<'a> Search<'_, 'a> {
    /// Whether text has a key of the shape in it, however broken the rest is.
    pub(super) fn mentions_key(&self, text: &str) -> bool {
        let has_fields = self.parts().iter().any(|part| matches!(part.kind, Kind::Struct(_) | Kind::Enum(_)));
        let is_key = |part| {
            key_at(part).is_some_and(|(key, _)| self.is_field(key) || !has_fields && starts_quoted(part))
        };
        text.split(['{', ',', '\n', '，', '｛']).map(str::trim_start).any(is_key) || self.quotes_field(text)
    }

    fn quotes_field(&self, text: &str) -> bool {
        text.split('"').skip(1).any(|key| self.is_field(key.split(':').next().unwrap_or(key)))
    }

    /// Gives the prose before `span`, and notes what it claims of fields.
    pub(super) fn pass_over(&mut self, span: Range<usize>) -> &'a str {
        let start = std::mem::replace(&mut self.found.prose_start, span.end);
        let prose = self.reply.get(start..span.start).unwrap_or_default();
        if prose.is_empty() {
            return prose;
        }
        let bytes = prose.as_bytes();
        // The full-width colon starts with 0xef.
        let signs =
            memchr::memchr3_iter(b':', b'=', 0xef, bytes).chain(memchr::memchr2_iter(b'>', b'}', bytes));
        for at in signs.filter(|at| !matches!(bytes[*at..], [b':', b'\n', ..])) {
            let (before, rest) = prose.split_at(at);
            let before = &before[before.ceil_char_boundary(at.saturating_sub(200))..];
            let claim = match bytes[at] {
                // What is left of an object whose start is broken.
                b'}' => Some(before).filter(|object| self.quotes_field(object)),
                _ => self.claim(before, &rest[..rest.floor_char_boundary(200)]),
            };
            self.found.claims.extend(claim);
            let line = self.field_line(prose, at - before.len()..at);
            self.found.field_lines.extend(line);
        }
        // A key in quotes that leads up to the span makes it a piece of a broken object.
        let last = prose
            .trim_end()
            .strip_suffix([':', '"'])
            .and_then(|lead| lead.rsplit([',', '\n', '}', ']']).next());
        self.found
            .claims
            .extend(last.filter(|key| key.trim_start().starts_with('"') && self.quotes_field(key)));
        // So does a line of items that has lost its bracket.
        if Hint::guess(self.shape).is_list() && !self.holds_structs() {
            self.found.claims.extend(prose.lines().filter(|line| has_only_items(line)));
        }
        prose
    }

    /// The line whose key names a field and ends where `key` does, if it has a value too.
    fn field_line(&self, prose: &'a str, key: Range<usize>) -> Option<&'a str> {
        let after = prose[key.end..].strip_prefix([':', '：']).filter(|after| !after.starts_with('\n'))?;
        let start = key.start + prose[key.clone()].rfind('\n').map_or(0, |at| at + 1);
        let value = after[..after.floor_char_boundary(400)].lines().next()?;
        let line = prose[start..prose.len() - after.len() + value.len()].trim();
        let (name, value) = line_key(line)?;
        let is_known = names::under_key(names::record_of(self.shape), name).is_some();
        (is_known && !matches!(value.trim(), "" | "null")).then_some(line)
    }

    /// A `key: value` line with a value that the answer lacks. Beside an answer that stands apart, bullets and
    /// the likes of "Note: …" only explain it. Beside one in a sentence, they may be the answer themselves.
    fn rival_line(&self, is_quoted: bool, is_said: impl Fn(&str) -> bool) -> Option<&'a str> {
        let lines = &self.found.field_lines;
        let is_plain = |line: &str| line.starts_with(char::is_alphabetic);
        let is_block = lines.iter().filter(|line| is_plain(line)).count() > 1;
        let is_rival = |line: &&str| {
            let Some((key, value)) = line_key(line) else { return false };
            let is_data = is_block || names::exact_field(self.shape, key).is_some();
            let value = value.trim_matches([' ', '"', '\'']);
            let repeats = is_said(value) || explained_number(value).is_some_and(&is_said);
            (is_quoted || (is_plain(line) && is_data)) && !repeats
        };
        lines.iter().copied().find(is_rival)
    }

    /// A heading, a row of a table or a numbered line that is labelled with a field's name.
    fn labelled_line(&self, before: &'a str, after: &'a str) -> Option<&'a str> {
        let is_field = |label: &str| names::under_key(names::record_of(self.shape), label).is_some();
        before.lines().chain(after.lines()).map(str::trim).find(|line| {
            let text = line.trim_start_matches(|char| matches!(char, '#' | '0'..='9' | '.' | ')' | ' '));
            match line.as_bytes() {
                [b'|', ..] => line.split('|').any(is_field),
                [b'0'..=b'9', ..] if let Some((key, _)) = line_key(text) => is_field(key),
                _ => is_field(text),
            }
        })
    }

    /// The value that prose gives to a field, as in `"qty": 4`, `name='bolt'` or `<name>bolt</name>`.
    fn claim(&self, before: &'a str, signed: &'a str) -> Option<&'a str> {
        let rest = signed.strip_prefix([':', '：', '=', '>'])?.trim_start_matches([' ', '*']);
        let rest = Some(rest).filter(|rest| !rest.starts_with('\n'))?;
        let (bare, after) = rest.split_at(rest.find([',', '，', '}', ')', '<', '\n']).unwrap_or(rest.len()));
        let value = match bare.trim_end() {
            _ if rest.starts_with(['"', '\'']) => rest[1..].split(&rest[..1]).next()?,
            _ if before.ends_with('"') && rest.starts_with(['{', '[']) => rest,
            "" | "null" => return None,
            bare if after.starts_with("</") || classify(bare) != Tag::Word => bare,
            bare => {
                Some(bare).filter(|bare| Hint::guess(self.shape).is_list() && !bare.contains([' ', '。']))?
            }
        };
        let mut words = before
            .trim_end_matches([' ', '*', '"', '\''])
            .rsplit(|char: char| !char.is_alphanumeric() && !"_-".contains(char));
        let is_attribute = signed.starts_with('=') && before.rsplit('>').next()?.contains('<');
        // With the brace that ends its record, it is no mere repetition of the answer.
        (!is_attribute && self.is_field(words.next()?)).then_some(if after.starts_with('}') {
            rest
        } else {
            value
        })
    }

    /// Text that has a value which the answer lacks: a claim, or a short remark after the answer.
    pub(super) fn rival(
        &self,
        Reading { nodes, repairs }: &Reading,
        before: &'a str,
        after: &'a str,
        keywords: Keywords,
    ) -> Option<&'a str> {
        let leaf = |node: &Node| match node.tag {
            Tag::True => "true",
            Tag::False => "false",
            _ => without_zeros(self.text.of(*node)),
        };
        let leaves = LazyCell::new(|| nodes.iter().map(leaf).collect::<HashSet<_>>());
        let is_said = |value: &str| leaves.contains(without_zeros(value));
        // A brace that closes a map too early turns its other entries into extra keys.
        let has_repair = |kind| repairs.iter().any(|repair| repair.kind == kind);
        let spills = repairs.level() == RepairLevel::Everything
            && self.parts().iter().any(|part| matches!(part.kind, Kind::Map { .. }))
            && has_repair(RepairKind::ExtraKey)
            && ([RepairKind::Comma, RepairKind::Bracket].into_iter().any(has_repair) || after.contains('}'));
        let claim = self.found.claims.iter().copied().find(|claim| !is_said(claim));
        let lead = before.trim_end_matches([' ', '`']);
        let is_quoted =
            !(lead.is_empty() || lead.ends_with(['\n', '>', ':', '：']) || before.ends_with("json"));
        let claim = claim
            .or_else(|| self.found.field_lines.first().and_then(|_| self.rival_line(is_quoted, is_said)))
            .or_else(|| is_quoted.then(|| self.labelled_line(before, after))?);
        let remark = after.trim_start_matches(|char| matches!(char, '`' | '\n') || is_blank(char));
        if claim.is_some() || spills || remark.is_empty() {
            return claim.or(spills.then_some("entries of a map"));
        }
        let bytes = remark.as_bytes();
        let ends_remark = |at: &usize| matches!(bytes[*at..], [b'<', ..] | [b'\n', b'\n', ..]);
        let len = memchr::memchr2_iter(b'\n', b'<', bytes).find(ends_remark).unwrap_or(remark.len());
        let remark = Some(&remark[..len]).filter(|_| len <= MAX_REMARK)?;
        let has = |tags: [Tag; 2]| nodes.iter().any(|node| tags.contains(&node.tag));
        let is_length =
            |number: &str| nodes.iter().any(|node| node.tag == Tag::List && number.parse() == Ok(node.head));
        let is_new = |mention: &Mention| {
            count_in(remark, mention).is_some_and(|count| !is_said(&count) && !is_length(&count))
        };
        let may_have_number = keywords.after && has([Tag::Number, Tag::List]);
        let has_number = may_have_number
            && mentions(remark)
                .chunk_by(|left, right| left.span == right.span)
                .any(|readings| readings.iter().all(is_new));
        let is_word = |char: char| char.is_ascii_alphanumeric() || char == '_';
        let is_new_choice = |choice: &str| {
            remark.contains(choice)
                && remark.split(|char| !is_word(char)).any(|word| word == choice)
                && !is_said(choice)
        };
        let has_label = || self.parts().iter().any(|part| labels(part).any(is_new_choice));
        let has_boolean = || {
            keywords.after
                && (is_new_choice("true") || is_new_choice("false"))
                && has([Tag::True, Tag::False])
        };
        (has_number || has_label() || has_boolean()).then_some(remark)
    }
}

/// The number of `4 - It is accurate` or `4/5 (accurate)`.
fn explained_number(value: &str) -> Option<&str> {
    let ends = [" (", " - ", " – ", " — ", "（"].into_iter().filter_map(|sign| value.split_once(sign));
    let (score, why) = ends.min_by_key(|(score, _)| score.len())?;
    let number = score.split('/').next()?;
    let is_explained = why.starts_with(char::is_alphabetic);
    (is_explained && !number.is_empty() && classify(number) == Tag::Number).then_some(number)
}

fn has_only_items(line: &str) -> bool {
    let items = line.trim_matches(|char: char| char.is_whitespace() || "[]{},:".contains(char));
    let is_number = |item: &str| !item.is_empty() && classify(item.trim()) == Tag::Number;
    (items.len() > 2 && items.starts_with('"') && items.ends_with('"')) || items.split(',').all(is_number)
}

/// The number, unless it is a citation, the number of a bullet, or a "one" that is only an article.
fn count_in(text: &str, Mention { span, quantity }: &Mention) -> Option<String> {
    let Quantity::Number(number) = quantity else { return None };
    let (before, rest) = text.split_at(span.start);
    let is_bullet = (before.is_empty() || before.ends_with('\n')) && text[span.end..].starts_with(". ");
    let is_idiom = ["one", "One", "first", "一", "十分"].iter().any(|word| rest.starts_with(word));
    number.plain().filter(|_| !(is_bullet || is_idiom || before.ends_with('[')))
}

fn labels(shape: &Shape) -> impl Iterator<Item = &str> {
    let choice = if let Kind::Enum(choice) = &shape.kind { Some(choice) } else { None };
    choice.into_iter().flat_map(|own| own.tagged()).filter(|label| !label.other).map(|label| &*label.name)
}

/// `4.50` as `4.5`.
fn without_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}
