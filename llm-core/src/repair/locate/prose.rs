//! What the text around a value says about it.

use super::candidate::Candidate;
use crate::notation::is_blank;
use crate::repair::ParseErrorKind::{Ambiguous, Truncated};
use crate::repair::elision::{self, Phrase, phrase};

use crate::repair::syntax::{classify, key_at, starts_quoted};
use crate::repair::{ParseError, RepairKind, Repairs, error, names};
use crate::shape::{Kind, Shape};
use crate::tape::{Node, Tag};

/// How much text beside a value is read for clues.
const NEAR: usize = 400;

/// The model goes on to a better answer.
pub static CORRECTS: Phrase = phrase!(
    r"\b(sorry|oops|apolog|correct|fix(ed)?\b|actually|wait|again|instead|I meant?\b|revised|final answer|answer:)|更正|修正|纠正|抱歉|重新|正确"
);
static GIVES_EXAMPLE: Phrase = phrase!(
    r"(\b(examples?|e\.g\.?|for instance|such as|would look|an? (sample|template))\b|例如|示例|比如|样例|模板)[^.。]*\z"
);
static DECLINES: Phrase = phrase!(
    r"\b(can ?not|can.t|could ?not|couldn.t|unable|no (information|data)|please (provide|share|send)|(does|did)( not|n.t) (contain|include|provide))\b|无法|不能|没有找到|未找到|请提供"
);
/// The model takes its answer back.
static RETRACTS: Phrase = phrase!(
    r"(\A|[.!?\n。！])[\s`*]*((wait|hold on|oops|whoops|[ck]orre[ck]\w+)\b *[,.:!—-]|(actually|no|hmm|sorry),[^.!?\n]*\b(it.s|it is|should)\b)"
    r"|\b(scratch that|ignore (that|the above)|I meant|I mis(counted|read|calculated)|my mistake|I made (a mistake|an error))\b"
    r"|\b(that|this|the above)( is|.s| was) (wrong|incorrect)|更正|不对[，,。！]|[弄算写搞]错了"
);
/// An offer to mend the answer takes nothing back.
static SUPPOSES: Phrase = phrase!(r"\b(if|whether|in case)\b|如[果有需]|若");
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
    let before = near_end(before);
    let after = near_start(after);
    let lead = before.rsplit(['\n', '>']).next().unwrap_or(before).trim_matches(decoration);
    let rest = after.split(['\n', '<']).next().unwrap_or(after).trim_matches(decoration);
    let starts_line = lead.is_empty() || lead.eq_ignore_ascii_case("json");
    let is_offered = match rest.trim_start_matches([']', '}', '.', '。', '!', ',', ';']) {
        "" => starts_line || LEADS_UP.is_in(lead),
        _ if items == 1 || rest.starts_with(['(', ':']) => false,
        _ => lead.ends_with([':', '：']) || (starts_line && items > 1),
    };
    is_offered || !(has_words(lead) || has_words(rest)) || before.ends_with('}') || after.starts_with('{')
}

/// Whether the text before a value declines to answer, and shows what an answer would be like.
pub fn is_illustration(before: &str) -> bool {
    before.len() > 16 && GIVES_EXAMPLE.is_in(near_end(before)) && DECLINES.is_in(near_end(before))
}

/// Whether the text between a failed answer and the next says that the next replaces it.
pub fn announces_correction(between: &str) -> bool {
    CORRECTS.is_in(between) && !GIVES_EXAMPLE.is_in(between)
}

/// Whether a value is only a member or an item of something larger whose opening bracket is missing.
pub fn is_piece(shape: &Shape, before: &str) -> bool {
    let line = near_end(before).trim_end().rsplit('\n').next().unwrap_or_default().trim_start();
    let field = |key| names::exact_field(shape, key);
    let Some(lead) = line.strip_suffix([':', '：']) else {
        // It is in the text of a line such as `note: it sends {…}`.
        return !before.ends_with('\n') && key_at(line).is_some_and(|(key, _)| field(key).is_some());
    };
    let key = lead.rsplit([',', '，']).next().unwrap_or(lead).trim_matches([' ', '-', '*']);
    let is_key = field(key).is_some_and(|field| field.shape.is_container());
    matches!(shape.core().kind, Kind::Struct(_)) && (is_key || (line.starts_with('"') && key.ends_with('"')))
}

/// The sign in the text around a value that the value is not all there.
pub fn leaves_out(shape: &Shape, reply: &str, value: &Candidate) -> Option<ParseError> {
    let nodes = &value.outcome.as_ref().ok()?.nodes;
    let is_record = value.is_record;
    let before = near_end(&reply[..value.span.start]);
    let after = near_start(&reply[value.span.end..]);
    let ends_item =
        |head: &str| head.trim_end().ends_with(|last: char| "}]\"".contains(last) || last.is_numeric());
    if nodes.first()?.tag == Tag::List && before.trim_end().strip_suffix(',').is_some_and(ends_item) {
        return Some(outside(before));
    }
    let rest = after.trim_start_matches(|char| is_blank(char) || "}]".contains(char)).trim_end();
    let rest = Some(rest).filter(|rest| !matches!(*rest, "" | "```"))?;
    let can_grow = |node: &Node| node.tag == Tag::List || (node.tag == Tag::Object && shape.is_open());
    let item = rest.strip_prefix([',', '，']).map(str::trim_start);
    if (is_record && item == Some("")) || (elision::AFTER_ANSWER.is_in(rest) && nodes.iter().any(can_grow)) {
        return Some(ParseError::new(Truncated, "every item written out", error::quote(rest)));
    }
    let next = item.unwrap_or(rest);
    let is_key = |(key, _)| starts_quoted(next) || names::exact_field(shape, key).is_some();
    let is_member = !next.starts_with('`') && key_at(next).is_some_and(is_key);
    let is_text = rest.len() > 2 && rest.starts_with('"') && rest.ends_with('"');
    let is_item =
        item.is_some() && next.starts_with(|char: char| "\"'[{-".contains(char) || char.is_numeric());
    (is_member || is_item || is_text || classify(rest) != Tag::Word).then(|| outside(rest))
}

pub fn outside(data: &str) -> ParseError {
    let found = format!("{} outside it", error::quote(data.trim()));
    ParseError::new(Ambiguous, "all the data inside one pair of brackets", found)
}

/// The error for an answer that the text after it takes back, or that is a draft in reasoning that breaks off.
pub fn unsettled(before: &str, after: &str) -> Option<ParseError> {
    let after = Some(after.trim_end()).filter(|after| has_words(after))?;
    let error = |kind, expected| {
        ParseError::new(kind, expected, format!("an answer, then {}", error::quote(after.trim())))
    };
    let mut sentences = after.split_inclusive(['.', '!', '?', '\n', '。', '！']);
    if RETRACTS.is_in(after)
        && sentences.any(|sentence| RETRACTS.is_in(sentence) && !SUPPOSES.is_in(sentence))
    {
        return Some(error(Ambiguous, "one final answer"));
    }
    let is_draft = || after.lines().next().is_some_and(has_words) || before.contains(['.', '。']);
    let breaks_off =
        after.ends_with([',', '，', '、']) || (after.ends_with(char::is_alphanumeric) && is_draft());
    breaks_off.then(|| error(Truncated, "a reply that ends its last sentence"))
}

/// Records the text on one side of the answer.
#[inline]
pub fn record_skipped(text: &str, repairs: &mut Repairs) {
    let text = text.trim_ascii();
    if text.is_empty() {
        return;
    }
    let last = memchr::memrchr(b'`', text.as_bytes()).filter(|last| text[..=*last].ends_with("```"));
    let fence = last.map_or("", |last| &text[last - 2..]);
    let fence =
        &fence[..fence.bytes().take_while(|byte| *byte == b'`' || byte.is_ascii_alphanumeric()).count()];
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
