//! Settings that are worth having, but not worth a failed call.
//!
//! Nothing tells beforehand which of them a model takes. So a refused request is sent again with
//! one fewer, and what it took to be accepted is remembered.

use super::Provider;
use super::route::Route;
use super::transport::Transport;
use crate::model::ModelErrorKind::{BadRequest, Unsupported};
use crate::model::wire::Call;
use crate::model::{ModelError, Protocol, Reasoning, ToolChoice};
use std::sync::atomic::Ordering::Relaxed;

/// A setting to give up. Each is one bit of a set.
#[derive(Clone, Copy)]
enum Fallback {
    /// The model takes no temperature, and ours is only the default.
    Temperature = 1,
    /// The model gives no log-probabilities.
    Logprobs = 2,
    /// The model cannot stop thinking, so it is to think little.
    SomeReasoning = 4,
    /// The model knows no such setting.
    AnyReasoning = 8,
}
use Fallback::{AnyReasoning, Logprobs, SomeReasoning, Temperature};

impl Provider {
    pub(super) async fn send_with_fallbacks(
        &self,
        route: &Route,
        wanted: Call<'_>,
    ) -> Result<Transport<'_>, ModelError> {
        let mut fallbacks = route.fallbacks.load(Relaxed);
        loop {
            let call = self.with_fallbacks(wanted, fallbacks);
            let error = match self.send(route, self.protocol, call).await {
                Err(error) if !error.is_refusal => error,
                Err(refusal) => return Err(refusal),
                Ok(response) => {
                    route.fallbacks.fetch_or(fallbacks, Relaxed);
                    return Ok(response);
                }
            };
            // Servers have no code for these. OpenAI refuses log-probabilities with 403 on some models.
            let names = |setting| error.message.to_lowercase().contains(setting);
            let is_refused = matches!((error.kind, error.status), (BadRequest | Unsupported, Some(..500)));
            let may_help = |fallback: &Fallback| match fallback {
                Temperature => is_refused && names("temperature"),
                Logprobs => is_refused || (error.status == Some(403) && names("logprobs")),
                SomeReasoning | AnyReasoning => is_refused,
            };
            let settings = |call: Call<'_>| (call.temperature, call.logprobs, call.reasoning);
            let helpful = [Temperature, Logprobs, SomeReasoning, AnyReasoning].into_iter().filter(may_help);
            let changes = |&more: &u8| settings(self.with_fallbacks(wanted, more)) != settings(call);
            fallbacks = helpful.map(|fallback| fallbacks | fallback as u8).find(changes).ok_or(error)?;
        }
    }

    fn with_fallbacks<'a>(&self, mut call: Call<'a>, fallbacks: u8) -> Call<'a> {
        let has = |fallback: Fallback| fallbacks & fallback as u8 != 0;
        call.temperature.take_if(|&mut wanted| has(Temperature) && self.info.temperature == Some(wanted));
        call.reasoning = match call.reasoning {
            Some(Reasoning::Off) if has(AnyReasoning) => None,
            Some(Reasoning::Off) if has(SomeReasoning) => Some(Reasoning::Low),
            reasoning => reasoning,
        };
        // DashScope's open-weight models think only in a stream.
        call.stream |= call.quirks.thinks_only_in_streams && call.reasoning != Some(Reasoning::Off);
        let is_refused = match self.profile.hosted {
            // OpenAI gives none while it reasons.
            true => call.reasoning.is_some_and(|reasoning| reasoning != Reasoning::Off),
            // llama.cpp refuses the three together.
            false => self.protocol != Protocol::Ollama && call.stream && !call.request.tools.is_empty(),
        };
        // The arguments of a call have none, and nor has Anthropic's format.
        let has_none =
            matches!(call.request.tool_choice, ToolChoice::Answer(_)) || self.protocol == Protocol::Messages;
        call.logprobs &= self.info.logprobs && !(has(Logprobs) || is_refused || has_none);
        call
    }
}
