use super::transport::{AnyModel, Pace};
use super::{Error, Extract};
use crate::model::{Mode, Model, Provider};
use crate::{LlmOutput, RepairLevel};
use std::sync::Arc;
use std::time::Duration;

/// Asks a model for typed values. Clones are cheap, and share connections, cache and rate limit.
#[derive(Clone)]
pub struct Client(pub(super) Arc<Settings>);

#[derive(Clone)]
pub(super) struct Settings {
    pub model: Arc<dyn AnyModel>,
    pub mode: Mode,
    pub lite: bool,
    pub repair: RepairLevel,
    pub re_asks: usize,
    pub retries: usize,
    pub tool_rounds: usize,
    pub timeout: Duration,
    pub max_tokens: Option<u32>,
    pub max_tokens_cap: u32,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub pace: Option<Arc<Pace>>,
    pub fallback: Option<Client>,
    #[cfg(feature = "cache")]
    pub cache: Option<super::Cache>,
}

impl Client {
    /// A client for any model.
    pub fn new(model: impl Model) -> Self {
        let (mode, max_tokens) = (model.info().mode, model.info().max_tokens);
        Self(Arc::new(Settings {
            model: Arc::new(model),
            mode,
            lite: false,
            repair: RepairLevel::default(),
            re_asks: 2,
            retries: 3,
            tool_rounds: 5,
            timeout: Duration::from_secs(600),
            max_tokens,
            max_tokens_cap: 16_384,
            temperature: None,
            top_p: None,
            pace: None,
            fallback: None,
            #[cfg(feature = "cache")]
            cache: None,
        }))
    }

    /// A client for `"provider:model"`, set up from that provider's environment variables.
    pub fn from_env(name: &str) -> Result<Self, Error> {
        Ok(Self::new(Provider::from_env(name)?))
    }

    /// Asks for a `T` from some text, repairs the reply, and only then asks again with its faults.
    ///
    /// Nothing happens until the call is awaited, and dropping it cancels it.
    pub fn extract<T: LlmOutput + Send>(&self, text: impl Into<String>) -> Extract<T> {
        Extract::new(self.clone(), text.into())
    }

    /// How to ask for JSON. The default is the provider's best.
    pub fn mode(self, mode: Mode) -> Self {
        self.with(|settings| settings.mode = mode)
    }

    /// Whether to ask for the [lite form](LlmOutput::lite_schema) of types.
    pub fn lite(self, lite: bool) -> Self {
        self.with(|settings| settings.lite = lite)
    }

    /// How far to repair a reply before asking again.
    pub fn repair(self, level: RepairLevel) -> Self {
        self.with(|settings| settings.repair = level)
    }

    /// How often to ask again after an invalid or cut-off reply: twice by default.
    pub fn re_asks(self, count: usize) -> Self {
        self.with(|settings| settings.re_asks = count)
    }

    /// How often to send a request again after a transient failure: 3 times by default.
    pub fn retries(self, count: usize) -> Self {
        self.with(|settings| settings.retries = count)
    }

    /// How many rounds of tool calls to run: 5 by default.
    pub fn tool_rounds(self, count: usize) -> Self {
        self.with(|settings| settings.tool_rounds = count)
    }

    /// The time for one extraction, with all its attempts and tools: 10 minutes by default.
    /// A fallback then has its own.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.with(|settings| settings.timeout = timeout)
    }

    /// The token limit of the first request, and the most that it may be raised to after a cut-off
    /// reply. By default the server's own limit holds (4,096 for Anthropic), and the cap is 16,384.
    pub fn max_tokens(self, first: u32, cap: u32) -> Self {
        self.with(|settings| (settings.max_tokens, settings.max_tokens_cap) = (Some(first), cap))
    }

    /// The sampling temperature. Unless it is set, none is sent.
    pub fn temperature(self, temperature: f64) -> Self {
        self.with(|settings| settings.temperature = Some(temperature))
    }

    /// Nucleus sampling. Unless it is set, none is sent.
    pub fn top_p(self, top_p: f64) -> Self {
        self.with(|settings| settings.top_p = Some(top_p))
    }

    /// Starts at most `requests` in each `period`, evenly spaced. Retries and re-asks count.
    pub fn rate_limit(self, requests: std::num::NonZeroU32, period: Duration) -> Self {
        self.with(|settings| settings.pace = Some(Arc::new(Pace::new(period / requests.get()))))
    }

    /// Another client to try when this one fails, unless its model refused or ran out of tool rounds.
    /// It takes over the results of tools that have run.
    pub fn fallback(self, client: Client) -> Self {
        self.with(|settings| settings.fallback = Some(client))
    }

    /// Keeps successful answers, and gives identical calls in flight one request.
    #[cfg(feature = "cache")]
    pub fn cache(self, cache: super::Cache) -> Self {
        self.with(|settings| settings.cache = Some(cache))
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client")
            .field("model", self.0.model.info())
            .field("mode", &self.0.mode)
            .finish_non_exhaustive()
    }
}
