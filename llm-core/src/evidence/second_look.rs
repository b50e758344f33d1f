//! Asks for the words that each untraced value rests on, and looks for those words.

use super::bent::Originals;
use super::input::Input;
use super::ruling::{Ruling, judge};
use super::trace::on_one_line;
use super::{Bar, Reason, Status, Support, Token, confidence, quotes};
use crate::answer::{Answer, Data, Nature, Part};
use crate::shape::{Field, Kind, Shape, Tagging, Variant};
use crate::{DynamicType, ParseOptions, Segment};
use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

/// Providers limit the length of a key.
const MAX_KEY_BYTES: usize = 56;
/// A provider may refuse a schema with more keys than this, or take minutes over it.
const MAX_ENFORCED_QUESTIONS: usize = 100;

/// What a model is asked about an answer.
pub struct SecondLook {
    /// One for each untraced value, in order.
    questions: Vec<Question>,
    /// The form of the reply: a quotation under each question's key.
    pub form: DynamicType,
    /// A quotation may take a text's place, and then needs a confidence of its own.
    pub may_replace: bool,
}

/// A request for the words behind one value.
pub struct Question {
    /// Names the field.
    pub key: String,
    /// What the type says of the field.
    pub description: Option<String>,
    /// As JSON. It is `None` where a grammar may have bent it, so that the model does not copy it.
    pub value: Option<String>,
}

impl SecondLook {
    /// The words that the model gets.
    pub fn prompt(&self) -> String {
        let line = |Question { key, value, description }: &Question| match (value, description) {
            (Some(value), _) => format!("\n{key}: {value}"),
            (None, Some(description)) => format!("\n{key}: {description}"),
            (None, None) => format!("\n{key}"),
        };
        let lines: String = self.questions.iter().map(line).collect();
        format!(
            "For each value, copy the words of the text that mean the same. Write \"\" if no words do. Reply with JSON with these keys:{lines}"
        )
    }

    /// Whether a provider can be asked to enforce the form.
    pub fn is_enforceable(&self) -> bool {
        self.questions.len() <= MAX_ENFORCED_QUESTIONS
    }
}

impl Answer {
    /// What to ask, if anything. With `under_grammar`, the model could not write freely.
    pub fn second_look(&mut self, input: &Input, under_grammar: bool, bar: Bar<'_>) -> Option<SecondLook> {
        let mut keys = HashSet::new();
        let mut questions = Vec::new();
        let mut fields = Vec::new();
        let mut may_replace = false;
        let originals = LazyCell::new(|| Originals::new(input));
        for leaf in untraced(self) {
            let originals = under_grammar.then(|| originals.of(leaf)).flatten();
            // No quotation could save a value that is too unlikely, or find words where there are none.
            let is_too_unlikely = originals.is_none() && bar.is_above(leaf);
            if is_too_unlikely || input.words().without_marks().next().is_none() {
                leaf.finding.status = Status::Withheld(Reason::NotInInput);
                continue;
            }
            let mut key = key(leaf);
            while !keys.insert(key.clone()) {
                key += &format!("_{}", questions.len());
            }
            let description = leaf.role.description.as_deref().map(on_one_line);
            let value = originals.is_none().then(|| leaf.to_json().to_string());
            // A small model asked for a date copies half the page, so it chooses among the words that fit, or none.
            let shape = match originals.filter(|originals| !originals.is_empty()) {
                Some(originals) => Shape::choice(
                    Tagging::External,
                    originals.into_iter().chain([String::new()]).map(Variant::new).collect::<Vec<_>>(),
                ),
                None => Shape::new(Kind::String),
            };
            may_replace |= leaf.role.nature == Nature::Text && (value.is_none() || leaf.role.is_verbatim);
            fields.push(Field::new(key.clone(), shape));
            questions.push(Question { key, description, value });
        }
        (!questions.is_empty()).then(|| SecondLook {
            questions,
            form: DynamicType::new(Shape::record(fields)),
            may_replace,
        })
    }

    /// Reads the reply to a second look. A value with no quotation in the input stays untraced.
    pub fn take_quotations(&mut self, look: &SecondLook, reply: &str, tokens: &[Token], input: &Input) {
        // Any words of the input will do, also those that the form did not offer.
        let fields =
            look.questions.iter().map(|question| Field::new(question.key.clone(), Shape::new(Kind::String)));
        let Ok(mut quoted) =
            Self::read(&Shape::record(fields.collect::<Vec<_>>()), reply, &ParseOptions::default())
        else {
            return;
        };
        confidence::note_probabilities(&mut quoted.root.leaves(), tokens);
        let Data::Object(members) = &quoted.root.data else { return };
        let given: HashMap<&str, &Part> =
            members.iter().map(|[key, quotation]| (key.text(), quotation)).collect();
        let given: Vec<Option<&Part>> =
            look.questions.iter().map(|question| given.get(question.key.as_str()).copied()).collect();
        let quotations: Vec<&str> =
            given.iter().map(|quotation| quotation.map_or("", |part| bare(part.text()))).collect();
        let mut is_edited = false;
        let answered = look.questions.iter().zip(given).zip(quotes::find(input, &quotations));
        for (leaf, ((question, quotation), places)) in untraced(self).zip(answered) {
            let Some(place) = places.first().cloned() else { continue };
            (leaf.finding.status, leaf.finding.place) = match judge(leaf, question, input, place.clone()) {
                Ruling::Inferred => (Status::Supported(Support::Inferred), Some(place)),
                Ruling::Refused(reason) => {
                    (Status::Withheld(reason), (reason == Reason::Contradicted).then_some(place))
                }
                Ruling::Replaced(text, support, place) => {
                    leaf.data =
                        if let Data::Number(_) = leaf.data { Data::Number(text) } else { Data::Text(text) };
                    // What the model thought of its first value, or of words that it had to choose from, says nothing of this one.
                    let quotation = quotation.filter(|_| leaf.role.nature == Nature::Text);
                    leaf.finding.probability = quotation.and_then(|part| part.finding.probability);
                    is_edited = true;
                    (Status::Supported(support), Some(place))
                }
            };
        }
        self.is_edited |= is_edited;
    }
}

fn untraced(answer: &mut Answer) -> impl Iterator<Item = &mut Part> {
    answer.root.leaves().into_iter().filter(|leaf| leaf.finding.status == Status::Untraced)
}

/// The path with dots alone, since some providers refuse brackets in a key.
fn key(leaf: &Part) -> String {
    let name = |segment: &Segment| match segment {
        Segment::Field(name) => name.clone(),
        Segment::Key(key) => key.chars().take(MAX_KEY_BYTES).filter(char::is_ascii_alphanumeric).collect(),
        Segment::Index(index) => index.to_string(),
    };
    let key = leaf.path.segments().into_iter().map(name).collect::<Vec<_>>().join(".");
    sendable_key(&key)
}

/// A key of any length, or none, as providers take it.
pub fn sendable_key(key: &str) -> String {
    if key.is_empty() {
        "value".into()
    } else {
        key[key.ceil_char_boundary(key.len().saturating_sub(MAX_KEY_BYTES))..].into()
    }
}

/// Models put marks around a quotation that the input does not have.
fn bare(quotation: &str) -> &str {
    let bare = quotation.trim().trim_matches(['"', '“', '”', '…']).trim_end_matches(['.', '。', ',']);
    if bare.contains(char::is_alphanumeric) { bare } else { "" }
}
