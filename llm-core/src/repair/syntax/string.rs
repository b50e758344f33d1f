use super::escape::{self, Backslashes};
use super::lookahead::{Continues, bare_key_len, continues};
use super::quotes::{Inner, Quotes};
use super::trivia::after_space;
use super::{Context, Fits, Halt, Hint, Key, Parser};
use crate::repair::RepairKind;
use crate::shape::Kind;
use crate::tape::{Node, Tag};

/// The position of the first `quote`, backslash or control character from `at` on, or the end.
#[inline(always)]
pub(super) fn plain_run(bytes: &[u8], mut at: usize, quote: u8) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // Eight bytes at a time: subtracting sets the top bit of the first byte that is below the bound.
    let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word;
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        let stops = below(word, b' ')
            | below(word ^ (ONES * u64::from(quote)), 1)
            | below(word ^ (ONES * u64::from(b'\\')), 1);
        if stops & (ONES << 7) != 0 {
            return at + (stops & (ONES << 7)).trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while bytes.get(at).is_some_and(|&byte| byte >= b' ' && byte != quote && byte != b'\\') {
        at += 1;
    }
    at
}

impl<'s> Parser<'s, '_, '_> {
    /// A string that starts with JSON's own quote.
    #[inline(always)]
    pub(super) fn string(&mut self, hint: Hint<'s>, context: Context<'_>) -> Fits {
        match self.plain_string(b'"', context) {
            Some(node) => Ok(self.scalar(node, hint)),
            None => self.any_string(Quotes::at(self.rest()).unwrap_or(Quotes::JSON), hint, context),
        }
    }

    /// A string that starts with `'`.
    pub(super) fn single_quoted(&mut self, hint: Hint<'s>, context: Context<'_>) -> Fits {
        let start = self.pos;
        match self.plain_string(b'\'', context) {
            Some(node) => {
                self.requoted(RepairKind::Quotes, start, node);
                Ok(self.scalar(node, hint))
            }
            None => self.any_string(Quotes::at(self.rest()).unwrap_or(Quotes::SINGLE), hint, context),
        }
    }

    /// The common case: nothing to decode, and plainly over at its first quote.
    #[inline(always)]
    fn plain_string(&mut self, quote: u8, context: Context<'_>) -> Option<Node> {
        let bytes = self.src.as_bytes();
        let start = self.pos + 1;
        let end = plain_run(bytes, start, quote);
        let is_over = match bytes.get(end..)? {
            [first, ..] if *first != quote || matches!(context, Context::Root) => false,
            [_, b',', b'"', ..] | [_, b',', b' ', b'"', ..] | [_, b'}' | b']', ..] => true,
            [_, b',', ..] => {
                let next = after_space(bytes, end + 2);
                matches!(self.byte(next), b'"' | b'\'' | b'}' | b']')
                    || self.byte(next + bare_key_len(&self.src[next..])) == b':'
            }
            [_, ..] => matches!(self.byte(after_space(bytes, end + 1)), b'}' | b']'),
            [] => false,
        };
        is_over.then(|| {
            self.pos = end + 1;
            Node::new(Tag::String, start, end - start)
        })
    }

    #[inline(never)]
    pub(super) fn any_string(&mut self, quotes: Quotes, hint: Hint<'s>, context: Context<'_>) -> Fits {
        let opening = self.pos;
        let start = self.pos + quotes.opener.len();
        let is_free = hint.is_text() && hint.shape.rules.as_ref().is_none_or(|own| own.validators.is_empty());
        let (end, has_inner) = match self.find_end(quotes, context) {
            Err(Halt::Cut) if self.partial && is_free => return self.partial_string(start),
            found => found?,
        };
        let is_text = matches!(hint.shape.kind, Kind::String | Kind::Any);
        let (node, mended) = self.decode(Node::new(Tag::String, start, end - start), quotes, is_text)?;
        let repairs = [
            (RepairKind::Quotes, &self.src[opening..start] != "\"" || &self.src[end..self.pos] != "\""),
            (RepairKind::InnerQuote, has_inner),
            (RepairKind::Escape, mended),
        ];
        for (kind, _) in repairs.into_iter().filter(|(_, needed)| *needed) {
            self.requoted(kind, opening, node);
        }
        Ok(self.scalar(node, hint))
    }

    /// Moves past the quote that ends the string. Gives where its text ends, and whether it holds quotes.
    fn find_end(&mut self, quotes: Quotes, context: Context<'_>) -> Result<(usize, bool), Halt> {
        let src = self.src;
        let start = self.pos + quotes.opener.len();
        let mut inner = Inner::default();
        self.pos = start;
        while let Some((at, after)) = quotes.find_closer(src, self.pos) {
            let content = &src[start..at];
            let rest = &src[after..];
            let is_first = inner.quotes == 0;
            self.pos = after;
            if rest.trim_start().is_empty() && !matches!(context, Context::Root) {
                // With nothing after it, the quote may as well open a quotation.
                let may_open = content.is_empty() || content.ends_with([' ', ':', '：', '(', '=']);
                // A grammar that took an inner quote for the end leaves the model only blanks to write.
                let is_stuck = rest.len() > 16 || (inner.advance(content).is_ok() && inner.is_quoting());
                return if !is_first || may_open || is_stuck { Err(Halt::Cut) } else { Ok((at, false)) };
            }
            let ends_call = self.closers[0] == b')' && rest.trim_start().starts_with(')');
            let goes_on = if ends_call { Continues::Yes } else { continues(rest, context) };
            let closes_nested = || !quotes.opener.is_ascii() && content.contains(quotes.opener);
            if is_first && goes_on > Continues::No && !closes_nested() {
                return Ok((at, false));
            } else if is_first && let Some((end, after)) = slipped_end(content, &src[start..], context) {
                self.pos = start + after;
                return Ok((start + end, false));
            }
            inner.advance(content)?;
            match if rest.trim_start().is_empty() { Continues::Yes } else { goes_on } {
                _ if inner.is_embedded() || inner.is_quoting() => {}
                Continues::Yes => return Ok((at, !is_first)),
                Continues::Maybe => return Err(Inner::UNCLEAR),
                Continues::No => {}
            }
            inner.keep(content, &src[at..after], rest)?;
        }
        self.pos = src.len();
        let is_whole = inner.quotes > 0 && src.trim_end().ends_with(['}', ']', '`']);
        Err(if is_whole { Inner::UNCLEAR } else { Halt::Cut })
    }

    /// Text that is still being written.
    fn partial_string(&mut self, start: usize) -> Fits {
        // An escape may be half written, and a quote may turn out to be the end.
        let content = self.src[start..].trim_end_matches([' ', '"', '\'']);
        let decode = |cut| escape::decode(content.get(..content.len().checked_sub(cut)?)?, true).ok();
        let decoded = (0..13).filter_map(decode).find(|(_, kept)| *kept != Backslashes::SomeAreText);
        let node = self.text.add(Tag::String, &decoded.ok_or(Halt::Cut)?.0);
        self.nodes.push(Node { open: true, ..node });
        Ok(false)
    }

    pub(super) fn quoted_key(&mut self, quotes: Quotes, object: Hint<'_>) -> Result<Key, Halt> {
        let start = self.pos + quotes.opener.len();
        let end = plain_run(self.src.as_bytes(), start, b'"');
        if quotes.opener == "\"" && self.byte(end) == b'"' {
            self.pos = end + 1;
            return Ok((Node::new(Tag::Key, start, end - start), None));
        }
        let mut found = quotes.find_closer(self.src, start);
        // `'it's'`
        while let Some((_, after)) =
            found.filter(|(_, after)| quotes.opener == "'" && self.byte(*after).is_ascii_lowercase())
        {
            found = quotes.find_closer(self.src, after);
        }
        self.pos = found.map_or(self.src.len(), |(_, after)| after);
        let (end, _) = found.ok_or(Halt::Cut)?;
        let is_text = matches!(object.shape.kind, Kind::Map { .. } | Kind::Any);
        let (node, mended) = self.decode(Node::new(Tag::Key, start, end - start), quotes, is_text)?;
        match quotes.opener {
            _ if mended && self.src[start..end].contains('\n') => Err(Halt::Broken(&"a key on one line")),
            "\"" => Ok((node, mended.then_some(RepairKind::Escape))),
            _ => Ok((node, Some(RepairKind::Quotes))),
        }
    }

    /// Also tells whether the text was not as JSON wants it.
    fn decode(&mut self, raw: Node, quotes: Quotes, is_text: bool) -> Result<(Node, bool), Halt> {
        let content = self.text.of(raw);
        let has_controls = content.bytes().min().is_some_and(|least| least < b' ');
        if !content.contains('\\') {
            return Ok((raw, has_controls));
        } else if quotes.opener == "\\\"" {
            return Err(Halt::Ambiguous(&"JSON that is not escaped a second time"));
        }
        let (decoded, backslashes) = escape::decode(content, is_text)?;
        let mended = has_controls
            || backslashes == Backslashes::SomeAreText
            || (quotes.opener == "\"" && backslashes == Backslashes::Foreign);
        Ok((self.text.rewrite(raw, raw.tag, &decoded), mended))
    }
}

/// Where the text and the string end, if it was closed as in `"text”, "next": 1` or in `"blue?""]`.
fn slipped_end(content: &str, from_start: &str, context: Context<'_>) -> Option<(usize, usize)> {
    let curly = content.trim_end().strip_suffix([',', '，']).and_then(|text| text.strip_suffix('”'));
    let ends_text = content.ends_with(|last: char| last.is_alphabetic() || ".?!。？！".contains(last));
    let is_doubled = ends_text && from_start[content.len()..].starts_with("\"\"");
    let (text, closer) = curly.map(|text| (text, "”")).or(is_doubled.then_some((content, "\"\"")))?;
    let end = text.len() + closer.len();
    let is_quoting = text.contains(['"', '“', '„', '「', '{', '[']);
    (!is_quoting && continues(&from_start[end..], context) == Continues::Yes).then_some((text.len(), end))
}
