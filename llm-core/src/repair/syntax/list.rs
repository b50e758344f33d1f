use super::trivia::Next;
use super::{Context, Fits, Halt, Hint, Parser};
use crate::repair::RepairKind;
use crate::repair::trail::Place;
use crate::shape::Kind;
use crate::tape::{Node, Tag};

/// How a list of numbers spaces its commas. `[1,234, 5,678]` is valid JSON, but hardly four numbers.
#[derive(Default)]
struct Commas {
    spaced: bool,
    wrapped: bool,
    /// Three numbers of three digits stand together, as in a table whose lines are wrapped.
    in_rows: bool,
    tight: bool,
    /// A comma with no space after it can only be a separator.
    proven: bool,
    /// One is followed by the likes of `000`, which is no number of its own.
    zeros: bool,
}

impl<'s> Parser<'s, '_, '_> {
    pub(super) fn list(&mut self, hint: Hint<'s>, width: usize, closer: u8) -> Fits {
        let opened = self.open(width, closer)?;
        let item = hint.item();
        let mut commas = Commas::default();
        let mut count = 0;
        let mut fits = matches!(hint.shape.kind, Kind::List { unique: false, .. });
        let mut next = self.first()?;
        self.trail.enter(Place::Index(0));
        while next == Next::More {
            self.trail.advance(Place::Index(count));
            let start = self.pos;
            match self.value(item, Context::Item) {
                Ok(item_fits) => fits &= item_fits,
                Err(Halt::Cut) if self.partial => {
                    next = Next::Ended;
                    break;
                }
                Err(halt) => return Err(halt),
            }
            if item.is_number() && count > 0 {
                commas.see(&self.src.as_bytes()[..self.pos], start, item);
            }
            count += 1;
            next = self.next(closer)?;
        }
        self.trail.leave();
        if next == Next::Ended && !self.partial {
            return Err(Halt::Cut);
        }
        if commas.zeros
            || ((commas.spaced || (commas.wrapped && !commas.in_rows)) && commas.tight && !commas.proven)
        {
            return Err(Halt::Ambiguous(&"numbers with no commas inside them"));
        }
        let mut node = Node { open: next == Next::Ended, ..Node::new(Tag::List, count, 0) };
        node.fits = fits && !node.open && hint.allows(node, self.text);
        Ok(self.close(opened, node))
    }

    /// After a record where a list is wanted, reads any that follow it as the rest of that list.
    pub fn more_records(&mut self, hint: Hint<'s>, mut start: usize) -> Result<(), Halt> {
        let mut count = 1;
        loop {
            let rest = self.rest();
            let is_bullet =
                |char: char| char.is_whitespace() || char.is_ascii_digit() || "-*•.)、".contains(char);
            let next = rest.trim_start().trim_start_matches([',', '，']).trim_start_matches(is_bullet);
            let fenced = next.strip_prefix("```").and_then(|fence| fence.trim_start().strip_prefix("```"));
            // The same record in a second fence may be the answer again.
            let next = match fenced.map(|fence| fence.trim_start_matches(char::is_alphabetic).trim_start()) {
                Some(next) if next.starts_with(&self.src[start..self.pos]) => {
                    return Err(Halt::Ambiguous(&"one list"));
                }
                fenced => fenced.unwrap_or(next),
            };
            if !next.starts_with('{') {
                break;
            }
            if rest[..rest.len() - next.len()].contains("..") {
                return Err(Halt::Elided);
            }
            start = self.src.len() - next.len();
            self.pos = start;
            self.trail.enter(Place::Index(count));
            let at = self.nodes.len();
            self.value(Hint::guess(hint.item().shape), Context::Root)?;
            if self.nodes[at].open {
                return Err(Halt::Cut);
            }
            self.trail.leave();
            count += 1;
        }
        if count > 1 {
            self.repair(RepairKind::Lines, "{…} {…}", "[{…}, {…}]");
            self.nodes.insert(0, Node::new(Tag::List, count, self.nodes.len()));
        }
        Ok(())
    }
}

impl Commas {
    /// `text` ends with an item that begins at `start`.
    #[inline]
    fn see(&mut self, text: &[u8], start: usize, item: Hint<'_>) {
        let (before, token) = text.split_at(start);
        if !before.ends_with(b",") {
            *(if before.ends_with(b", ") { &mut self.spaced } else { &mut self.wrapped }) = true;
            return;
        }
        let digits = token.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let lead = before.iter().rev().skip(1).take_while(|byte| byte.is_ascii_digit()).count();
        let first = before.iter().rev().skip(5).take_while(|byte| byte.is_ascii_digit()).count();
        self.in_rows |= (first, lead, digits) == (3, 3, 3) && before[before.len() - 5] == b',';
        self.tight = true;
        let is_whole = matches!(item.shape.kind, Kind::Integer { .. });
        self.proven |= lead == 0 || digits == 0 || (is_whole && (digits != 3 || lead > 3));
        self.zeros |= lead > 0 && digits > 1 && token.starts_with(b"0");
    }
}
