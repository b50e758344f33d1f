//! Asks for the words that each untraced value rests on, and looks for those words.

use super::input::Input;
use super::ruling::{Ruling, judge, may_be_bent, number_beginnings};
use super::trace::on_one_line;
use super::{Reason, Status, Support, quotes};
use crate::answer::{Answer, Data, Part};
use crate::shape::{Field, Kind, Shape};
use crate::{DynamicType, ParseOptions, Segment};
use std::collections::HashSet;

/// Providers limit the length of a key.
const MAX_KEY: usize = 56;

/// What a model is asked about an answer.
pub struct SecondLook {
    /// One for each untraced value, in order.
    pub questions: Vec<Question>,
    /// The form of the reply: a quotation under each question's key.
    pub form: DynamicType,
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

impl Answer {
    /// What to ask, if anything. With `under_grammar`, the model could not write freely.
    pub fn second_look(
        &mut self,
        input: &Input,
        under_grammar: bool,
        min_confidence: Option<f32>,
    ) -> Option<SecondLook> {
        let (mut keys, mut questions, mut beginnings) = (HashSet::new(), Vec::new(), None);
        for leaf in untraced(self) {
            let is_bent = under_grammar
                && may_be_bent(leaf, beginnings.get_or_insert_with(|| number_beginnings(input)), input);
            // No quotation could save a value that is too unlikely, or find words where there are none.
            let is_too_unlikely =
                !is_bent && leaf.finding.probability.zip(min_confidence).is_some_and(|(own, min)| own < min);
            if is_too_unlikely || input.words().without_marks().next().is_none() {
                leaf.finding.status = Status::Withheld(Reason::NotInInput);
                continue;
            }
            let mut key = key(leaf);
            while !keys.insert(key.clone()) {
                key += &format!("_{}", questions.len());
            }
            let description = leaf.role.description.as_deref().map(on_one_line);
            questions.push(Question {
                key,
                description,
                value: (!is_bent).then(|| leaf.to_json().to_string()),
            });
        }
        let fields: Vec<Field> = questions
            .iter()
            .map(|question| Field::new(question.key.clone(), Shape::new(Kind::String)))
            .collect();
        (!questions.is_empty())
            .then(|| SecondLook { questions, form: DynamicType::new(Shape::record(fields)) })
    }

    /// Reads the reply to a second look. A value with no quotation in the input stays untraced.
    pub fn take_quotations(
        &mut self,
        look: &SecondLook,
        reply: &str,
        options: &ParseOptions<'_>,
        input: &Input,
    ) {
        let options = ParseOptions { dialect: options.dialect, ..ParseOptions::default() };
        let Ok(Self { root: Part { data: Data::Object(members), .. }, .. }) =
            Self::read(look.form.shape(), reply, &options)
        else {
            return;
        };
        let given: std::collections::HashMap<&str, &str> =
            members.iter().map(|[key, quotation]| (key.text(), quotation.text())).collect();
        let quotations: Vec<&str> = look
            .questions
            .iter()
            .map(|question| bare(given.get(question.key.as_str()).copied().unwrap_or_default()))
            .collect();
        let (years, mut is_edited) = (input.years(), false);
        for ((leaf, question), places) in
            untraced(self).zip(&look.questions).zip(quotes::find(input, &quotations))
        {
            let Some(place) = places.first().cloned() else { continue };
            (leaf.finding.status, leaf.finding.place) =
                match judge(leaf, question, input, place.clone(), &years) {
                    Ruling::Inferred => (Status::Supported(Support::Inferred), Some(place)),
                    Ruling::Refused(reason) => {
                        (Status::Withheld(reason), (reason == Reason::Contradicted).then_some(place))
                    }
                    Ruling::Replaced(text, support, place) => {
                        leaf.data = if let Data::Number(_) = leaf.data {
                            Data::Number(text)
                        } else {
                            Data::Text(text)
                        };
                        // The probability was that of another value.
                        (leaf.finding.probability, is_edited) = (None, true);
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
        Segment::Key(key) => key.chars().take(MAX_KEY).filter(char::is_ascii_alphanumeric).collect(),
        Segment::Index(index) => index.to_string(),
    };
    let key = leaf.path.segments().into_iter().map(name).collect::<Vec<_>>().join(".");
    if key.is_empty() {
        "value".into()
    } else {
        key[key.ceil_char_boundary(key.len().saturating_sub(MAX_KEY))..].into()
    }
}

/// Models put marks around a quotation that the input does not have.
fn bare(quotation: &str) -> &str {
    let bare = quotation.trim().trim_matches(['"', '“', '”', '…']).trim_end_matches(['.', '。', ',']);
    if bare.contains(char::is_alphanumeric) { bare } else { "" }
}
