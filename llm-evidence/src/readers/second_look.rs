//! Asks for the words that each untraced value rests on, and looks for those words.

use super::reply::probability;
use crate::candidate::{Candidate, Origin, Reader, Token};
use crate::input::Input;
use crate::key::sendable_key;
use crate::trace::{Bearing, Originals, Trace, bearing};
use llm_core::__private::{Answer, Data, Nature, Part, on_one_line, type_of};
use llm_core::shape::{Field, Shape, Tagging, Variant};
use llm_core::{DynamicType, LlmOutput, ParseOptions, Segment};
use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

/// A provider may refuse a schema with more keys than this, or take minutes over it.
const MAX_ENFORCED_QUESTIONS: usize = 100;

/// What a model is asked about an answer.
pub struct SecondLook {
    /// Each value, under the key that names it.
    questions: Vec<(String, Candidate)>,
    /// The form of the reply: a quotation under each key.
    pub form: DynamicType,
}

impl SecondLook {
    pub fn new(untraced: Vec<Candidate>, input: &Input) -> Self {
        let originals = LazyCell::new(|| Originals::new(&input.haystack));
        let mut keys = HashSet::new();
        let mut questions = Vec::new();
        let mut fields = Vec::new();
        for candidate in untraced {
            let mut key = key(&candidate);
            while !keys.insert(key.clone()) {
                key += &format!("_{}", questions.len());
            }
            let originals = (candidate.note.trace == Trace::Bent)
                .then(|| originals.of(&candidate, candidate.note.probability));
            let shape = match originals.flatten().filter(|originals| !originals.is_empty()) {
                Some(originals) => Shape::choice(
                    Tagging::External,
                    originals.into_iter().chain([String::new()]).map(Variant::new).collect::<Vec<_>>(),
                ),
                None => String::shape(),
            };
            fields.push(Field::new(key.clone(), shape));
            questions.push((key, candidate));
        }
        Self { questions, form: type_of(Shape::record(fields)) }
    }

    /// The words that the model gets.
    pub fn prompt(&self) -> String {
        let line = |(key, candidate): &(String, Candidate)| match (
            &candidate.note.trace,
            &candidate.role.description,
        ) {
            (Trace::Bent, Some(description)) => format!("\n{key}: {}", on_one_line(description)),
            (Trace::Bent, None) => format!("\n{key}"),
            _ => format!("\n{key}: {}", candidate.to_json()),
        };
        let lines: String = self.questions.iter().map(line).collect();
        format!(
            "For each value, copy the words of the text that mean the same. Write \"\" if no words do. Reply with JSON with these keys:{lines}"
        )
    }

    /// A quotation may take a text's place, and then needs a confidence of its own.
    pub fn may_replace(&self) -> bool {
        self.questions.iter().any(|(_, one)| {
            one.role.nature == Nature::Text && (one.note.trace == Trace::Bent || one.role.is_verbatim)
        })
    }

    /// Whether a provider can be asked to enforce the form.
    pub fn is_enforceable(&self) -> bool {
        self.questions.len() <= MAX_ENFORCED_QUESTIONS
    }

    /// One candidate for each question: its value with a new trace, or the input's own words in its place.
    pub fn read(&self, reply: &str, tokens: &[Token], input: &Input) -> Vec<Candidate> {
        let fields = self.questions.iter().map(|(key, _)| Field::new(key.clone(), String::shape()));
        let answer =
            Answer::read(&Shape::record(fields.collect::<Vec<_>>()), reply, &ParseOptions::default());
        let by_key: HashMap<&str, &Part> = match answer.as_ref().map(|answer| &answer.root.data) {
            Ok(Data::Object(members)) => members.iter().map(|[key, words]| (key.text(), words)).collect(),
            _ => HashMap::new(),
        };
        let quotations =
            Vec::from_iter(self.questions.iter().map(|(key, _)| by_key.get(key.as_str()).copied()));
        let texts =
            Vec::from_iter(quotations.iter().map(|words| words.map_or("", |words| bare(words.text()))));
        let places = input.haystack.find_texts(&texts);
        let candidate = |at: usize| {
            let asked = &self.questions[at].1;
            let is_bent = asked.note.trace == Trace::Bent;
            let found =
                places[at].first().map(|place| bearing(asked, is_bent, &input.haystack, place.clone()));
            let (value, probability, trace) = match found.unwrap_or(Bearing::Traces(Trace::Nowhere)) {
                Bearing::Traces(trace) => (asked.clone(), asked.note.probability, trace),
                // What the model thought of its first value says nothing of this one.
                Bearing::Corrects(text, trace) => {
                    let words = quotations[at].filter(|_| asked.role.nature == Nature::Text);
                    (asked.with_text(text), words.and_then(|words| probability(words, &trace, tokens)), trace)
                }
            };
            Candidate { note: Origin { reader: Reader::SecondLook, probability, trace }, ..value }
        };
        (0..self.questions.len()).map(candidate).collect()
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
