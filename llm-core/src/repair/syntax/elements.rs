//! XML elements that are named after fields, as in `<name>bolt</name><qty>4</qty>`.

use super::hint::Hint;
use super::lookahead::window;
use super::{Fits, Halt, Parser};
use crate::repair::trail::Place;
use crate::repair::{RepairKind, names};
use crate::shape::Shape;
use crate::tape::{Node, Tag};

/// What stands between `<` and `>` at the start of `text`, and the text after that.
pub fn tag_at(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('<')?;
    let (tag, _) = window(inside).split_once('>')?;
    Some((tag, &inside[tag.len() + 1..]))
}

/// Likewise for a tag that opens an element and has no attributes, which could be data.
fn opener_at(text: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| {
        name.starts_with(char::is_alphabetic)
            && name.chars().all(|char| char.is_alphanumeric() || "_-".contains(char))
    };
    tag_at(text).filter(|(tag, _)| is_name(name_of(tag)))
}

fn name_of(tag: &str) -> &str {
    tag.trim_end_matches(['/', ' '])
}

/// Whether `text` starts with an element for a field of `shape`, or with one around such for a list.
pub fn elements_at(text: &str, shape: &Shape) -> bool {
    let Some((tag, content)) = opener_at(text) else { return false };
    let content = content.trim_start();
    let Some(field) = names::under_key(names::record_of(shape), name_of(tag)) else {
        let record = names::record_of(shape);
        return Hint::guess(shape).is_list()
            && !Hint::guess(record).is_list()
            && elements_at(content, record);
    };
    // The tag may be the name of the type, around the whole answer.
    let holds_json = content.starts_with(['{', '[', '`']);
    let next = content.find('<').map_or("", |at| &content[at..]);
    match tag_at(next) {
        _ if tag.ends_with('/') => true,
        Some((closer, after)) if closer.strip_prefix('/') == Some(tag) => {
            !holds_json || opener_at(after.trim_start()).is_some()
        }
        _ => field.is_container() && opener_at(content).is_some(),
    }
}

impl<'s> Parser<'s, '_, '_> {
    /// Reads a run of elements: as an object, or as a list if they are not named after fields of its item.
    pub fn elements(&mut self, hint: Hint<'s>) -> Fits {
        self.repair(RepairKind::Call, self.rest(), "{…}");
        self.has_strays = true;
        let is_enclosed = opener_at(self.previous_tag()).is_some();
        self.siblings(hint)?;
        let rest = self.rest().trim_start();
        if rest.starts_with('<') && !rest.starts_with("</") {
            return Err(Halt::Broken(&"an element with no attributes"));
        }
        if is_enclosed && rest.is_empty() { Err(Halt::Cut) } else { Ok(false) }
    }

    /// The tag just before the present position, if there is one.
    fn previous_tag(&self) -> &str {
        let before = self.src[..self.pos].trim_end();
        let start = before.strip_suffix('>').and_then(|before| before.rfind('<'));
        start.map_or("", |start| &before[start..])
    }

    fn siblings(&mut self, hint: Hint<'s>) -> Result<(), Halt> {
        let first = opener_at(self.rest().trim_start()).map_or("", |(tag, _)| name_of(tag));
        let is_list = hint.is_list() && names::under_key(hint.item().shape, first).is_none();
        let opened = self.open(0, 0)?;
        let mut count = 0;
        while let Some((tag, content)) = opener_at(self.rest().trim_start()) {
            let name = name_of(tag);
            let inner = if is_list {
                self.trail.enter(Place::Index(count));
                Some(hint.item()).filter(|_| name == first).ok_or(Halt::Broken(&"items of one name"))?
            } else {
                let key = self.text.add(Tag::Key, name);
                self.nodes.push(key);
                self.trail.enter(Place::Key(key));
                hint.member(name).unwrap_or(Hint::guess(Shape::text()))
            };
            let closer = if tag.ends_with('/') { String::new() } else { format!("</{name}>") };
            self.up_to(&closer, content, |this| this.content(Hint::guess(inner.shape)))?;
            self.trail.leave();
            count += 1;
        }
        self.close(opened, Node::new(if is_list { Tag::List } else { Tag::Object }, count, 0));
        Ok(())
    }

    /// Reads all that is left as the content of an element.
    fn content(&mut self, hint: Hint<'s>) -> Result<(), Halt> {
        if self.rest().is_empty() {
            self.nodes.push(if hint.is_list() { Node::new(Tag::List, 0, 0) } else { Node::NULL });
            Ok(())
        } else if hint.is_container() && opener_at(self.rest()).is_some() {
            self.siblings(hint)?;
            if self.rest().is_empty() { Ok(()) } else { Err(Halt::Broken(&"an element")) }
        } else {
            self.argument(hint)
        }
    }
}
