//! Styles of quotation, and which quotes inside a string are part of its text.

use super::Halt;

#[derive(Clone, Copy)]
pub struct Quotes {
    pub opener: &'static str,
    pub closers: &'static [&'static str],
}

impl Quotes {
    pub const JSON: Self = Self { opener: "\"", closers: &["\""] };
    pub const SINGLE: Self = Self { opener: "'", closers: &["'"] };

    const OTHERS: [Self; 12] = [
        Self { opener: "\\\"", closers: &["\\\""] },
        Self { opener: "`", closers: &["`"] },
        Self { opener: "“", closers: &["”", "\""] },
        Self { opener: "”", closers: &["”", "\""] },
        Self { opener: "„", closers: &["“", "”"] },
        Self { opener: "‘", closers: &["’", "'"] },
        Self { opener: "’", closers: &["’"] },
        Self { opener: "«", closers: &["»"] },
        Self { opener: "「", closers: &["」"] },
        Self { opener: "『", closers: &["』"] },
        Self { opener: "＂", closers: &["＂"] },
        Self { opener: "＇", closers: &["＇"] },
    ];

    /// The style of the string that starts `text`.
    #[inline]
    pub fn at(text: &str) -> Option<Self> {
        match text.as_bytes() {
            [b'"', b'"', b'"', ..] => Some(Self { opener: "\"\"\"", closers: &["\"\"\""] }),
            [b'\'', b'\'', b'\'', ..] => Some(Self { opener: "'''", closers: &["'''"] }),
            [b'"', ..] => Some(Self::JSON),
            [b'\'', ..] => Some(Self::SINGLE),
            [b'`', b'`', b'`', ..] => None,
            [b'\\' | b'`' | 0xc2 | 0xe2 | 0xe3 | 0xef, ..] => {
                Self::OTHERS.into_iter().find(|quotes| text.starts_with(quotes.opener))
            }
            _ => None,
        }
    }

    /// The start and end of the first closer in `text` from `from` on that is not escaped.
    pub fn find_closer(self, text: &str, from: usize) -> Option<(usize, usize)> {
        let bytes = text.as_bytes();
        let mut at = from;
        let [first, last] = [self.closers.first()?, self.closers.last()?].map(|closer| closer.as_bytes()[0]);
        loop {
            at += memchr::memchr3(first, last, b'\\', bytes.get(at..)?)?;
            if let Some(closer) =
                self.closers.iter().find(|closer| bytes[at..].starts_with(closer.as_bytes()))
            {
                return Some((at, at + closer.len()));
            }
            at += if bytes[at] == b'\\' { 2 } else { 1 };
        }
    }
}

pub fn starts_quoted(text: &str) -> bool {
    Quotes::at(text).is_some()
}

/// Follows the text of a string with unescaped quotes in it. Each such quote must have a plain role:
/// it opens or closes a quotation, is an apostrophe or an inch mark, or belongs to embedded JSON.
/// Anything else, as in `"a" + "b"` or after a missing quote, could be structure, and is refused.
#[derive(Default)]
pub struct Inner {
    /// Where the text of the quotation that is open starts.
    quotation: Option<usize>,
    brackets: usize,
    /// How much of the string has been followed.
    seen: usize,
    pub quotes: usize,
}

impl Inner {
    pub const UNCLEAR: Halt = Halt::Ambiguous(&"one string, with each quote inside it escaped as \\\"");

    /// Takes in the string's text up to a quote.
    pub fn advance(&mut self, content: &str) -> Result<(), Halt> {
        for (at, char) in content[self.seen..].char_indices() {
            match char {
                '{' | '[' => self.brackets += 1,
                '}' | ']' if self.brackets > 0 => self.brackets -= 1,
                '}' | ']' if self.quotes > 0 => return Err(Self::UNCLEAR),
                '“' | '„' | '‘' | '«' | '「' | '『' if self.quotation.is_none() => {
                    self.quotation = Some(self.seen + at)
                }
                '”' | '“' | '’' | '»' | '」' | '』' => self.quotation = None,
                _ => {}
            }
        }
        self.seen = content.len();
        Ok(())
    }

    pub fn is_embedded(&self) -> bool {
        self.brackets > 0
    }

    pub fn is_quoting(&self) -> bool {
        self.quotation.is_some()
    }

    /// Takes the quote between `content` and `after` as text.
    pub fn keep(&mut self, content: &str, quote: &str, after: &str) -> Result<(), Halt> {
        self.quotes += 1;
        self.seen += quote.len();
        let last = content.chars().next_back();
        let next = after.chars().next().unwrap_or(' ');
        let is_single = matches!(quote, "'" | "’");
        let is_in_word = last.is_some_and(char::is_alphanumeric) && next.is_ascii_alphanumeric();
        if self.is_embedded() || (is_single && is_in_word) {
            return Ok(());
        }
        let is_plain = match self.quotation.take() {
            Some(start) => {
                let is_key = after.trim_start_matches(' ').starts_with([':', '：']);
                let joins_two_strings =
                    matches!(&content[start.min(content.len())..], "" | "+" | "|" | "/" | "或" | "和" | "、");
                let ends_item = after.starts_with(",\n")
                    || after.starts_with(",\"")
                    || (start == 1 && next == ',' && !after.starts_with(", "));
                let starts_item = last == Some(',') && next.is_alphanumeric();
                !is_key
                    && !ends_item
                    && !starts_item
                    && !joins_two_strings
                    && !last.is_some_and(char::is_whitespace)
            }
            None if last.is_some_and(|last| last.is_ascii_digit()) => {
                !after.trim_start_matches(' ').starts_with([':', '+', '|', '"', '\''])
            }
            None if is_single && last == Some('s') => next == ' ',
            None => {
                self.quotation = Some(self.seen);
                let may_lead =
                    |last: char| last.is_whitespace() || !last.is_ascii() || "(=:/-<>".contains(last);
                let starts_item = content.trim_end_matches(' ').ends_with(",\n");
                !next.is_whitespace() && !starts_item && last.is_none_or(may_lead)
            }
        };
        if is_plain { Ok(()) } else { Err(Self::UNCLEAR) }
    }
}
