//! The marks that models put around their reasoning.

use crate::repair::names;

/// A tag is a reasoning tag if its name holds one of these.
const STEMS: &[&str] =
    &["think", "thought", "reason", "reflect", "scratch", "analysis", "monologue", "draft", "思考", "推理"];
/// Unless it also holds one of these, as `<analysis_result>` does.
const ANSWERS: &[&str] = &["answer", "result", "output"];
const MAX_TAG: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Opens,
    Closes,
}

#[derive(Clone, Copy)]
pub struct Mark {
    pub side: Side,
    /// What pairs an opener with its closer.
    stem: &'static str,
    pub len: usize,
}

/// Marks that are not tags with a name.
const FIXED: &[(&str, Side, &str)] = &[
    ("<|channel|>analysis", Side::Opens, "channel"),
    ("<|channel>thought", Side::Opens, "channel"),
    ("<|channel|>final", Side::Closes, "channel"),
    ("<|channel|>commentary", Side::Closes, "channel"),
    ("<channel|>", Side::Closes, "channel"),
    ("Thinking...\n", Side::Opens, "dots"),
    ("...done thinking.", Side::Closes, "dots"),
    ("```think", Side::Opens, "fence"),
    ("```thought", Side::Opens, "fence"),
    ("```reasoning", Side::Opens, "fence"),
];

/// The mark that starts `text`.
pub fn mark(text: &str) -> Option<Mark> {
    let (opener, closer) = match text.as_bytes() {
        [b'<', ..] => ("<", ">"),
        [b'[', b'a'..=b'z' | b'A'..=b'Z' | b'/', ..] => ("[", "]"),
        [0xe2, ..] => ("◁", "▷"),
        bytes if may_start_untagged(bytes) => return fixed(text),
        _ => return None,
    };
    fixed(text).or_else(|| {
        let (tag, _) = text[..text.floor_char_boundary(MAX_TAG)].strip_prefix(opener)?.split_once(closer)?;
        let name = tag.split_whitespace().next()?.trim_matches(['|', '｜']).to_lowercase();
        let stem = STEMS.iter().find(|stem| name.contains(**stem))?;
        // Square brackets are also lists and remarks, so only the plainest names count there.
        let is_plain = names::is_one_of(tag.trim_start_matches('/'), "think thinking thought reasoning");
        let is_answer = ANSWERS.iter().any(|word| name.contains(word));
        let closes = name.starts_with('/') || name.starts_with("end") || name.ends_with("end");
        let side = if closes { Side::Closes } else { Side::Opens };
        let is_mark = (is_plain || opener != "[") && !is_answer && !tag.ends_with('/');
        is_mark.then_some(Mark { side, stem, len: opener.len() + tag.len() + closer.len() })
    })
}

/// Whether bytes start like one of the [`FIXED`] marks that have no `<`.
#[inline]
pub fn may_start_untagged(bytes: &[u8]) -> bool {
    matches!(bytes, [b'T', b'h', b'i', ..] | [b'.', b'.', ..] | [b'`', _, _, b't' | b'r', ..])
}

fn fixed(text: &str) -> Option<Mark> {
    let &(mark, side, stem) = FIXED.iter().find(|(mark, ..)| text.starts_with(mark))?;
    Some(Mark { side, stem, len: mark.len() })
}

/// Where each closer in `text` starts.
pub fn closers(text: &str) -> impl DoubleEndedIterator<Item = (usize, Mark)> {
    text.match_indices(['<', '[', '◁', '.'])
        .filter_map(|(at, _)| Some((at, mark(&text[at..]).filter(|mark| mark.side == Side::Closes)?)))
}

/// The length of the block that `opener` starts, if it is closed.
pub fn block_len(text: &str, opener: Mark) -> Option<usize> {
    let inside = &text[opener.len..];
    let end = match opener.stem {
        "fence" => inside.find("\n```\n").map(|at| at + 4),
        stem => closers(inside).find(|(_, closer)| closer.stem == stem).map(|(at, closer)| at + closer.len),
    };
    Some(opener.len + end?)
}
