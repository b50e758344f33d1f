use super::any_model::AnyModel;
use super::pace::Pace;
use crate::model::{Mode, Model, Reasoning};
use crate::{Dialect, RepairLevel};
use std::sync::Arc;
use std::time::Duration;

/// A model, and how it is asked. The methods of [`Client`](crate::Client) say what each means.
#[derive(Clone)]
pub struct Settings {
    pub model: Arc<dyn AnyModel>,
    /// As `provider:model`.
    pub model_name: String,
    pub mode: Mode,
    pub lite: bool,
    pub repair: RepairLevel,
    pub min_confidence: Option<f32>,
    pub re_asks: usize,
    pub retries: usize,
    pub tool_rounds: usize,
    pub timeout: Duration,
    /// The user's own.
    pub max_tokens: Option<u32>,
    pub max_tokens_cap: u32,
    /// The user's own.
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub reasoning: Option<Reasoning>,
    pub pace: Arc<Pace>,
}

impl Settings {
    /// Without a limit, a model that loops writes until its context is full.
    pub fn first_max_tokens(&self) -> u32 {
        let info = self.model.info();
        let with_reasoning = info.reasoning_max_tokens.filter(|_| self.reasoning != Some(Reasoning::Off));
        self.max_tokens.or(with_reasoning).or(info.max_tokens).unwrap_or(4096)
    }

    /// A model that thinks at temperature 0 repeats itself, so then the server's own is better than the default.
    pub fn temperature(&self) -> Option<f64> {
        let reasons = self.reasoning.is_some_and(|reasoning| reasoning != Reasoning::Off);
        self.temperature.or(self.model.info().temperature.filter(|_| !reasons))
    }

    /// Whether the same request always gets the same reply. A server's may not, even at temperature 0.
    pub fn is_deterministic(&self) -> bool {
        self.model.info().is_embedded && self.temperature() == Some(0.0)
    }

    /// The form in which the model is asked for an answer.
    pub fn dialect(&self) -> Dialect {
        let info = self.model.info();
        match self.mode {
            Mode::Schema if self.lite && !info.shows_schema => Dialect::LocalLite,
            _ if self.lite => Dialect::Lite,
            Mode::Schema | Mode::Tool => info.dialect,
            // JSON mode needs an object at the root, and nothing else lowered.
            Mode::Json | Mode::Prompt => Dialect::Local,
        }
    }

    pub fn new(model: impl Model) -> Self {
        let info = model.info();
        Self {
            model_name: format!("{}:{}", info.provider, info.model),
            mode: info.mode,
            lite: false,
            repair: RepairLevel::default(),
            min_confidence: None,
            re_asks: 2,
            retries: 3,
            tool_rounds: 5,
            timeout: model.timeout(),
            max_tokens: None,
            max_tokens_cap: if info.reasoning_max_tokens.is_some() { 64_000 } else { 16_384 },
            temperature: None,
            top_p: None,
            reasoning: None,
            pace: Arc::new(Pace::new(Duration::ZERO)),
            model: Arc::new(model),
        }
    }
}
