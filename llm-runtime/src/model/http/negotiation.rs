//! Settings that are worth having, but not worth a failed call.
//!
//! Nothing tells beforehand which of them a model takes. So a refused request is sent again without the
//! setting that the error names, and later requests go without it from the start.

use super::Provider;
use super::route::Route;
use super::transport::Transport;
use crate::model::ModelErrorKind::{BadRequest, Unsupported};
use crate::model::wire::{Caching, Call};
use crate::model::{ModelError, Protocol, Reasoning, Request, ToolChoice};
use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Something that a model may refuse. Of those that one error names, the first is given up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Setting {
    /// OpenAI's marks for its prompt cache, which models before GPT-5.6 refuse.
    CacheBreakpoints,
    /// A token limit that is only our guess.
    TokenLimit,
    /// A temperature that is only the default.
    Temperature,
    Logprobs,
    /// Without it, Claude gets a budget of tokens to think in.
    AdaptiveThinking,
    /// Without it, a model that cannot stop thinking is asked to think little.
    ReasoningOff,
    /// Without it, a model that was not to think is told nothing.
    AnyReasoning,
}
use Setting::*;

type Settings = BTreeSet<Setting>;

const ALL: [Setting; 7] =
    [CacheBreakpoints, TokenLimit, Temperature, Logprobs, AdaptiveThinking, ReasoningOff, AnyReasoning];
/// What is tried when an error names no cause.
const SUSPECTS: [Setting; 4] = [CacheBreakpoints, Logprobs, ReasoningOff, AnyReasoning];
/// An error with one of these words has a cause that no setting mends.
const OTHER_CAUSES: &[&str] = &["schema", "responseformat", "tool", "image", "notfound", "doesnotexist"];

/// What a model has shown of itself, for each reasoning effort: many refuse a setting only while they reason.
#[derive(Default)]
pub struct Negotiated(Mutex<HashMap<Option<Reasoning>, Terms>>);

#[derive(Clone, Default)]
struct Terms {
    /// These were in a request that it accepted.
    accepted: Settings,
    refused: Settings,
    /// Leaving these out got past an error that named no cause. That may have been luck, so it has to happen twice.
    suspected: Settings,
    /// The lowest token limit that it refused. A lower one is still sent, so that a reply never runs past its limit.
    too_high: Option<u32>,
}

impl Setting {
    fn description(self) -> &'static str {
        match self {
            CacheBreakpoints => "marks for the prompt cache",
            TokenLimit => "the default token limit",
            Temperature => "the default temperature",
            Logprobs => "log-probabilities, so values have no confidence from the model",
            AdaptiveThinking => "adaptive thinking",
            ReasoningOff | AnyReasoning => "turning reasoning off",
        }
    }

    /// Servers have no codes for these.
    fn is_named_by(self, error: &ModelError) -> bool {
        match self {
            CacheBreakpoints => error.mentions(&["promptcache"]),
            TokenLimit => error.mentions_token_limit(),
            Temperature => error.mentions(&["temperature"]),
            Logprobs => error.mentions(&["logprob"]),
            AdaptiveThinking => error.mentions(&["adaptive", "effort"]),
            ReasoningOff | AnyReasoning => error.mentions(&["reasoning", "think", "effort", "'none'"]),
        }
    }
}

impl Negotiated {
    fn terms(&self) -> MutexGuard<'_, HashMap<Option<Reasoning>, Terms>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Provider {
    /// The [settings that gave way](crate::model::Provider#settings-that-give-way) because the model refuses them, in words.
    pub fn refused_settings(&self) -> Vec<&'static str> {
        let terms = self.negotiated.terms();
        let refused = terms.values().flat_map(|terms| &terms.refused);
        BTreeSet::from_iter(refused.map(|setting| setting.description())).into_iter().collect()
    }

    /// A request with the settings that the model is not known to refuse.
    pub(super) fn call<'a>(&'a self, request: &'a Request, stream: bool) -> Call<'a> {
        let refused = self.terms(request).refused;
        self.without(|setting| refused.contains(&setting), request, stream)
    }

    /// Whether the model has taken a request with this one's reasoning effort.
    #[cfg(feature = "batch-api")]
    pub(super) fn has_accepted(&self, request: &Request) -> bool {
        self.negotiated.terms().contains_key(&request.reasoning)
    }

    pub(super) async fn negotiate(
        &self,
        route: &Route,
        request: &Request,
        stream: bool,
    ) -> Result<Transport<'_>, ModelError> {
        let Terms { accepted, refused: mut left_out, .. } = self.terms(request);
        let mut guessed = Settings::new();
        let mut guesses = None;
        let mut first_error = None;
        loop {
            let all = &left_out | &guessed;
            let call = self.without(|setting| all.contains(&setting), request, stream);
            let error = match self.send(route, self.protocol, call).await {
                Ok(response) => {
                    self.remember(request, &left_out, &guessed, self.in_use(&all, request, stream));
                    return Ok(response);
                }
                Err(error) => error,
            };
            let is_rejected = matches!((error.kind, error.status), (BadRequest | Unsupported, Some(..500)));
            // OpenAI refuses log-probabilities with 403 on some models.
            let is_forbidden = error.status == Some(403) && Logprobs.is_named_by(&error);
            if error.is_refusal || !(is_rejected || is_forbidden) {
                return Err(error);
            }
            let in_use = self.in_use(&all, request, stream);
            if let Some(named) = in_use.iter().find(|setting| setting.is_named_by(&error)) {
                left_out.insert(*named);
                continue;
            }
            let names_a_cause =
                error.mentions(OTHER_CAUSES) || ALL.iter().any(|setting| setting.is_named_by(&error));
            if names_a_cause {
                return Err(error);
            }
            let guesses = guesses.get_or_insert_with(|| guesses_among(&in_use - &accepted));
            let error = first_error.get_or_insert(error);
            guessed = guesses.next().ok_or_else(|| error.clone())?;
        }
    }

    fn terms(&self, request: &Request) -> Terms {
        let mut terms = self.negotiated.terms().get(&request.reasoning).cloned().unwrap_or_default();
        if request.max_tokens < terms.too_high {
            terms.refused.remove(&TokenLimit);
        }
        terms
    }

    fn remember(&self, request: &Request, named: &Settings, guessed: &Settings, in_use: Settings) {
        let mut all_terms = self.negotiated.terms();
        let terms = all_terms.entry(request.reasoning).or_default();
        let certain = named | &(guessed & &terms.suspected);
        // What the model has taken before, it refused for this request alone.
        for setting in &certain - &terms.accepted {
            if setting == TokenLimit && (terms.too_high.is_none() || request.max_tokens < terms.too_high) {
                terms.too_high = request.max_tokens;
            }
            if terms.refused.insert(setting) {
                let model = &self.info.model;
                tracing::warn!(gen_ai.request.model = model, "the model refuses {}", setting.description());
            }
        }
        terms.suspected.extend(guessed);
        terms.accepted.extend(in_use);
    }

    /// The settings that a request still has.
    fn in_use(&self, left_out: &Settings, request: &Request, stream: bool) -> Settings {
        let sent = |also: Option<Setting>| {
            let call =
                self.without(|setting| also == Some(setting) || left_out.contains(&setting), request, stream);
            (
                call.caching,
                call.max_tokens,
                call.temperature,
                call.logprobs,
                call.reasoning,
                call.thinks_on_budget,
            )
        };
        let now = sent(None);
        ALL.into_iter().filter(|setting| sent(Some(*setting)) != now).collect()
    }

    fn without<'a>(
        &'a self,
        lacks: impl Fn(Setting) -> bool,
        request: &'a Request,
        stream: bool,
    ) -> Call<'a> {
        let quirks = &self.profile.quirks;
        // A local server decodes greedily by default, and a model that thinks so repeats itself.
        let is_off_by_default = quirks.thinks_only_in_streams || !self.profile.hosted;
        let reasoning = match request.reasoning {
            None | Some(Reasoning::Off) if lacks(AnyReasoning) => None,
            None if is_off_by_default => Some(Reasoning::Off),
            Some(Reasoning::Off) if lacks(ReasoningOff) => Some(Reasoning::Low),
            reasoning => reasoning,
        };
        let reasons = reasoning.is_some_and(|reasoning| reasoning != Reasoning::Off);
        // DashScope's open-weight models think only in a stream.
        let stream = stream || (quirks.thinks_only_in_streams && reasoning != Some(Reasoning::Off));
        let refuses_logprobs = match self.profile.hosted {
            // OpenAI gives none while it reasons.
            true => reasons,
            // llama.cpp refuses the three together.
            false => self.protocol != Protocol::Ollama && stream && !request.tools.is_empty(),
        };
        // The arguments of a call have none, and nor has Anthropic's format.
        let has_no_logprobs =
            matches!(request.tool_choice, ToolChoice::Answer(_)) || self.protocol == Protocol::Messages;
        let is_default_temperature = request.temperature == self.info.temperature;
        Call {
            request,
            model: &self.info.model,
            quirks,
            stream,
            caching: match quirks.caching {
                Caching::Breakpoints if lacks(CacheBreakpoints) => Caching::Automatic,
                caching => caching,
            },
            max_tokens: match request.max_tokens_is_guess && lacks(TokenLimit) {
                true => self.info.max_tokens,
                false => request.max_tokens,
            },
            temperature: request.temperature.filter(|_| !(lacks(Temperature) && is_default_temperature)),
            logprobs: request.logprobs
                && self.info.logprobs
                && !(lacks(Logprobs) || refuses_logprobs || has_no_logprobs),
            reasoning,
            thinks_on_budget: reasons && self.protocol == Protocol::Messages && lacks(AdaptiveThinking),
        }
    }
}

/// Each suspect alone, so that no other is lost with it, and then all of them.
fn guesses_among(untried: Settings) -> impl Iterator<Item = Settings> {
    let suspects = &untried & &SUSPECTS.into();
    let singly: Vec<Settings> = suspects.iter().map(|suspect| [*suspect].into()).collect();
    let has_several_kinds = suspects.iter().filter(|suspect| **suspect != ReasoningOff).count() > 1;
    singly.into_iter().chain(has_several_kinds.then_some(suspects))
}
