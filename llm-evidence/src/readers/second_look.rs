//! Asks for the words that each untraced value rests on, and looks for those words.

use super::reply::probability;
use crate::candidate::{Candidate, Origin, Reader, Token};
use crate::input::Input;
use crate::key::sendable_key;
use crate::trace::{Bearing, Trace, bearing, readings};
use llm_core::__private::{Answer, Data, Nature, Part, on_one_line, type_of};
use llm_core::shape::{Field, Shape, Tagging, Variant};
use llm_core::{DynamicType, LlmOutput, ParseOptions, Segment};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// A provider may refuse a schema with more keys than this, or take minutes over it.
const MAX_ENFORCED_QUESTIONS: usize = 100;

/// What a model is asked about an answer.
pub struct SecondLook {
    questions: Vec<Question>,
    /// The form of the reply: a quotation under each key.
    pub form: DynamicType,
}

struct Question {
    key: String,
    candidate: Candidate,
    /// The answers to choose from, if code has found the only likely ones. A small model can choose where it cannot quote.
    choices: Vec<String>,
}

impl SecondLook {
    pub fn new(untraced: Vec<Candidate>, input: &Input) -> Self {
        let mut keys = HashSet::new();
        let mut questions = Vec::new();
        for candidate in untraced {
            let mut key = key(&candidate);
            while !keys.insert(key.clone()) {
                key += &format!("_{}", questions.len());
            }
            let choices = match &candidate.note.trace {
                Trace::NearMiss(place) => vec![on_one_line(&input.text()[place.clone()])],
                Trace::Ambiguous(place) => readings(&candidate, input, place),
                _ => Vec::new(),
            };
            questions.push(Question { key, candidate, choices });
        }
        let form = type_of(Shape::record(Vec::from_iter(questions.iter().map(Question::field))));
        Self { questions, form }
    }

    /// The words that the model gets.
    pub fn prompt(&self) -> String {
        let lines: String = self.questions.iter().map(Question::line).collect();
        format!(
            "For each value, copy the words of the text that mean the same. Write \"\" if no words do. Reply with JSON with these keys:{lines}"
        )
    }

    /// A quotation may take a `verbatim` text's place, and then needs a confidence of its own.
    pub fn may_replace(&self) -> bool {
        self.questions
            .iter()
            .any(|one| one.candidate.role.nature == Nature::Text && one.candidate.role.is_verbatim)
    }

    /// More than any right reply takes. `asked` is the text with the [`prompt`](Self::prompt), which has the keys.
    pub fn max_tokens(&self, asked: &str) -> usize {
        const LONG_QUOTATION_TOKENS: usize = 250;
        self.questions.len() * (2 * crate::split::tokens(asked)).min(LONG_QUOTATION_TOKENS)
    }

    /// Whether a provider can be asked to enforce the form.
    pub fn is_enforceable(&self) -> bool {
        self.questions.len() <= MAX_ENFORCED_QUESTIONS
    }

    /// One candidate for each question: its value with a new trace, or the input's own words in its place.
    pub fn read(&self, reply: &str, tokens: &[Token], input: &Input) -> Vec<Candidate> {
        let fields = self.questions.iter().map(|one| Field::new(one.key.clone(), Option::<String>::shape()));
        let answer = Answer::read(&Shape::record(Vec::from_iter(fields)), reply, &ParseOptions::default());
        let by_key: HashMap<&str, &Part> = match answer.as_ref().map(|answer| &answer.root.data) {
            Ok(Data::Object(members)) => members.iter().map(|[key, words]| (key.text(), words)).collect(),
            _ => HashMap::new(),
        };
        let quotations =
            Vec::from_iter(self.questions.iter().map(|one| by_key.get(one.key.as_str()).copied()));
        let texts =
            Vec::from_iter(quotations.iter().map(|words| words.map_or("", |words| bare(words.text()))));
        let places = input.haystack.find_texts(&texts);
        let candidate = |(at, question): (usize, &Question)| {
            let asked = &question.candidate;
            let (value, trace) = match question.bearing(texts[at], places[at].first(), input) {
                Bearing::Traces(trace) => (asked.clone(), trace),
                Bearing::Corrects(text, trace) => (asked.with_text(text), trace),
            };
            // A slip is corrected into nearly the same value, but a `verbatim` text may become any words.
            let probability = match quotations[at] {
                Some(words) if asked.role.is_verbatim && asked.role.nature == Nature::Text => {
                    probability(words, &trace, tokens)
                }
                _ => asked.note.probability,
            };
            Candidate { note: Origin { reader: Reader::SecondLook, probability, trace }, ..value }
        };
        self.questions.iter().enumerate().map(candidate).collect()
    }
}

impl Question {
    fn field(&self) -> Field {
        // Some providers refuse a choice that has a quote or a backslash in it.
        let is_sendable =
            !self.choices.is_empty() && self.choices.iter().all(|choice| !choice.contains(['"', '\\']));
        let choices = self.choices.iter().cloned().chain([String::new()]).map(Variant::new);
        let shape = if is_sendable {
            Shape::choice(Tagging::External, Vec::from_iter(choices))
        } else {
            String::shape()
        };
        Field::new(self.key.clone(), shape)
    }

    fn line(&self) -> String {
        let line = format!("\n{}: {}", self.key, self.candidate.to_json());
        match self.candidate.note.trace {
            Trace::Ambiguous(_) => format!("{line} (write what it means: {})", self.choices.join(" or ")),
            _ => line,
        }
    }

    /// `place` is where the input has the model's answer, if it does.
    fn bearing(&self, answer: &str, place: Option<&Range<usize>>, input: &Input) -> Bearing {
        let is_chosen = self.choices.iter().any(|choice| bare(choice) == answer);
        match (&self.candidate.note.trace, place) {
            (Trace::Ambiguous(own), _) if is_chosen => {
                Bearing::Corrects(answer.into(), Trace::Converted(own.clone()))
            }
            (Trace::Ambiguous(own), _) => Bearing::Traces(Trace::Ambiguous(own.clone())),
            (Trace::NearMiss(own), _) if is_chosen => bearing(&self.candidate, input, own.clone()),
            // It has quoted a part of the words that it miscopied.
            (Trace::NearMiss(own), Some(place)) if own.start <= place.start && place.end <= own.end => {
                bearing(&self.candidate, input, own.clone())
            }
            (_, Some(place)) => bearing(&self.candidate, input, place.clone()),
            (_, None) => Bearing::Traces(Trace::Nowhere),
        }
    }
}

/// The path with dots alone, since some providers refuse brackets in a key.
fn key(leaf: &Candidate) -> String {
    let name = |segment: &Segment| match segment {
        Segment::Field(name) => name.clone(),
        Segment::Key(key) => key.chars().filter(char::is_ascii_alphanumeric).collect(),
        Segment::Index(index) => index.to_string(),
    };
    sendable_key(&leaf.path.segments().into_iter().map(name).collect::<Vec<_>>().join("."))
}

/// Models put marks around a quotation that the input does not have.
fn bare(quotation: &str) -> &str {
    let bare = quotation.trim().trim_matches(['"', '“', '”', '…']).trim_end_matches(['.', '。', ',']);
    if bare.contains(char::is_alphanumeric) { bare } else { "" }
}
