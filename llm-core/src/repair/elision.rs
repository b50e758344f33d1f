//! Ways of saying "and so on", and other things that stand where data should.

use regex::Regex;
use std::ops::Range;
use std::sync::OnceLock;

/// A case-insensitive pattern, compiled on first use.
pub struct Phrase {
    pattern: &'static str,
    regex: OnceLock<Option<Regex>>,
}

macro_rules! phrase {
    ($($part:literal)*) => {
        $crate::repair::elision::Phrase::new(concat!($($part),*))
    };
}
pub(super) use phrase;

/// A word boundary counts only ASCII, which is faster and also parts English words from Chinese ones.
fn compile(pattern: &str) -> Option<Regex> {
    Regex::new(&format!("(?i){}", pattern.replace(r"\b", r"(?-u:\b)"))).ok()
}

impl Phrase {
    pub const fn new(pattern: &'static str) -> Self {
        Self { pattern, regex: OnceLock::new() }
    }

    fn regex(&self) -> Option<&Regex> {
        self.regex.get_or_init(|| compile(self.pattern)).as_ref()
    }

    /// Matches any text that holds a match of one of the phrases, wherever that wants to start or end.
    pub fn any_of(phrases: &[&Self]) -> Option<Regex> {
        let unanchored =
            |phrase: &&Self| format!("(?:{})", phrase.pattern.replace(r"\A", "").replace(r"\z", ""));
        compile(&phrases.iter().map(unanchored).collect::<Vec<_>>().join("|"))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    /// Where the first group of each match is.
    pub fn groups(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.regex()
            .into_iter()
            .flat_map(|regex| regex.captures_iter(text))
            .filter_map(|found| Some(found.get(1)?.range()))
    }
}

/// A comment that says that data is left out.
pub static IN_COMMENT: Phrase = phrase!(
    r"\.\.\.|…|⋯|\b(etc|and so (on|forth)|omitted|truncated|elided|snip(ped)?|brevity|not shown|rest of|the rest)\b"
    r"|\b([0-9]+|and|many) (more|others?|further)\b"
    r"|省略|等等|类推|其余|剩余|更多|未完|未列出"
);

/// A comment that says so only in a list.
pub static IN_PLACE_OF_DATA: Phrase = phrase!(
    r"\b(more|others?|remaining|rest|additional|continue[sd]?|repeat|similar(ly)?|same (for|as)|todo)\b|其他|其它|还有|同上|继续|略"
);

/// A comment that explains why a list is empty, rather than standing for its items.
pub static SAYS_EMPTY: Phrase =
    phrase!(r"\b(no|none|nothing|empty|not (found|given|provided|mentioned))\b|无|没有|空");

/// Unquoted text, or a key, that stands for more items.
pub static AS_ITEM: Phrase = phrase!(
    r"\.\.|…|⋯|。。|\. \.|\betc\b|\band so (on|forth)\b|\bet al\b|^[(<]?(and |plus |\+)?([0-9]+ |many |some )?(more|others)\b"
    r"|\b(omitted|truncated)\b|^[(<]?(the rest|rest of|remaining|snip)\b|等$|省略|类推|^[(（]?略|其余|更多"
);

/// Text before a list that says that it is only a part.
pub static BEFORE_ANSWER: Phrase = phrase!(
    r"\bfirst (few|several|couple)\b|\b(only|just) the first\b|\b(partial|truncated|abbreviated|incomplete) (list|results?|output|data)\b|\bfor brevity\b"
    r"|\b(first( [a-z0-9]+){0,2}|[0-9]+) (out )?of (the )?([0-9]|many|several|[a-z]+(ty|teen)\b|dozens|hundreds)|\([0-9]+/[0-9]+\)"
    r"|\b(page|part|batch) [0-9]+/[0-9]|\bhere.{1,4} (the first *[:.]|an? (sample|excerpt|subset|portion) of)|\bfirst( [a-z0-9]+){1,2} only\b"
    r"|前几|部分(结果|数据|记录|条目|列表)|[仅只](列出|显示|展示|给出)了?(前|第|部分)|[十百千]多?[条行项个][^。]{0,8}(前|第一)|第[0-9]+页[^。]{0,2}共"
);

/// Text after the answer that says that it goes on.
pub static AFTER_ANSWER: Phrase = phrase!(
    r"\A[\s,`(\[]*(\.\.\.|…|etc\b|等等)|\bfor brevity\b|\band so (on|forth)\b|\b(and|plus) [0-9]+ (more|other)|\b[0-9]+ more (rows|items|records|entries)"
    r"|\b(remaining|rest|other)\b[^.\n]{0,40}\b(omitted|truncated|not shown|follow the same)|\bonly the first [0-9]+"
    r"|\b(these are|this is) (only|just) (some|a few|a part|part) of\b|\b(say|type|reply) \W?continue\b|其余[^。\n]{0,20}略|以此类推|未完"
);

static PLACEHOLDER: Phrase = phrase!(
    r"\A(<[^>]*>|\.\.+|…+|\?+|_{2,}|(string|str|integer|int|number|float|boolean|bool|any JSON|[iuf](8|16|32|64))(\[\]|\?)?( *(or|\|) *(null|None))?)\z"
);

/// Whether a type's name or a blank to fill in stands where a value should.
pub fn is_placeholder(text: &str) -> bool {
    let first = text.chars().next().map(|first| first.to_ascii_lowercase());
    matches!(first, Some('<' | '.' | '…' | '?' | '_' | 's' | 'i' | 'n' | 'f' | 'b' | 'a' | 'u'))
        && PLACEHOLDER.is_in(text)
}
