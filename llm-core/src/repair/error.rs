use super::{RepairLevel, Repairs};
use crate::{Path, Segment};
use serde::Serialize;
use std::borrow::Cow;
use std::fmt;

/// How many bytes of one key or value a message quotes.
const MAX_QUOTED: usize = 60;

/// Why a reply gave no value. Its text serves both a programmer and a re-ask.
///
/// It quotes short pieces of the reply, so log its [`kind`](Self::kind) and paths rather than its
/// text where replies must stay private.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ParseError {
    /// The kind of failure.
    pub kind: ParseErrorKind,
    /// What is wrong, and where: at least one fault, and at most 20.
    pub faults: Vec<Fault>,
    /// How many more faults there were.
    pub unlisted: usize,
}

/// The kind of a [`ParseError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ParseErrorKind {
    /// The reply holds no answer.
    NoValue,
    /// The reply was cut off, or leaves part of the answer out.
    Truncated,
    /// The reply can be read in more than one way.
    Ambiguous,
    /// The answer does not fit the type.
    Invalid,
    /// The reply is too long or too deeply nested.
    Limit,
}

/// One thing wrong with a reply.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fault {
    /// Where it is, such as `rows[1].qty`; empty for the whole answer.
    pub path: String,
    /// What should be there.
    pub expected: String,
    /// What is there.
    pub found: String,
    /// The kind of fault.
    pub kind: FaultKind,
    #[serde(skip)]
    location: Path,
}

/// The kind of a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FaultKind {
    /// The reply cannot be read as one whole value.
    Unreadable,
    /// A value is not of its type.
    Mismatch,
    /// A required key is not there.
    Missing,
    /// A value that is required is `null`.
    Null,
    /// A constraint or a validator refuses a value.
    Constraint,
    /// A `verbatim` value is not in the input.
    NotInInput,
    /// A value does not equal the formula that its field declares with `equals`.
    Sum,
}

impl Fault {
    pub(crate) fn new(
        kind: FaultKind,
        location: Path,
        expected: impl Into<String>,
        found: impl Into<String>,
    ) -> Self {
        // A key of a map is the model's own text, of any length.
        let shown = location.segments().into_iter().map(|segment| match segment {
            Segment::Key(key) => Segment::Key(clip(key, MAX_QUOTED).into()),
            named => named.clone(),
        });
        Self {
            path: Path::from_iter(shown).to_string(),
            expected: expected.into(),
            found: found.into(),
            kind,
            location,
        }
    }

    /// [`path`](Self::path), step by step.
    pub fn location(&self) -> &Path {
        &self.location
    }
}

impl ParseErrorKind {
    /// The kind in snake case, for logs and metrics.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NoValue => "no_value",
            Self::Truncated => "truncated",
            Self::Ambiguous => "ambiguous",
            Self::Invalid => "invalid",
            Self::Limit => "limit",
        }
    }
}

impl ParseError {
    pub(crate) const MAX_FAULTS: usize = 20;

    /// An error about the reply as a whole.
    pub(crate) fn new(kind: ParseErrorKind, expected: impl Into<String>, found: impl Into<String>) -> Self {
        Self::of(kind, Fault::new(FaultKind::Unreadable, Path::default(), expected, found))
    }

    pub(crate) fn of(kind: ParseErrorKind, fault: Fault) -> Self {
        Self { kind, faults: vec![fault], unlisted: 0 }
    }

    /// With no more faults than a person or a model can take in.
    pub(crate) fn shortened(mut self) -> Self {
        self.unlisted += self.faults.drain(self.faults.len().min(Self::MAX_FAULTS)..).count();
        self
    }

    pub(super) fn too_deep(max_depth: usize) -> Self {
        Self::new(ParseErrorKind::Limit, format!("at most {max_depth} levels of nesting"), "more")
    }

    /// The repairs that `level` does not allow, as faults.
    pub(crate) fn beyond(level: RepairLevel, repairs: &Repairs) -> Self {
        let mut beyond = repairs.located().filter(|(_, repair)| repair.kind.level() > level);
        let faults = beyond.by_ref().take(Self::MAX_FAULTS).map(|(location, repair)| {
            let [found, expected] = [repair.before, repair.after]
                .map(|text| if text.is_empty() { "nothing".into() } else { text });
            let found = format!("{found} ({})", repair.kind.as_str().replace('_', " "));
            Fault::new(FaultKind::Mismatch, location, expected, found)
        });
        Self { kind: ParseErrorKind::Invalid, faults: faults.collect(), unlisted: beyond.count() }
    }
}

/// The error for a value that a caller's own check refuses.
pub fn refusal(why: String) -> ParseError {
    let found = format!("this fault: {why}");
    let fault = Fault::new(FaultKind::Constraint, Path::default(), "a valid answer", found);
    ParseError::of(ParseErrorKind::Invalid, fault)
}

/// An error with more faults, if there are any at all.
pub fn with_faults(error: Option<ParseError>, more: Vec<Fault>) -> Option<ParseError> {
    let mut error =
        error.unwrap_or(ParseError { kind: ParseErrorKind::Invalid, faults: Vec::new(), unlisted: 0 });
    error.faults.extend(more);
    (!error.faults.is_empty()).then_some(error)
}

/// At most about `max` bytes of `text`.
pub fn clip(text: &str, max: usize) -> Cow<'_, str> {
    let kept = &text[..text.floor_char_boundary(max)];
    if text.len() <= max { text.into() } else { format!("{kept}…").into() }
}

/// A short piece of the reply, for a message.
pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(clip(text, MAX_QUOTED)).to_string()
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            ParseErrorKind::NoValue => "the reply holds no answer:",
            ParseErrorKind::Truncated => "the reply is incomplete:",
            ParseErrorKind::Ambiguous => "the reply is ambiguous:",
            ParseErrorKind::Invalid => "the reply is invalid:",
            ParseErrorKind::Limit => "the reply is over a limit:",
        })?;
        if let [fault] = self.faults.as_slice() {
            return write!(f, " {fault}");
        }
        for fault in &self.faults {
            write!(f, "\n- {fault}")?;
        }
        if self.unlisted > 0 {
            write!(f, "\n- and {} more", self.unlisted)?;
        }
        Ok(())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        write!(f, "expected {}, found {}", self.expected, self.found)
    }
}

impl std::error::Error for ParseError {}
