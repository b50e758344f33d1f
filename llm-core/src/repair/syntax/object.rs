use super::lookahead::{bare_key_len, key_at};
use super::quotes::Quotes;
use super::trivia::Next;
use super::{Context, Fits, Halt, Hint, Key, Parser};
use crate::repair::repairs::Excerpt::{Plain, Quoted};
use crate::repair::trail::Place;
use crate::repair::{RepairKind, elision, names};
use crate::shape::{Field, Kind, Presence, Shape};
use crate::tape::{Node, Tag};

/// Follows whether an object's keys are exactly its struct's, in order, with only `Option`s left out.
struct Fields<'s> {
    all: &'s [Field],
    /// Those after the last one seen.
    left: &'s [Field],
    exact: bool,
}

impl<'s> Parser<'s, '_, '_> {
    pub(super) fn object<const CLOSER: u8>(&mut self, hint: Hint<'s>, width: usize) -> Fits {
        let opened = self.open(width, CLOSER)?;
        let mut next = self.first()?;
        if next == Next::More && self.peek() == b'{' {
            return self.doubled(hint, opened);
        }
        let record = if let Kind::Struct(record) = &hint.shape.kind { Some(record) } else { None };
        let all = record.map_or(&[][..], |record| &record.fields);
        let mut fields = Fields { all, left: all, exact: record.is_some_and(|own| own.flattened.is_empty()) };
        let mut count = 0;
        let mut fits = true;
        while next == Next::More {
            let whole = self.nodes.len();
            match self.member(hint, &mut fields) {
                Ok(member_fits) => fits &= member_fits,
                Err(Halt::Cut) if self.partial => {
                    self.nodes.truncate(whole);
                    next = Next::Ended;
                    break;
                }
                Err(halt) => return Err(halt),
            }
            count += 1;
            next = self.next(CLOSER)?;
        }
        if let Some(at) = self.gap.take().filter(|_| all.is_empty() || count < all.len()) {
            self.pos = at;
            return Err(Halt::Elided);
        }
        let mut node = Node { open: next == Next::Ended, ..Node::new(Tag::Object, count, 0) };
        if node.open {
            self.repair(RepairKind::Bracket, "", "}");
        }
        node.fits =
            fits && fields.exact && !node.open && all_optional(fields.left) && hint.allows(node, self.text);
        Ok(self.close(opened, node))
    }

    /// `{{…}}`, as a prompt template spells `{…}`.
    #[cold]
    fn doubled(&mut self, hint: Hint<'s>, opened: (usize, u8)) -> Fits {
        self.nodes.pop();
        let fits = self.object::<b'}'>(hint, 1)?;
        if self.first()? == Next::More {
            return Err(Halt::Broken(&"`}`"));
        }
        self.repair(RepairKind::Bracket, "{{…}}", "{…}");
        let inner = self.nodes[opened.0];
        Ok(self.close(opened, inner) && fits)
    }

    #[inline(always)]
    fn member(&mut self, object: Hint<'s>, fields: &mut Fields<'s>) -> Fits {
        let hint = match fields.left.split_first() {
            Some((field, left)) if self.take_key(field) => {
                fields.left = left;
                Hint::new(&field.shape, object.sure)
            }
            _ => self.any_key(object, fields)?,
        };
        // One space is all that most colons have after them.
        if self.peek() == b' ' {
            self.pos += 1;
        }
        self.skip()?;
        let fits = self.value(hint, Context::Member(object.shape))?;
        self.trail.leave();
        Ok(fits)
    }

    /// Reads `"name":`, `'name':` or `name:` if it is next. Models mostly write fields in order.
    #[inline(always)]
    fn take_key(&mut self, field: &'s Field) -> bool {
        match self.peek() {
            b'"' => self.take_key_in(b"\"", None, field),
            b'\'' => self.take_key_in(b"'", Some(RepairKind::Quotes), field),
            _ => self.take_key_in(b"", Some(RepairKind::Unquoted), field),
        }
    }

    #[inline(always)]
    fn take_key_in(&mut self, quote: &[u8], repair: Option<RepairKind>, field: &'s Field) -> bool {
        let name = field.name.as_bytes();
        let start = self.pos + quote.len();
        let colon = start + name.len() + quote.len();
        let Some([written @ .., b':']) = self.src.as_bytes().get(start..colon + 1) else { return false };
        if !(field.plain && written.strip_suffix(quote).is_some_and(|key| same_bytes(key, name))) {
            return false;
        }
        self.nodes.push(Node { fits: true, ..Node::new(Tag::Key, start, name.len()) });
        self.trail.enter(Place::Field(&field.name));
        if let Some(kind) = repair {
            let written = if quote.is_empty() { &field.name } else { &self.src[self.pos..colon] };
            self.trail.record(self.text, kind, Plain(written), Quoted(&field.name));
        }
        self.pos = colon + 1;
        true
    }

    fn any_key(&mut self, object: Hint<'s>, fields: &mut Fields<'s>) -> Result<Hint<'s>, Halt> {
        let start = self.pos;
        let (key, repair) = self.key(object)?;
        let name = self.text.of(key);
        let (place, hint) = match fields.take(name) {
            Some(field) => (Place::Field(&field.name), Some(Hint::new(&field.shape, object.sure))),
            None => {
                let similar = names::field(fields.all, name).map(|at| &fields.all[at]);
                let place = similar.map_or(Place::Key(key), |field| Place::Field(&field.name));
                let hint = similar.map(|field| Hint::guess(&field.shape)).or_else(|| object.member(name));
                let is_symbol = name.len() < 8 && !name.contains(char::is_alphanumeric);
                if hint.is_none() && is_symbol && elision::AS_ITEM.is_in(name) {
                    self.pos = start;
                    return Err(Halt::Elided);
                }
                self.has_strays |= !matches!(object.shape.kind, Kind::Map { .. });
                (place, hint)
            }
        };
        self.trail.enter(place);
        if let Some(kind) = repair {
            self.requoted(kind, start, key);
        }
        self.colon(start, repair != Some(RepairKind::Unquoted) && hint.is_some())?;
        self.nodes.push(key);
        // An unknown key may hold the answer, so its object has this one's shape.
        Ok(hint.unwrap_or_else(|| {
            Hint::guess(if matches!(self.skip_space(), b'{' | b'[') { object.shape } else { Shape::any() })
        }))
    }

    #[inline(always)]
    pub(super) fn key(&mut self, object: Hint<'s>) -> Result<Key, Halt> {
        let rest = self.rest();
        let lead = usize::from(self.peek() == b'"');
        let (name, after) = rest[lead..].split_at(bare_key_len(&rest[lead..]));
        // One of its two quotes is lost: `qty": 4` or `"qty: 4`.
        let has_slipped = after.starts_with(if lead == 0 { "\":" } else { ": " })
            && names::exact_field(object.shape, name).is_some()
            && (lead == 0 || key_at(rest).is_none());
        if !has_slipped && let Some(quotes) = Quotes::at(rest) {
            return self.quoted_key(quotes, object);
        } else if name.is_empty() {
            return Err(if rest.starts_with(['.', '…']) { Halt::Elided } else { Halt::Broken(&"a key") });
        }
        let key = Node::new(Tag::Key, self.pos + lead, name.len());
        self.pos += name.len() + usize::from(has_slipped);
        Ok((key, Some(RepairKind::Unquoted)))
    }

    #[inline(always)]
    fn colon(&mut self, key_start: usize, may_be_missing: bool) -> Result<(), Halt> {
        if self.peek() == b':' {
            self.pos += 1;
            return Ok(());
        }
        let key_end = self.pos;
        let next = self.skip()?;
        let rest = self.rest();
        match [":", "：", "=>", "="].into_iter().find(|sign| rest.starts_with(sign)) {
            Some(":") => self.pos += 1,
            Some(sign) => {
                self.repair(RepairKind::Punctuation, sign, ":");
                self.pos += sign.len();
            }
            None if self.at_end() => return Err(Halt::Cut),
            None if may_be_missing && self.pos > key_end && b"\"0123456789[{".contains(&next) => {
                self.repair(RepairKind::Punctuation, "", ":");
            }
            None if elision::AS_ITEM.is_in(&self.src[key_start..key_end]) => return Err(Halt::Elided),
            None => return Err(Halt::Broken(&"a colon after the key")),
        }
        Ok(())
    }
}

impl<'s> Fields<'s> {
    #[inline(always)]
    fn take(&mut self, key: &str) -> Option<&'s Field> {
        let Some(at) = self.left.iter().position(|field| field.name == key) else {
            self.exact = false;
            return self.all.iter().find(|field| field.name == key);
        };
        let skipped = &self.left[..at];
        let field = &self.left[at];
        self.exact &= all_optional(skipped);
        self.left = &self.left[at + 1..];
        Some(field)
    }
}

#[inline(always)]
fn all_optional(fields: &[Field]) -> bool {
    fields.iter().all(|field| field.presence == Presence::Optional)
}

/// Compares slices of one length. Names are short, so two overlapping words beat a call to `memcmp`.
#[inline(always)]
fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    match right.len() {
        ..4 => left.iter().zip(right).all(|(left, right)| left == right),
        4..=8 => {
            left.first_chunk::<4>() == right.first_chunk() && left.last_chunk::<4>() == right.last_chunk()
        }
        _ => left == right,
    }
}
