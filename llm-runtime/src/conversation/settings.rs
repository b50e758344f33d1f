use super::pace::Pace;
use super::transport::AnyModel;
use crate::RepairLevel;
use crate::model::{Mode, Model, Reasoning};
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
    /// `None` if neither the user nor the model has chosen one.
    pub max_tokens: Option<u32>,
    pub max_tokens_cap: u32,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub reasoning: Option<Reasoning>,
    pub pace: Arc<Pace>,
}

impl Settings {
    /// Without a limit, a model that loops writes until its context is full.
    pub fn first_max_tokens(&self) -> u32 {
        self.max_tokens.unwrap_or(4096)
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
            timeout: Duration::from_secs(600),
            max_tokens: info.max_tokens,
            max_tokens_cap: 16_384,
            temperature: info.temperature,
            top_p: None,
            reasoning: None,
            pace: Arc::new(Pace::new(Duration::ZERO)),
            model: Arc::new(model),
        }
    }
}
