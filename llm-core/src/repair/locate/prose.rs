//! What the text around a value says about it.

use crate::notation::is_blank;
use crate::repair::ParseErrorKind::{Ambiguous, Truncated};
use crate::repair::elision::{Phrase, phrase};
use crate::repair::syntax::key_at;
use crate::repair::{ParseError, ParseErrorKind, RepairKind, Repairs, error, names};
use crate::shape::{Kind, Shape};

/// How much text beside a value is read.
pub const NEAR: usize = 400;

/// The model goes on to a better answer.
pub static CORRECTS: Phrase = phrase!(
    r"\b(sorry|oops|apolog|correct|fix(ed)?\b|actually|wait|again|instead|I meant?\b|revised|final answer|answer:)|更正|修正|纠正|抱歉|重新|正确"
);
pub static GIVES_EXAMPLE: Phrase = phrase!(
    r"(\b(examples?|e\.g\.?|for instance|such as|would look|an? (sample|template))\b|例如|示例|比如|样例|模板)[^.。]*\z"
);
/// The example is the user's, and the answer only has its form.
static FOLLOWS_EXAMPLE: Phrase = phrase!(
    r"\b(your|(following|per|as in|like|using|matching|based on|(format|style) of) the|the (given|provided|requested))( \w+)? (example|template|sample)"
    r"|(按|照|根据|依据|参考|[你您]的)[^。，]{0,8}(示例|样例|模板)"
);
static MODEL_DECLINES: Phrase = phrase!(
    r"\bI(.m| am| was)? (can ?not|can.t|could ?not|couldn.t|unable)\b|\bplease (provide|share|send)\b|(我|抱歉，)(无法|不能|没有找到|未找到)|请提供"
);
static LACKS_INPUT: Phrase =
    phrase!(r"\b(no (information|data)|(does|did)( not|n.t) (contain|include|provide))\b|没有找到|未找到");
static UNABLE: Phrase = phrase!(r"\b(can ?not|can.t|could ?not|couldn.t|unable)\b|无法|不能");
/// It is a person in the input who cannot do something.
static OTHER_IS_UNABLE: Phrase = phrase!(
    r"\b(users?|customers?|clients?|callers?|they|he|she)\b[^.]{0,40}\b(can ?not|can.t|could ?not|couldn.t|unable)\b"
    r"|(用户|客户|顾客|他|她)[^。]{0,12}(无法|不能)"
);
/// The model takes its answer back.
pub static RETRACTS: Phrase = phrase!(
    r"(\A|[.!?\n。！])[\s`*]*((wait|hold on|oops|whoops|[ck]orre[ck]\w+)\b *[,.:!—-]|(actually|no|hmm|sorry),[^.!?\n]*\b(it.s|it is|should)\b)"
    r"|\b(scratch that|ignore (that|the above)|I meant|I mis(counted|read|calculated)|my mistake|I made (a mistake|an error))\b"
    r"|\b(that|this|the above)( is|.s| was) (wrong|incorrect)|更正|不对[，,。！]|[弄算写搞]错了"
);
/// An offer to mend the answer takes nothing back.
static SUPPOSES: Phrase = phrase!(r"\b(if|whether|in case)\b|如[果有需]|若");
/// Words that lead up to a value in the same sentence.
static LEADS_UP: Phrase = phrase!(r"(\b(is|are|be)|[是为:：=→]|->)[\s*`]*\z");

pub fn near_end(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(NEAR))..]
}

pub fn near_start(text: &str) -> &str {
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
    let lead = near_end(before);
    let may_decline = || LACKS_INPUT.is_in(lead) || (UNABLE.is_in(lead) && !OTHER_IS_UNABLE.is_in(lead));
    lead.len() > 16
        && GIVES_EXAMPLE.is_in(lead)
        && (MODEL_DECLINES.is_in(lead) || (may_decline() && !FOLLOWS_EXAMPLE.is_in(lead)))
}

/// Whether the text between a failed answer and the next says that the next replaces it.
pub fn announces_correction(between: &str) -> bool {
    CORRECTS.is_in(between) && !GIVES_EXAMPLE.is_in(between)
}

/// Whether a value is only a member or an item of something larger whose opening bracket is missing.
pub fn is_piece(shape: &Shape, before: &str) -> bool {
    if before.is_empty() || before.ends_with("```json\n") {
        return false;
    }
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

/// Whether elements after this text can be the answer: not quoted in a sentence, and with no sibling before them.
pub fn may_open_elements(before: &str) -> bool {
    let lead = near_end(before);
    let last_tag = lead.trim_end().strip_suffix('>').and_then(|lead| lead.rsplit('<').next());
    let line = lead.rsplit(['\n', '>']).next().unwrap_or(lead).trim();
    (line.is_empty() || line.ends_with([':', '：'])) && !last_tag.is_some_and(|tag| tag.starts_with('/'))
}

pub fn outside(data: &str) -> ParseError {
    let found = format!("{} outside it", error::quote(data.trim()));
    ParseError::new(Ambiguous, "all the data inside one pair of brackets", found)
}

/// The error for an answer that the text after it takes back.
pub fn retraction(after: &str) -> Option<ParseError> {
    let mut sentences = after.split_inclusive(['.', '!', '?', '\n', '。', '！']);
    let retracts = RETRACTS.is_in(after)
        && sentences.any(|sentence| RETRACTS.is_in(sentence) && !SUPPOSES.is_in(sentence));
    retracts.then(|| followed_by(after, Ambiguous, "one final answer"))
}

/// The error for an answer that is a draft, in reasoning that breaks off.
pub fn unfinished(before: &str, after: &str) -> Option<ParseError> {
    let after = after.trim_end();
    let is_draft = || after.lines().next().is_some_and(has_words) || before.contains(['.', '。']);
    let breaks_off =
        after.ends_with([',', '，', '、']) || (after.ends_with(char::is_alphanumeric) && is_draft());
    (breaks_off && has_words(after))
        .then(|| followed_by(after, Truncated, "a reply that ends its last sentence"))
}

fn followed_by(after: &str, kind: ParseErrorKind, expected: &str) -> ParseError {
    ParseError::new(kind, expected, format!("an answer, then {}", error::quote(after.trim())))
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
        let kind = match text.chars().find(|char| !is_blank(*char)) {
            None => RepairKind::Invisible,
            Some('}' | ']') if text.trim_matches(is_blank).bytes().all(|byte| b"}]".contains(&byte)) => {
                RepairKind::Bracket
            }
            Some(_) => RepairKind::Prose,
        };
        repairs.add(kind, text, "");
    }
    if !fence.is_empty() {
        repairs.add(RepairKind::Fence, fence, "");
    }
}
