use super::string::plain_run;
use super::trivia::Next;
use super::{Context, Fits, Halt, Hint, Parser};
use crate::repair::trail::Place;
use crate::repair::{RepairKind, names};
use crate::shape::Kind;
use crate::tape::{Node, Tag};

/// How a list of numbers spaces its commas. `[1,234, 5,678]` is valid JSON, but hardly four numbers.
#[derive(Default)]
struct Commas {
    spaced: bool,
    wrapped: bool,
    /// Three numbers of three digits stand together, as in a table whose lines are wrapped.
    in_rows: bool,
    /// Not every number has three digits, as the corners of a box or the parts of a colour have.
    uneven: bool,
    tight: bool,
    /// A comma with no space after it can only be a separator.
    proven: bool,
    /// One is followed by the likes of `000`, which is no number of its own.
    zeros: bool,
}

impl<'s, 'a> Parser<'s, '_, 'a> {
    pub(super) fn list(&mut self, hint: Hint<'s>, context: Context<'_>, width: usize, closer: u8) -> Fits {
        let opened = self.open(width, closer)?;
        let item = hint.item();
        let mut commas = Commas::default();
        let mut count = 0;
        let mut fits = matches!(hint.shape.kind, Kind::List { unique: false, .. });
        let mut next = self.first()?;
        self.trail.enter(Place::Index(0));
        while next == Next::More {
            let key = if count > 0 && self.peek() == b'"' { self.key_among_items() } else { None };
            let is_key_of = |shape| key.is_some_and(|key| names::under_key(shape, key).is_some());
            let has_lost_opener = is_key_of(item.shape);
            if !has_lost_opener && matches!(context, Context::Member(parent) if is_key_of(parent)) {
                next = self.close_before_comma("]");
                break;
            }
            self.trail.advance(Place::Index(count));
            let start = self.pos;
            let read = match has_lost_opener {
                true => self.item_without_opener(item, context),
                false => self.value(item, Context::Item),
            };
            match read {
                Ok(item_fits) => fits &= item_fits,
                Err(Halt::Cut) if self.partial => {
                    next = Next::Ended;
                    break;
                }
                Err(halt) => return Err(halt),
            }
            if item.is_number() {
                commas.uneven |= self.pos - start != 3 + usize::from(self.byte(start) == b'-');
                if count > 0 {
                    commas.see(&self.src.as_bytes()[..self.pos], start, item);
                }
            }
            count += 1;
            next = self.next(closer)?;
        }
        self.trail.leave();
        if next == Next::Ended && !self.partial {
            return Err(Halt::Cut);
        }
        if commas.may_be_inside_numbers() {
            return Err(Halt::Ambiguous(&"numbers with no commas inside them"));
        }
        let mut node = Node { open: next == Next::Ended, ..Node::new(Tag::List, count, 0) };
        node.fits = fits && !node.open && hint.allows(node, self.text);
        Ok(self.close(opened, node))
    }

    /// The key in quotes that stands where an item should, which shows that a bracket is lost.
    #[inline]
    fn key_among_items(&self) -> Option<&'a str> {
        let end = plain_run(self.src.as_bytes(), self.pos + 1, b'"');
        (self.byte(end) == b'"' && self.byte(end + 1) == b':').then(|| &self.src[self.pos + 1..end])
    }

    #[cold]
    fn item_without_opener(&mut self, item: Hint<'s>, context: Context<'_>) -> Fits {
        const UNCLEAR: Halt = Halt::Ambiguous(&"each item in its own braces");
        let key = self.key_among_items().unwrap_or_default();
        // The key may as well follow a list that has lost its closer, or an item that was closed too early.
        let is_parents =
            matches!(context, Context::Member(parent) if names::under_key(parent, key).is_some());
        let Kind::Struct(record) = &item.shape.kind else { return Err(UNCLEAR) };
        let is_first = record.fields.first().is_some_and(|first| first.name == key);
        if is_parents || !is_first {
            return Err(UNCLEAR);
        }
        self.repair(RepairKind::Bracket, "", "{");
        self.object::<b'}'>(item, 0)
    }
}

impl Commas {
    fn may_be_inside_numbers(&self) -> bool {
        let is_mixed = self.tight && (self.spaced || (self.wrapped && !self.in_rows));
        self.zeros || (is_mixed && self.uneven && !self.proven)
    }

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
        let may_be_group = digits == 3 && lead <= 3 && before[before.len() - 1 - lead] != b'0';
        // In one number, only a group of three digits stands between a point and a comma, as in `1.234,56`.
        let follows_fraction = before.iter().rev().nth(lead + 1) == Some(&b'.');
        let are_two_fractions = follows_fraction && (lead != 3 || token.contains(&b'.'));
        self.proven |= lead == 0 || digits == 0 || (is_whole && !may_be_group) || are_two_fractions;
        self.zeros |= lead > 0 && digits > 1 && token.starts_with(b"0");
    }
}
