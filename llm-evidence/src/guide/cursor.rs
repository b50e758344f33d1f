//! Follows JSON as it is written, a byte at a time. A grammar sees to it that the JSON is valid.

use std::ops::Range;

#[derive(Default)]
pub struct Cursor {
    pub text: Vec<u8>,
    /// The objects and lists that are still open, outermost first.
    open: Vec<Container>,
    scalar: Option<Scalar>,
}

struct Container {
    start: usize,
    is_list: bool,
    /// In an object, whether a colon came since the last comma.
    is_after_key: bool,
    /// The last comma between its own items or members.
    comma: Option<usize>,
    /// In an object, the members whose values are lists or objects, each with the comma after it.
    compound: Vec<Range<usize>>,
}

struct Scalar {
    start: usize,
    is_escaped: bool,
}

/// What a byte has ended.
pub enum End {
    Value(Range<usize>),
    /// An object that is an item of a list.
    Row(Range<usize>),
}

/// The innermost list that is open.
#[derive(Clone, Copy)]
pub struct List {
    pub start: usize,
    /// The comma before the item that is being written.
    pub comma: Option<usize>,
}

impl List {
    /// Where its closing bracket would be without that item.
    pub fn end(self) -> usize {
        self.comma.unwrap_or(self.start + 1)
    }
}

impl Cursor {
    /// Moves past the byte, unless it only shows that a number or a word has ended. Give it again then.
    pub fn push(&mut self, byte: u8) -> Option<End> {
        let at = self.text.len();
        if let Some(Scalar { start, is_escaped }) = self.scalar.take() {
            let is_text = self.text[start] == b'"';
            if is_text || !b",]} \n".contains(&byte) {
                self.text.push(byte);
                if !is_text || is_escaped || byte != b'"' {
                    self.scalar = Some(Scalar { start, is_escaped: !is_escaped && byte == b'\\' });
                    return None;
                }
            }
            return self.expects_value().then_some(End::Value(start..self.text.len()));
        }
        self.text.push(byte);
        match (byte, self.open.last_mut()) {
            (b'{' | b'[', _) => {
                self.open.push(Container {
                    start: at,
                    is_list: byte == b'[',
                    is_after_key: false,
                    comma: None,
                    compound: Vec::new(),
                });
            }
            (b'}' | b']', _) => {
                let closed = self.open.pop().filter(|closed| !closed.is_list)?;
                return self.is_at_item().then_some(End::Row(closed.start..at + 1));
            }
            (b',', Some(open)) => {
                if !open.is_list && b"]}".contains(&self.text[at - 1]) {
                    open.compound.push(open.comma.unwrap_or(open.start) + 1..at + 1);
                }
                open.comma = Some(at);
                open.is_after_key = false;
            }
            (b':', Some(open)) => open.is_after_key = true,
            (b' ' | b'\n', _) => {}
            _ => self.scalar = Some(Scalar { start: at, is_escaped: false }),
        }
        None
    }

    /// One that has moved past some text.
    pub fn after(text: &[u8]) -> Self {
        let mut cursor = Self::default();
        while let Some(byte) = text.get(cursor.text.len()) {
            cursor.push(*byte);
        }
        cursor
    }

    fn expects_value(&self) -> bool {
        self.open.last().is_none_or(|open| open.is_list || open.is_after_key)
    }

    /// Whether a value here is an item of a list, and no field of an object.
    pub fn is_at_item(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_list)
    }

    pub fn list(&self) -> Option<List> {
        self.open.iter().rfind(|open| open.is_list).map(|open| List { start: open.start, comma: open.comma })
    }

    /// The start of the value that is being written.
    pub fn open_value(&self) -> Option<usize> {
        self.scalar.as_ref().filter(|_| self.expects_value()).map(|scalar| scalar.start)
    }

    /// The start of the outermost item that is still being written, with its comma.
    pub fn first_open_item(&self) -> Option<usize> {
        self.open.iter().find(|open| open.is_list).map(|open| open.comma.unwrap_or(open.start + 1))
    }

    /// Whole JSON that has `value` in place of what is being written from `start` on, and where it has it.
    /// Earlier rows, lists and objects are left out, so that it stays short.
    pub fn with_value(&self, start: usize, value: &str) -> (String, usize) {
        let mut json = Vec::new();
        let mut copied = 0;
        for (depth, outer) in self.open.iter().enumerate() {
            let row = self.open.get(depth + 1).filter(|inner| outer.is_list && !inner.is_list);
            let earlier_rows = row.map(|row| outer.start + 1..row.start);
            for left_out in
                outer.compound.iter().cloned().chain(earlier_rows).filter(|bytes| bytes.end <= start)
            {
                json.extend(&self.text[copied..left_out.start]);
                copied = left_out.end;
            }
        }
        json.extend(&self.text[copied..start]);
        let mut json = String::from_utf8_lossy(&json).into_owned();
        let at = json.len();
        json += value;
        json.extend(self.open.iter().rev().map(|open| if open.is_list { ']' } else { '}' }));
        (json, at)
    }
}
