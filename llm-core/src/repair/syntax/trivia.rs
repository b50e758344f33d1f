//! What stands between values: blanks, comments, commas and closers.

use super::lookahead::{closer, comment_len};
use super::{Halt, Parser};
use crate::notation::is_blank;
use crate::repair::{RepairKind, elision};

/// What follows an opener or a value inside a container.
#[derive(Clone, Copy, PartialEq)]
pub enum Next {
    More,
    Closed,
    /// The reply ends first.
    Ended,
}

/// The position of the first byte from `at` on that is not JSON's white space.
#[inline(always)]
pub fn after_space(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(at) {
        at += 1;
        // Indentation, eight bytes at a time: each space becomes a zero byte.
        if let Some(chunk) = bytes[at..].first_chunk() {
            let others = u64::from_le_bytes(*chunk) ^ u64::from_le_bytes([b' '; 8]);
            at += others.trailing_zeros() as usize / 8;
        }
    }
    at
}

impl<'s> Parser<'s, '_, '_> {
    #[inline(always)]
    pub fn skip_space(&mut self) -> u8 {
        self.pos = after_space(self.src.as_bytes(), self.pos);
        self.peek()
    }

    /// Moves to the next token, and gives its first byte.
    #[inline(always)]
    pub fn skip(&mut self) -> Result<u8, Halt> {
        const MAY_BE_TRIVIA: [bool; 256] = {
            let mut table = [true; 256];
            let mut byte = b'!';
            while byte < 0x7f {
                table[byte as usize] = matches!(byte, b'/' | b'#' | b'<' | b'\\');
                byte += 1;
            }
            table
        };
        if !MAY_BE_TRIVIA[usize::from(self.peek())] {
            return Ok(self.peek());
        }
        match self.skip_space() {
            byte if MAY_BE_TRIVIA[usize::from(byte)] => self.skip_trivia(),
            byte => Ok(byte),
        }
    }

    #[inline(never)]
    fn skip_trivia(&mut self) -> Result<u8, Halt> {
        let start = self.pos;
        let mut last_comment = None;
        loop {
            self.skip_space();
            let rest = self.rest();
            let blanks = rest.len() - rest.trim_start_matches(is_blank).len();
            let (kind, len) = match comment_len(rest) {
                Some(len) if elision::IN_COMMENT.is_in(&rest[..len]) => return Err(Halt::Elided),
                Some(len) => {
                    last_comment = Some((self.pos, &rest[..len]));
                    (RepairKind::Comment, len)
                }
                None if blanks > 0 => (RepairKind::Invisible, blanks),
                // A line break that was escaped once too often.
                None if let [b'\\', b'n' | b'r' | b't', ..] = rest.as_bytes() => (RepairKind::Invisible, 2),
                None => break,
            };
            self.repair(kind, &rest[..len], "");
            self.pos += len;
        }
        if let Some((at, comment)) = last_comment {
            let is_list = self.closers[0] == b']';
            let is_last = matches!(self.peek(), b']' | b'}');
            let before = self.src[..start].trim_end();
            let is_first = before.ends_with(['[', '{']);
            let has_own_line = self.src[before.len()..at].contains('\n');
            // A comment that is not beside an item or above one stands for items, in whatever language.
            let stands_for_data = match is_last {
                true if (is_first || !is_list) && elision::SAYS_EMPTY.is_in(comment) => false,
                true => is_first || has_own_line || (before.ends_with([',', '，']) && !self.is_annotated),
                false => is_list && has_own_line && !is_first && !self.is_annotated,
            };
            if stands_for_data && !is_list {
                self.gap = Some(at);
            } else if stands_for_data || (is_list && !is_first && elision::IN_PLACE_OF_DATA.is_in(comment)) {
                self.pos = at;
                return Err(Halt::Elided);
            }
        }
        self.is_annotated |= last_comment.is_some();
        Ok(self.peek())
    }

    /// Whether nothing of the answer is left. A fence ends it as the end of the reply does.
    pub fn at_end(&self) -> bool {
        self.pos >= self.src.len() || self.rest().starts_with("```")
    }

    /// Moves past an opener's blanks, or past the closer of an empty container.
    #[inline(always)]
    pub fn first(&mut self) -> Result<Next, Halt> {
        match self.skip()? {
            b'"' | b'\'' | b'{' | b'0'..=b'9' | b'a'..=b'z' => Ok(Next::More),
            _ if self.closers[0] == b'}' && self.rest().starts_with([',', '，']) => self.after_comma(),
            _ => Ok(self.end_of_container().unwrap_or(Next::More)),
        }
    }

    /// Moves past the comma or the closer after a value.
    #[inline(always)]
    pub fn next(&mut self, closer: u8) -> Result<Next, Halt> {
        // Most often a comma follows at once, and then a key or an item.
        if self.peek() == b',' {
            let next = after_space(self.src.as_bytes(), self.pos + 1);
            let first = self.byte(next);
            if matches!(first, b'"' | b'\'' | b'0'..=b'9' | b'a'..=b'z') || (first, closer) == (b'{', b']') {
                self.pos = next;
                return Ok(Next::More);
            }
        }
        match self.skip()? {
            b',' => {
                self.pos += 1;
                self.skip()?;
                self.after_comma()
            }
            byte if byte == closer => {
                self.pos += 1;
                Ok(Next::Closed)
            }
            _ => self.no_comma(),
        }
    }

    fn after_comma(&mut self) -> Result<Next, Halt> {
        // In a list, a second comma marks a hole.
        while let Some(after) = self.rest().strip_prefix([',', '，']).filter(|_| self.closers[0] == b'}') {
            self.repair(RepairKind::Comma, ",", "");
            self.pos = self.src.len() - after.len();
            self.skip()?;
        }
        if self.is_at_next_item() {
            return Ok(self.close_item());
        }
        let next = self.end_of_container();
        if next == Some(Next::Closed) {
            self.repair(RepairKind::Comma, ",", "");
        }
        Ok(next.unwrap_or(Next::More))
    }

    /// Whether an object starts where an item of a list needs a key.
    fn is_at_next_item(&self) -> bool {
        self.peek() == b'{' && self.closers == [b'}', b']']
    }

    fn close_item(&mut self) -> Next {
        self.has_closed_item = true;
        self.close_before_comma("}")
    }

    /// Supplies a lost closer. The comma that was just passed belongs to the parent.
    pub fn close_before_comma(&mut self, closer: &str) -> Next {
        self.repair(RepairKind::Bracket, "", closer);
        let before = self.src[..self.pos].trim_end();
        self.pos = before.strip_suffix([',', '，']).map_or(self.pos, str::len);
        Next::Closed
    }

    #[inline(never)]
    fn no_comma(&mut self) -> Result<Next, Halt> {
        let rest = self.rest();
        if self.is_at_next_item() {
            return Ok(self.close_item());
        } else if self.has_closed_item && self.closers[0] == b']' && rest.starts_with('}') {
            return Err(Halt::Ambiguous(&"a key before each object inside another"));
        }
        // Near the root, `}}, {` and `}}]` have no reading but that one brace is too many.
        let is_in_list = self.closers[0] == b']' && self.max_depth - self.levels <= 2;
        let after = rest.strip_prefix('}').filter(|_| is_in_list).unwrap_or_default().trim_start();
        let goes_on =
            after.strip_prefix(',').map_or(after.starts_with(']'), |item| item.trim_start().starts_with('{'));
        if goes_on && self.src[..self.pos].trim_end().ends_with('}') {
            self.repair(RepairKind::Bracket, "}", "");
            self.pos += 1;
            return self.next(b']');
        } else if let Some(next) = self.end_of_container() {
            return Ok(next);
        } else if let Some(after) = rest.strip_prefix(['，', '、', ';', '；']) {
            self.repair(RepairKind::Punctuation, &rest[..rest.len() - after.len()], ",");
            self.pos = self.src.len() - after.len();
            self.skip()?;
            return self.after_comma();
        } else if self.may_omit_comma() {
            self.repair(RepairKind::Comma, "", ",");
            return Ok(Next::More);
        }
        let is_elision = elision::AS_ITEM.is_in(&rest[..rest.floor_char_boundary(16)]);
        Err(if is_elision { Halt::Elided } else { Halt::Broken(&"a comma or a closing bracket") })
    }

    /// Whether what follows is plainly the next member or item, and not a remark on the last.
    fn may_omit_comma(&self) -> bool {
        let before = &self.src[..self.pos];
        let rest = self.rest();
        if self.closers[0] == b'}' {
            return super::key_at(rest).is_some();
        }
        let last = before.trim_end();
        let is_spaced = before.ends_with(char::is_whitespace);
        let is_number = |char: char| char.is_ascii_digit() || char == '-';
        (rest.starts_with(['{', '[']) && (last.ends_with(['}', ']']) || self.has_closed_item))
            || (super::starts_quoted(rest) && is_spaced && !last.ends_with(char::is_alphanumeric))
            || (rest.starts_with(is_number) && is_spaced && last.ends_with(is_number))
    }

    #[inline]
    fn end_of_container(&mut self) -> Option<Next> {
        if self.peek() == self.closers[0] {
            self.pos += 1;
            return Some(Next::Closed);
        }
        let Some(char) = self.rest().chars().next().filter(|_| !self.at_end()) else {
            return Some(Next::Ended);
        };
        let [own, parents] = self.closers;
        let mut spelled = [0; 4];
        let spelled = &*char::from(own).encode_utf8(&mut spelled);
        // The last bracket of the reply closes the root, unless it only repeats the one before.
        let before = &self.src[..self.pos];
        let after = &self.rest()[char.len_utf8()..];
        let is_last = || self.max_depth - self.levels == 1 && matches!(after.trim(), "" | "```");
        let is_final = || is_last() && !before.trim_end().ends_with([char, ',', '[', '{']);
        match closer(char)? {
            found if found == own || (found != b')' && is_final()) => {
                self.repair(RepairKind::Punctuation, &self.rest()[..char.len_utf8()], spelled);
                self.pos += char.len_utf8();
            }
            found if found == parents => self.repair(RepairKind::Bracket, "", spelled),
            _ => return None,
        }
        Some(Next::Closed)
    }
}
