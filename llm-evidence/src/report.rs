//! What a caller learns about each value.

#![warn(missing_docs)]

use llm_core::{Fault, Path};
use serde::Serialize;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::ops::Range;

/// What supports one leaf of a result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The leaf, such as `rows[1].qty`.
    pub path: Path,
    /// How the input supports it.
    pub support: Support,
    /// Where. A quoted or a converted value always has a span.
    pub span: Option<Span>,
    /// From 0 to 1, if there is a basis for it. It ranks values, and only with a lesson is it the chance of being right.
    pub confidence: Option<f32>,
    /// The model did not give this value. A lesson's tagger found it in the text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tagged: bool,
}

/// How the input supports a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Support {
    /// The input has this text, apart from case, Unicode form, quote style and line wrapping.
    Quoted,
    /// The input has the same number, date, time or currency in another spelling.
    Converted,
    /// The input has the same words in another order or spacing.
    Paraphrased,
    /// It is the model's reading. If it has a span, it rests on those words, or was worked out from them.
    Inferred,
    /// It may come from an image or a PDF, which cannot be searched.
    Unchecked,
}

/// A stretch of the input.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Span {
    /// Which text it is in.
    pub source: Source,
    /// Its bytes in that text as it was given, on character boundaries.
    pub bytes: Range<usize>,
    /// The page that it starts on, counted from 1, if the text is a [`Document`](crate::Document) with pages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<usize>,
}

/// One of the texts that a model reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Source {
    /// The text of the call.
    Text,
    /// The user's turn at this position in the call's history.
    History(usize),
    /// The `content` at this position in the extraction's `tool_results`.
    Tool(usize),
}

/// A value that the model gave, and that is left out of the result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Withheld {
    /// Where the model put it. Later items of a list have moved up since.
    pub path: Path,
    /// What the model wrote.
    pub value: serde_json::Value,
    /// Why it is left out.
    pub reason: Reason,
    /// Where the input has it, if it does.
    pub span: Option<Span>,
    /// As in [`Evidence`], if the input has it.
    pub confidence: Option<f32>,
    /// What the type refuses, if it is [`Invalid`](Reason::Invalid).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
}

/// Why a value is withheld.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// The input has no trace of it.
    NotInInput,
    /// The words that the model quoted for it say something else.
    Contradicted,
    /// It is empty, or a word for nothing such as `N/A`.
    Blank,
    /// The model was unsure of it, and another field claims the same words.
    Contested,
    /// Its confidence is below the minimum.
    LowConfidence,
    /// The optional object or the item that it is in lacks a required field.
    Incomplete,
    /// Another value won its field: the input's own words, or that of a sum, another piece or a lesson's tagger.
    Overruled,
    /// The input has it, but with more digits than an `f64` holds.
    TooPrecise,
    /// The type refuses it, or it is part of a sum that fails, and no re-ask mended that.
    Invalid,
    /// The input's words can be read as more than one date or number, and the model did not say which.
    Ambiguous,
}

/// The input does not state something that the type requires.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NotStated {
    /// The required fields that have no value.
    pub fields: Vec<Path>,
    /// The rest of the value, as JSON, with `null` in those fields.
    pub rest: serde_json::Value,
    /// The evidence for the rest.
    pub evidence: Vec<Evidence>,
    /// What the model gave and the input does not support, in those fields too.
    pub withheld: Vec<Withheld>,
}

impl Reason {
    /// The reason in snake case, for logs and metrics.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NotInInput => "not_in_input",
            Self::Contradicted => "contradicted",
            Self::Blank => "blank",
            Self::Contested => "contested",
            Self::LowConfidence => "low_confidence",
            Self::Incomplete => "incomplete",
            Self::Overruled => "overruled",
            Self::TooPrecise => "too_precise",
            Self::Invalid => "invalid",
            Self::Ambiguous => "ambiguous",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotInInput => "not in the input",
            Self::Contradicted => "the input says otherwise",
            Self::Blank => "blank",
            Self::Contested => "another field claims the same words",
            Self::LowConfidence => "the confidence is too low",
            Self::Incomplete => "its object lacks a required field",
            Self::Overruled => "a competing value was chosen",
            Self::TooPrecise => "it has more digits than a float holds",
            Self::Invalid => "the type refuses it",
            Self::Ambiguous => "it can be read in more than one way",
        })
    }
}

impl NotStated {
    /// The message, with each field called by `name`, and with `advice` on those that the input lacks.
    pub fn explain(&self, name: fn(&Path) -> String, advice: &str) -> String {
        let reasons: HashMap<&Path, Reason> =
            self.withheld.iter().map(|one| (&one.path, one.reason)).collect();
        let named = |is_wanted: fn(Option<&Reason>) -> bool| {
            listed(self.fields.iter().filter(|path| is_wanted(reasons.get(path))).collect(), name)
        };
        let absent = named(|why| {
            !matches!(
                why,
                Some(Reason::LowConfidence | Reason::Contested | Reason::TooPrecise | Reason::Ambiguous)
            )
        });
        let ambiguous = named(|why| why == Some(&Reason::Ambiguous));
        let doubted = named(|why| matches!(why, Some(Reason::LowConfidence | Reason::Contested)));
        let too_precise = named(|why| why == Some(&Reason::TooPrecise));
        let parts = [
            absent.map(|names| format!("found no support in the input for {names}: {advice}")),
            doubted.map(|names| format!("the model is not sure enough of {names}: see `withheld`")),
            ambiguous
                .map(|names| format!("the input's {names} can be read in more than one way: give a hint")),
            too_precise.map(|names| {
                format!("a float cannot hold all the digits of {names}: ask for a decimal or a text")
            }),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}

fn listed(paths: Vec<&Path>, name: fn(&Path) -> String) -> Option<String> {
    const SHOWN: usize = 20;
    let quoted =
        |path: &Path| if path.last().is_some() { format!("`{}`", name(path)) } else { "the value".into() };
    let mut seen = HashSet::new();
    let names: Vec<String> = paths.into_iter().map(quoted).filter(|name| seen.insert(name.clone())).collect();
    match names.len() {
        0 => None,
        1..=SHOWN => Some(names.join(", ")),
        count => Some(format!("{} and {} more", names[..SHOWN].join(", "), count - SHOWN)),
    }
}

impl fmt::Display for NotStated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let advice = "use an `Option` for what may be absent, or `#[llm(inferred)]` for a judgement";
        f.write_str(&self.explain(Path::to_string, advice))
    }
}

impl std::error::Error for NotStated {}

/// What an extraction in pieces had found when it failed. It is not validated, and its lists may be short.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rest {
    /// What the other pieces state, as JSON.
    pub value: serde_json::Value,
    /// The evidence for it.
    pub evidence: Vec<Evidence>,
    /// What the model said besides.
    pub withheld: Vec<Withheld>,
    /// The bytes of each piece that gave no answer.
    pub unread: Vec<Range<usize>>,
    /// The fields on which pieces disagree, and that the model has not decided. They have no value.
    pub undecided: Vec<Path>,
}

/// Says what is missing, for the message of an error.
impl fmt::Display for Rest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.unread[..], &self.undecided[..]) {
            ([only], _) => write!(f, "the piece at bytes {only:?} was not read"),
            ([first, ..], _) => {
                write!(f, "{} pieces were not read, the first at bytes {first:?}", self.unread.len())
            }
            (_, [path, ..]) if path.last().is_some() => {
                write!(f, "the pieces disagree on `{path}`, and the model did not decide")
            }
            (_, [_, ..]) => f.write_str("the pieces disagree, and the model did not decide"),
            _ => f.write_str("with the answers put together"),
        }
    }
}
