use super::settings::Settings;
use super::tool::Tool;
use crate::DynamicType;
use crate::model::{Media, Message};
use llm_evidence::lesson::{self, Lesson};
use llm_evidence::{Input, Job, Policy, Source};

/// What is asked, whichever model answers.
#[derive(Clone)]
pub struct Task {
    pub ty: DynamicType,
    /// Names the type in spans and metrics.
    pub type_name: &'static str,
    pub text: String,
    /// What the model is shown in place of the text. Its values must still be in the text.
    pub shown: Option<String>,
    /// Where each page of the text starts.
    pub page_starts: Vec<usize>,
    pub media: Vec<Media>,
    /// Replaces the job of extracting.
    pub instructions: String,
    /// Adds to the job.
    pub hint: String,
    pub history: Vec<Message>,
    /// Inputs, each with its answer as JSON.
    pub examples: Vec<(String, serde_json::Value)>,
    pub lesson: Option<Lesson>,
    pub tools: Vec<Tool>,
    pub min_confidence: Option<f32>,
    /// The text or the type is a piece of a larger one, so the answer need not have all that the type requires.
    pub is_piece: bool,
    /// The candidates are wanted even if they lack a field, as for a lesson's sample or for the table reader.
    pub is_partial: bool,
}

impl Task {
    pub fn new(ty: DynamicType, type_name: &'static str, text: String) -> Self {
        Self {
            ty,
            type_name,
            text,
            shown: None,
            page_starts: Vec::new(),
            media: Vec::new(),
            instructions: String::new(),
            hint: String::new(),
            history: Vec::new(),
            examples: Vec::new(),
            lesson: None,
            tools: Vec::new(),
            min_confidence: None,
            is_piece: false,
            is_partial: false,
        }
    }

    /// How the values of one model are decided.
    pub fn policy(&self, settings: &Settings) -> Policy {
        let learned =
            self.lesson.as_ref().map(|own| lesson::policy(own, &settings.model_name)).unwrap_or_default();
        let is_extraction = self.instructions.is_empty();
        let policy = Policy {
            job: if is_extraction { Job::Extract } else { Job::Instructed },
            is_partial: self.is_piece || self.is_partial,
            tagger_adds: learned.tagger_adds && is_extraction && !self.is_piece,
            ..learned
        };
        policy.at_least(self.min_confidence.or(settings.min_confidence))
    }

    pub fn has_media(&self) -> bool {
        let has_media =
            |message: &Message| matches!(message, Message::User { media, .. } if !media.is_empty());
        !self.media.is_empty() || self.history.iter().any(has_media)
    }

    /// What values may come from. Examples, instructions and the model's own turns are no part of it.
    pub fn input(&self) -> Input {
        let mut input = Input::new(&self.text);
        input.has_media = self.has_media();
        input.page_starts.clone_from(&self.page_starts);
        input.hint(&self.hint);
        for (turn, message) in self.history.iter().enumerate() {
            if let Message::User { text, .. } = message {
                input.add(Source::History(turn), text);
            }
        }
        input
    }
}
