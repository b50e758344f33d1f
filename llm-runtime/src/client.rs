use crate::conversation::{Pace, Settings};
use crate::layers::Tier;
use crate::model::{Mode, Model, Provider, Reasoning};
use crate::{Document, DynamicType, Error, Extract, LlmOutput, RepairLevel};
use std::sync::Arc;
use std::time::Duration;

/// Asks a model for typed values. Clones are cheap, and share connections, cache, rate limit and back-off.
#[derive(Clone)]
pub struct Client {
    /// Its own model, and then those of its fallback.
    pub(crate) tiers: Arc<Vec<Tier>>,
}

impl Client {
    /// A client for any model.
    pub fn new(model: impl Model) -> Self {
        let tier = Tier {
            settings: Settings::new(model),
            escalates_to: None,
            #[cfg(feature = "cache")]
            cache: None,
        };
        Self { tiers: Arc::new(vec![tier]) }
    }

    /// A client for `"provider:model"`, set up from that provider's environment variables.
    pub fn from_env(name: &str) -> Result<Self, Error> {
        Ok(Self::new(Provider::from_env(name)?))
    }

    /// Asks for a `T` from some text or a [`Document`], and returns what the text supports, with the evidence.
    ///
    /// Nothing happens until the call is awaited, and dropping it cancels it.
    pub fn extract<T: LlmOutput + Send>(&self, text: impl Into<Document>) -> Extract<T> {
        Extract::new(
            self.tiers.clone(),
            DynamicType::of::<T>().clone(),
            std::any::type_name::<T>(),
            text.into(),
        )
    }

    /// [`extract`](Self::extract) for a type that is known only at run time.
    pub fn extract_as(&self, ty: &DynamicType, text: impl Into<Document>) -> Extract<serde_json::Value> {
        // A schema's own name could be users' text, of which metrics take none.
        Extract::new(self.tiers.clone(), ty.clone(), "dynamic", text.into())
    }

    /// Its own model, as `provider:model`.
    pub fn model(&self) -> &str {
        &self.tiers[0].settings.model_name
    }

    /// Withholds each value whose [confidence](crate::evidence::Evidence::confidence) is lower. One that has none is kept.
    /// By default only optional values that were found in the input have a minimum, of 0.35.
    pub fn min_confidence(self, minimum: f32) -> Self {
        self.with(|settings| settings.min_confidence = Some(minimum))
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
    /// Refusals for the rate add up only while the client's other requests get nowhere either.
    pub fn retries(self, count: usize) -> Self {
        self.with(|settings| settings.retries = count)
    }

    /// How many rounds of tool calls to run: 5 by default.
    pub fn tool_rounds(self, count: usize) -> Self {
        self.with(|settings| settings.tool_rounds = count)
    }

    /// The time for one extraction, with all its attempts and tools: 10 minutes by default.
    /// Waiting for a turn under a rate limit does not count. A fallback then has its own time.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.with(|settings| settings.timeout = timeout)
    }

    /// The token limit of the first request, and the most that it may be raised to after a cut-off
    /// reply. By default they are 25,000 and 64,000 for a hosted model, since reasoning counts, and else 4,096 and 16,384.
    pub fn max_tokens(self, first: u32, cap: u32) -> Self {
        self.with(|settings| (settings.max_tokens, settings.max_tokens_cap) = (Some(first), cap))
    }

    /// The sampling temperature. Unless it is set, local servers get 0 while reasoning is off, and hosted ones none.
    pub fn temperature(self, temperature: f64) -> Self {
        self.with(|settings| settings.temperature = Some(temperature))
    }

    /// Nucleus sampling. Unless it is set, none is sent.
    pub fn top_p(self, top_p: f64) -> Self {
        self.with(|settings| settings.top_p = Some(top_p))
    }

    /// How hard a model that can reason should think. Unless it is set, local servers get `Off`, and a hosted model decides.
    pub fn reasoning(self, effort: Reasoning) -> Self {
        self.with(|settings| settings.reasoning = Some(effort))
    }

    /// Starts at most `requests` in each `period`, evenly spaced. Retries and re-asks count.
    pub fn rate_limit(self, requests: std::num::NonZeroU32, period: Duration) -> Self {
        self.with(|settings| settings.pace = Arc::new(Pace::new(period / requests.get())))
    }

    /// Another client to try when this one fails, unless its model refused or ran out of tool rounds, or code panicked.
    /// It takes over the results of tools that have run. Each further one is tried after those before it.
    pub fn fallback(self, client: Client) -> Self {
        self.followed_by(client, false)
    }

    /// A [`fallback`](Self::fallback) that also takes each result with a withheld value, or a confidence below 0.5.
    /// If it gives no reply, this client's result stands. [`model`](crate::Extraction::model) says which answered.
    pub fn escalate(self, stronger: Client) -> Self {
        self.followed_by(stronger, true)
    }

    /// Keeps successful answers, and gives identical calls in flight one request.
    #[cfg(feature = "cache")]
    pub fn cache(mut self, cache: crate::Cache) -> Self {
        Arc::make_mut(&mut self.tiers)[0].cache = Some(cache);
        self
    }

    fn followed_by(self, next: Client, escalates: bool) -> Self {
        let first_new = self.tiers.len();
        let own = self.tiers.iter().map(|tier| (tier, tier.escalates_to.or(escalates.then_some(first_new))));
        let new = next.tiers.iter().map(|tier| (tier, tier.escalates_to.map(|at| first_new + at)));
        let tiers = own.chain(new).map(|(tier, escalates_to)| Tier { escalates_to, ..tier.clone() });
        Self { tiers: Arc::new(tiers.collect()) }
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut Arc::make_mut(&mut self.tiers)[0].settings);
        self
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client")
            .field("model", self.tiers[0].settings.model.info())
            .field("mode", &self.tiers[0].settings.mode)
            .finish_non_exhaustive()
    }
}
