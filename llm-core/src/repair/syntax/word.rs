//! Numbers, literals and other unquoted values.

use super::lookahead::{Continues, comment_len, continues, window};
use super::{Context, Fits, Halt, Hint, Parser, call_at, key_at, starts_quoted};
use crate::notation::is_blank;
use crate::repair::{RepairKind, elision, names};

use crate::shape::Kind;
use crate::tape::{Node, Tag};
use std::mem::take;

/// The length of the JSON number that starts `bytes`, or 0.
fn number_len(bytes: &[u8]) -> usize {
    let digits = |from: usize| {
        from + bytes.get(from..).unwrap_or_default().iter().take_while(|byte| byte.is_ascii_digit()).count()
    };
    let sign = usize::from(bytes.first() == Some(&b'-'));
    let mut end = if bytes.get(sign) == Some(&b'0') { sign + 1 } else { digits(sign) };
    if end == sign {
        return 0;
    }
    if let [b'.', b'0'..=b'9', ..] = bytes[end..] {
        end = digits(end + 1);
    }
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(end + 2),
        _ => end,
    }
}

pub fn classify(word: &str) -> Tag {
    match word {
        "null" => Tag::Null,
        "true" => Tag::True,
        "false" => Tag::False,
        _ if number_len(word.as_bytes()) == word.len() => Tag::Number,
        _ => Tag::Word,
    }
}

impl<'s> Parser<'s, '_, '_> {
    /// A value that starts like a number.
    #[inline(always)]
    pub(super) fn number(&mut self, hint: Hint<'s>, context: Context<'_>) -> Fits {
        let start = self.pos;
        let first = start + usize::from(self.peek() == b'-');
        let mut end = first;
        let mut whole = 0_u64;
        while let digit @ b'0'..=b'9' = self.byte(end) {
            whole = whole.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            end += 1;
        }
        let digits = end - first;
        if self.byte(end) == b'.' && self.byte(end + 1).is_ascii_digit() {
            end += 2;
            while self.byte(end).is_ascii_digit() {
                end += 1;
            }
        }
        let is_over = match self.byte(end) {
            b'}' | b']' | b'\n' | b'\r' => true,
            b',' => matches!(context, Context::Item) || !matches!(self.byte(end + 1), b'0'..=b'9' | 0),
            _ => false,
        };
        if !is_over || !(1..19).contains(&digits) || (digits > 1 && self.byte(first) == b'0') {
            return self.word(hint, context);
        }
        let mut node = Node::new(Tag::Number, start, end - start);
        node.fits = match hint.shape.kind {
            Kind::Integer { min, max, nonzero } if end == first + digits => {
                let signed = if first > start { -i128::from(whole) } else { i128::from(whole) };
                let is_held = match (first > start, whole) {
                    (negative, 0) => !negative && !nonzero,
                    (false, _) => u128::from(whole) <= max,
                    (true, _) => signed >= min,
                };
                is_held && hint.allows_whole(signed, node, self.text)
            }
            Kind::Float { .. } => end - start < 36 && hint.allows(node, self.text),
            _ => false,
        };
        self.nodes.push(node);
        self.pos = end;
        Ok(node.fits)
    }

    /// A value that starts like `true`, `false` or `null`.
    #[inline(always)]
    pub(super) fn literal(&mut self, hint: Hint<'s>, context: Context<'_>) -> Fits {
        let (tag, len) = match self.src.as_bytes()[self.pos..] {
            [b't', b'r', b'u', b'e', b',' | b'}' | b']' | b'\n', ..] => (Tag::True, 4),
            [b'f', b'a', b'l', b's', b'e', b',' | b'}' | b']' | b'\n', ..] => (Tag::False, 5),
            [b'n', b'u', b'l', b'l', b',' | b'}' | b']' | b'\n', ..] => (Tag::Null, 4),
            _ => return self.word(hint, context),
        };
        self.pos += len;
        Ok(self.scalar(Node::new(tag, self.pos - len, len), hint))
    }

    /// A value that starts like `True`, `False` or `None`. Only the type can say that such a word is no text.
    pub(super) fn python_literal(&mut self, hint: Hint<'s>, context: Context<'_>) -> Fits {
        let is_bool = matches!(hint.shape.kind, Kind::Bool);
        let may_be_label = matches!(hint.shape.kind, Kind::Enum(_));
        let (tag, python, json) = match self.src.as_bytes()[self.pos..] {
            [b'T', b'r', b'u', b'e', b',' | b'}' | b']' | b'\n', ..] if is_bool => {
                (Tag::True, "True", "true")
            }
            [b'F', b'a', b'l', b's', b'e', b',' | b'}' | b']' | b'\n', ..] if is_bool => {
                (Tag::False, "False", "false")
            }
            [b'N', b'o', b'n', b'e', b',' | b'}' | b']' | b'\n', ..] if !may_be_label => {
                (Tag::Null, "None", "null")
            }
            _ => return self.word(hint, context),
        };
        let node = Node::new(tag, self.pos, python.len());
        if !hint.fits(node, self.text) {
            return self.word(hint, context);
        }
        self.repair(RepairKind::Literal, python, json);
        self.pos += python.len();
        Ok(self.scalar(node, hint))
    }

    #[inline(never)]
    pub(super) fn word(&mut self, hint: Hint<'s>, context: Context<'_>) -> Fits {
        let start = self.pos;
        let rest = self.rest();
        if let Some((head, _)) = call_at(rest).filter(|_| !hint.is_text()) {
            self.repair(RepairKind::Call, &rest[..head], "{");
            return self.object::<b')'>(hint, head);
        }
        if let Some((len, quote)) = self.text_without_opener(hint, context) {
            let node = Node::new(Tag::String, start, len);
            self.pos += len + quote.len_utf8();
            self.requoted(RepairKind::Quotes, start, node);
            return Ok(self.scalar(node, hint));
        }
        let len = self.word_len(hint, context)?;
        let word = rest[..len].trim_end_matches(is_blank);
        if word.is_empty() {
            return Err(if self.at_end() { Halt::Cut } else { Halt::Broken(&"a value") });
        }
        let tag = classify(word);
        let is_bare_item = tag == Tag::Word && matches!(context, Context::Item);
        // Among texts in quotes, a word without them is a remark, such as `usw.`
        let follows_text = hint.is_text() && self.nodes.last().is_some_and(|last| last.tag == Tag::String);
        if is_bare_item && ((follows_text && word != "None") || elision::AS_ITEM.is_in(word)) {
            return Err(Halt::Elided);
        }
        self.pos += len;
        let is_whole_literal = matches!(tag, Tag::True | Tag::False) && matches!(hint.shape.kind, Kind::Bool);
        let is_last = matches!(self.rest(), "" | "`" | "``" | ",");
        if is_last && !is_whole_literal && !matches!(context, Context::Root) {
            self.pos = self.src.len();
            return Err(Halt::Cut);
        }
        let is_spaced = word.contains(' ') && word.starts_with(is_digit) && word.ends_with(is_digit);
        if is_bare_item && hint.is_number() && is_spaced {
            return Err(Halt::Ambiguous(&"numbers with commas between them and no spaces inside them"));
        }
        Ok(self.scalar(Node::new(tag, start, word.len()), hint))
    }

    /// The length and the closing quote of a text that has lost its opening quote, as in `"name": bolt",`.
    fn text_without_opener(&self, hint: Hint<'_>, context: Context<'_>) -> Option<(usize, char)> {
        matches!(hint.shape.kind, Kind::String | Kind::Enum(_)).then_some(())?;
        // It is the quote that closes the key, or JSON's own.
        let key = self.src[..self.pos].trim_end().strip_suffix([':', '：']);
        let quote = key.and_then(|key| key.chars().next_back()).filter(|last| "'”".contains(*last));
        let quote = quote.unwrap_or('"');
        let is_structure = |char| "\"“'\\\n:：={}[]".contains(char) && (char != '\'' || quote == '\'');
        let rest = self.rest();
        let (text, after) = rest.split_at(window(rest).find(|char| char == quote || is_structure(char))?);
        let after = after.strip_prefix(quote)?;
        let follows_word = self.nodes.last().is_some_and(|last| last.tag == Tag::Word);
        // After a digit, the quote may be an inch mark. In a list, a comma may part two items.
        let is_plain = text.ends_with(|last: char| !last.is_whitespace() && !is_digit(last) && last != ',')
            && !text.starts_with([',', '，'])
            && classify(text) == Tag::Word
            && (key.is_some() || !(follows_word || text.contains([',', '，', '、'])));
        (is_plain && continues(after, context) == Continues::Yes).then_some((text.len(), quote))
    }

    /// Where an unquoted value ends.
    fn word_len(&mut self, hint: Hint<'_>, context: Context<'_>) -> Result<usize, Halt> {
        let rest = self.rest();
        let in_object = matches!(context, Context::Member(_));
        let mut is_first_gap = true;
        for (at, char) in rest.char_indices() {
            let word = &rest[..at];
            let after = &rest[at + char.len_utf8()..];
            let is_in_number = word.ends_with(is_digit) && after.starts_with(is_digit);
            let halt = match char {
                // `48,000` in an object, where a number cannot be a key.
                ',' | '，' if in_object && is_in_number && key_at(after).is_none() => continue,
                '，' | '、' | ';' | '；' if in_object && !ends_member(after) => continue,
                '，' | '、' | ';' | '；' if !in_object && hint.is_text() => {
                    Halt::Ambiguous(&"each item in quotes")
                }
                ',' | '，' | '、' | ';' | '；' | '}' | ']' | '｝' | '］' | '\n' | '\r' => return Ok(at),
                '\\' if after.starts_with('n') && classify(word) != Tag::Word && at > 0 && at < 64 => {
                    return Ok(at);
                }
                ')' if self.closers[0] == b')' => return Ok(at),
                '】' if !word.contains('【') => return Ok(at),
                '/' | '#' if at > 0 && comment_len(&rest[at..rest.floor_char_boundary(at + 4)]).is_some() => {
                    let is_text = hint.is_text() && classify(word.trim_end()) == Tag::Word;
                    match word.chars().next_back() {
                        Some(' ') if is_text => Halt::Ambiguous(&"text in quotes"),
                        last if is_text || last == Some(':') => continue,
                        _ => return Ok(at),
                    }
                }
                ' ' | '\t' if take(&mut is_first_gap) && starts_next(word, after, hint, context) => {
                    return Ok(at);
                }
                // A key inside the text means a missing comma, or a colon that is text.
                ':' | '：' | '='
                    if !word.ends_with(is_digit)
                        && (char == '：' || after.starts_with(' ') || names_a_field(word, context)) =>
                {
                    Halt::Ambiguous(&"text in quotes, and commas between members")
                }
                '"' | '{' | '[' | '`' => Halt::Broken(&"a value"),
                _ => continue,
            };
            self.pos += at;
            return Err(halt);
        }
        Ok(rest.len())
    }
}

fn is_digit(char: char) -> bool {
    char.is_ascii_digit()
}

fn ends_member(after: &str) -> bool {
    let next = after.trim_start();
    next.starts_with(['}', '｝']) || next.is_empty() || key_at(next).is_some()
}

/// Whether a literal is followed by the next member or item with no comma between.
fn starts_next(word: &str, next: &str, hint: Hint<'_>, context: Context<'_>) -> bool {
    let next = next.trim_start_matches([' ', '\t']);
    match context {
        _ if word.is_empty() || classify(word) == Tag::Word => false,
        // In `5 kg note: …` the key is not `kg note`.
        Context::Member(object) => key_at(next).is_some_and(|(key, _)| {
            starts_quoted(next) || names::under_key(names::record_of(object), key).is_some()
        }),
        // Three digits may be a group of the same number.
        Context::Item => {
            hint.is_number() && !matches!(next.bytes().take_while(u8::is_ascii_digit).count(), 0 | 3)
        }
        Context::Root => false,
    }
}

/// Whether text ends with the name of a field, or with its last words.
fn names_a_field(word: &str, context: Context<'_>) -> bool {
    let Context::Member(object) = context else { return false };
    let tail = &word[word.ceil_char_boundary(word.len().saturating_sub(64))..];
    names::under_key(names::record_of(object), tail.trim_end().rsplit(' ').next().unwrap_or(tail)).is_some()
}
