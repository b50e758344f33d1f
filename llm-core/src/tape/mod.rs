//! A JSON value as a flat run of nodes that point into the reply.

mod error;
mod reader;

pub use error::ReadError;
pub use reader::Reader;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tag {
    Null,
    True,
    False,
    /// A number as JSON spells it. It stays text until its type is known.
    Number,
    String,
    Key,
    /// Unquoted text. Only the type can say what it means, so serde never meets one.
    Word,
    List,
    /// Its children are keys and values in turn.
    Object,
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub tag: Tag,
    /// The value is already as its shape wants it, to the last leaf.
    pub fits: bool,
    /// The reply ended before the value did.
    pub open: bool,
    /// It may not be taken as the lone item of a list, which a recursive type would do without end.
    pub lone: bool,
    /// Where a scalar's text starts, or how many items or members a container has.
    pub head: u32,
    /// The length of a scalar's text, or how many nodes after a container belong to it.
    pub len: u32,
}

impl Node {
    pub const NULL: Self = Self::new(Tag::Null, 0, 0);

    #[inline]
    pub const fn new(tag: Tag, head: usize, len: usize) -> Self {
        Self { tag, fits: false, open: false, lone: false, head: head as u32, len: len as u32 }
    }

    #[inline]
    pub fn is_container(self) -> bool {
        matches!(self.tag, Tag::List | Tag::Object)
    }

    /// A scalar without the first `bytes` of its text.
    pub fn after(self, bytes: usize) -> Self {
        Self { head: self.head + bytes as u32, len: self.len - bytes as u32, ..self }
    }

    /// How many nodes the value takes, this one included.
    #[inline]
    pub fn width(self) -> usize {
        if self.is_container() { self.len as usize + 1 } else { 1 }
    }
}

/// The text that nodes point into: the reply, and behind it whatever had to be rewritten.
pub(crate) struct Text<'a> {
    pub reply: &'a str,
    pub rewritten: String,
    /// Each rewritten value's `head`, with the start and the length of what it was in the reply.
    origins: Vec<[u32; 3]>,
}

impl<'a> Text<'a> {
    pub fn new(reply: &'a str) -> Self {
        Self { reply, rewritten: String::new(), origins: Vec::new() }
    }

    /// The text of a scalar; a container has none.
    #[inline]
    pub fn of(&self, node: Node) -> &str {
        let start = node.head as usize;
        let len = node.len as usize;
        let text = match start.checked_sub(self.reply.len()) {
            _ if node.is_container() => None,
            None => self.reply.get(start..start + len),
            Some(start) => self.rewritten.get(start..start + len),
        };
        text.unwrap_or_default()
    }

    /// A scalar with text that the reply does not hold.
    pub fn add(&mut self, tag: Tag, text: &str) -> Node {
        let node = Node::new(tag, self.reply.len() + self.rewritten.len(), text.len());
        self.rewritten.push_str(text);
        node
    }

    /// A scalar that stands for `origin`, and so has its place in the reply.
    pub fn rewrite(&mut self, origin: Node, tag: Tag, text: &str) -> Node {
        let node = self.add(tag, text);
        if let Some(place) = self.place(origin) {
            self.origins.push([node.head, place.start as u32, place.len() as u32]);
        }
        // Even empty text gets a `head` of its own.
        self.rewritten.push(' ');
        node
    }

    /// Where the reply has a scalar, without its quotes.
    pub fn place(&self, node: Node) -> Option<std::ops::Range<usize>> {
        let [_, start, len] = match node {
            _ if node.is_container() || (node.head, node.len) == (0, 0) => return None,
            _ if (node.head as usize) < self.reply.len() => [0, node.head, node.len],
            _ => self.origins[self.origins.binary_search_by_key(&node.head, |origin| origin[0]).ok()?],
        };
        Some(start as usize..(start + len) as usize)
    }
}

/// One value: a node and all that belongs to it.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    pub node: Node,
    pub children: &'a [Node],
}

impl<'a> Value<'a> {
    /// The value that starts `nodes`, and the nodes after it.
    #[inline]
    pub fn split(nodes: &'a [Node]) -> Option<(Self, &'a [Node])> {
        let (&node, rest) = nodes.split_first()?;
        let (children, rest) = rest.split_at_checked(node.width() - 1)?;
        Some((Self { node, children }, rest))
    }

    /// The value that starts `nodes`; `null` if there is none.
    #[inline]
    pub fn first(nodes: &'a [Node]) -> Self {
        Self::split(nodes).map_or(Self::scalar(Node::NULL), |(value, _)| value)
    }

    pub fn scalar(node: Node) -> Self {
        Self { node, children: &[] }
    }

    pub fn tag(self) -> Tag {
        self.node.tag
    }

    /// The number of items or members.
    pub fn count(self) -> usize {
        if self.node.is_container() { self.node.head as usize } else { 0 }
    }

    pub fn items(self) -> impl Iterator<Item = Value<'a>> + Clone {
        let mut rest = self.children;
        std::iter::from_fn(move || {
            let (item, after) = Self::split(rest)?;
            rest = after;
            Some(item)
        })
    }

    pub fn members(self) -> impl Iterator<Item = (Node, Value<'a>)> + Clone {
        let mut children = self.items();
        std::iter::from_fn(move || Some((children.next()?.node, children.next()?)))
    }
}
