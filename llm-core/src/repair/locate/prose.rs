//! What the text around a value says about it.

use crate::repair::elision::{self, Phrase, phrase};
use crate::repair::names::{self, is_blank};
use crate::repair::syntax::{key_at, starts_quoted};
use crate::repair::{ParseError, ParseErrorKind, RepairKind, Repairs, error};
use crate::shape::{Kind, Shape};
use crate::tape::{Node, Tag};

/// How much text beside a value is read for clues.
const NEAR: usize = 400;

/// The model goes on to a better answer.
pub static CORRECTS: Phrase = phrase!(
    r"\b(sorry|oops|apolog|correct|fix(ed)?\b|actually|wait|again|instead|I meant?\b|revised|final answer|answer:)|更正|修正|纠正|抱歉|重新|正确"
);
static GIVES_EXAMPLE: Phrase = phrase!(
    r"\b(examples?|e\.g|for instance|such as|would (look|be)|sample|template)\b|例如|示例|比如|样例|模板"
);
static DECLINES: Phrase = phrase!(
    r"\b(can ?not|can.t|could ?not|couldn.t|unable|no (information|data)|please (provide|share|send)|(does|did)( not|n.t) (contain|include|provide))\b|无法|不能|没有找到|未找到|请提供"
);
/// The model takes its answer back.
static RETRACTS: Phrase = phrase!(
    r"(\A|[.!?\n])[\s`*]*((wait|actually|hold on|oops|whoops|correction)\b *[,.:!—-]|no, )|\b(scratch that|ignore (that|the above)|I meant|I mis(counted|read|calculated)|my mistake|I made (a mistake|an error))\b"
    r"|\b(that|this|the above)( is|.s| was) (wrong|incorrect)|更正|不对[，,。！]|[弄算写搞]错了"
);
/// Words that lead up to a value in the same sentence.
static LEADS_UP: Phrase = phrase!(r"(\b(is|are|be)|[是为:：=→]|->)[\s*`]*\z");

fn near_end(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(NEAR))..]
}

fn near_start(text: &str) -> &str {
    &text[..text.floor_char_boundary(NEAR)]
}

fn has_words(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
}

/// Whether a value without keys is offered as an answer, and is not a citation or the like in a sentence.
pub fn stands_alone(before: &str, after: &str, items: usize) -> bool {
    let decoration = |char| is_blank(char) || "`*".contains(char);
    let (before, after) = (near_end(before), near_start(after));
    let lead = before.rsplit(['\n', '>']).next().unwrap_or(before).trim_matches(decoration);
    let rest = after.split(['\n', '<']).next().unwrap_or(after).trim_matches(decoration);
    let starts_line = lead.is_empty() || lead.eq_ignore_ascii_case("json");
    match rest.trim_start_matches([']', '}', '.', '。', '!', ',', ';']) {
        "" => starts_line || LEADS_UP.is_in(lead),
        _ => {
            items != 1
                && !rest.starts_with(['(', ':'])
                && (lead.ends_with([':', '：']) || (starts_line && items > 1))
        }
    }
}

/// Whether the text before a value declines to answer, and shows what an answer would be like.
pub fn is_illustration(before: &str) -> bool {
    before.len() > 16 && DECLINES.is_in(near_end(before)) && GIVES_EXAMPLE.is_in(near_end(before))
}

/// Whether the text between a failed answer and the next says that the next replaces it.
pub fn announces_correction(between: &str) -> bool {
    CORRECTS.is_in(between) && !GIVES_EXAMPLE.is_in(between)
}

/// Whether a value is only a member or an item of something larger whose opening bracket is missing.
pub fn is_piece(shape: &Shape, before: &str) -> bool {
    let before = near_end(before).trim_end();
    let Some(lead) =
        before.strip_suffix([':', '：']).filter(|_| matches!(shape.core().kind, Kind::Struct(_)))
    else {
        return false;
    };
    let line = lead.rsplit('\n').next().unwrap_or(lead).trim_start();
    let key = line.rsplit([',', '，']).next().unwrap_or(line).trim_matches([' ', '-', '*']);
    let is_field = matches!(&shape.core().kind, Kind::Struct(s) if s.fields.iter().any(|field| field.name == key && field.shape.is_container()));
    is_field || (line.starts_with('"') && key.ends_with('"'))
}

/// Whether text has a key of the shape in it, however broken the rest is.
pub fn mentions_key(shape: &Shape, text: &str) -> bool {
    let record = names::record_of(shape);
    let mut keys = text.split(['{', ',', '\n', '，', '｛']).map(|part| part.trim_start());
    keys.any(|part| match record.core().kind {
        Kind::Struct(_) | Kind::Enum(_) => {
            let key = key_at(part).map(|(key, _)| key).or_else(|| part.strip_prefix('"')?.split('"').next());
            key.is_some_and(|key| names::under_key(record, key).is_some())
        }
        _ => starts_quoted(part) && key_at(part).is_some(),
    })
}

/// The sign in the text around a value that the value is not all there.
pub fn leaves_out(
    shape: &Shape,
    before: &str,
    after: &str,
    is_record: bool,
    nodes: &[Node],
) -> Option<ParseError> {
    let rest = near_start(after).trim_start_matches(|char| is_blank(char) || "}]".contains(char));
    let can_grow =
        || nodes.iter().any(|node| node.tag == Tag::List || (node.tag == Tag::Object && shape.is_open()));
    let after_comma = rest.strip_prefix([',', '，']).map(str::trim_start);
    if (is_record && after_comma.is_some_and(str::is_empty))
        || (rest.len() > 2 && rest.trim_end() != "```" && elision::AFTER_ANSWER.is_in(rest) && can_grow())
    {
        return Some(ParseError::new(
            ParseErrorKind::Truncated,
            "every item written out",
            error::quote(rest),
        ));
    }
    let next = after_comma.unwrap_or(rest);
    let is_own = |key: &str| matches!(&names::record_of(shape).core().kind, Kind::Struct(s) if s.fields.iter().any(|field| field.name == key));
    let is_member =
        !next.starts_with('`') && key_at(next).is_some_and(|(key, _)| starts_quoted(next) || is_own(key));
    let is_item = after_comma
        .is_some_and(|next| next.starts_with(|char: char| "\"'[{-".contains(char) || char.is_ascii_digit()));
    let lacks_head = is_record
        && near_end(before).trim_end().strip_suffix(',').is_some_and(|head| head.trim_end().ends_with('}'));
    (is_member || is_item || lacks_head).then(|| outside(if lacks_head { near_end(before) } else { rest }))
}

pub fn outside(data: &str) -> ParseError {
    ParseError::new(
        ParseErrorKind::Ambiguous,
        "all the data inside one pair of brackets",
        format!("{} outside it", error::quote(data.trim())),
    )
}

/// The error for an answer that the text after it takes back.
pub fn retraction(after: &str) -> Option<ParseError> {
    (has_words(after) && RETRACTS.is_in(after)).then(|| {
        ParseError::new(
            ParseErrorKind::Ambiguous,
            "one final answer",
            format!("an answer, then {}", error::quote(after.trim())),
        )
    })
}

/// Records the text on one side of the answer.
#[inline]
pub fn record_skipped(text: &str, repairs: &mut Repairs) {
    let text = text.trim_ascii();
    if text.is_empty() {
        return;
    }
    let fence_at = |at: usize| {
        &text[at..at
            + text[at..].bytes().take_while(|byte| *byte == b'`' || byte.is_ascii_alphanumeric()).count()]
    };
    let fence = memchr::memrchr(b'`', text.as_bytes())
        .and_then(|last| text[..=last].rfind("```"))
        .map_or("", fence_at);
    if fence.len() < text.len() {
        let kind = match text.trim_matches(is_blank) {
            "" => RepairKind::Invisible,
            rest if rest.bytes().all(|byte| b"}]".contains(&byte)) => RepairKind::Bracket,
            _ => RepairKind::Prose,
        };
        repairs.add(kind, text, "");
    }
    if !fence.is_empty() {
        repairs.add(RepairKind::Fence, fence, "");
    }
}
