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

#[derive(Clone, Copy)]
enum Concession {
    /// The model takes no temperature, and ours is only the default.
    Temperature = 1,
    Logprobs = 2,
    /// The model cannot stop thinking, so it is to think little.
    SomeReasoning = 4,
    /// The model knows no such setting.
    AnyReasoning = 8,
}
use Concession::{AnyReasoning, Logprobs, SomeReasoning, Temperature};

impl Provider {
    pub(super) async fn ask(&self, route: &Route, wanted: Call<'_>) -> Result<Transport<'_>, ModelError> {
        let mut conceded = route.conceded.load(Relaxed);
        loop {
            let call = self.conceding(wanted, conceded);
            let error = match self.send(route, self.protocol, call).await {
                Err(error) if !error.is_refusal => error,
                result => return result.inspect(|_| _ = route.conceded.fetch_or(conceded, Relaxed)),
            };
            // Servers have no code for these. OpenAI refuses log-probabilities with 403 on some models.
            let names = |setting| error.message.to_lowercase().contains(setting);
            let is_refused = matches!((error.kind, error.status), (BadRequest | Unsupported, Some(..500)));
            let may_help = |concession: &Concession| match concession {
                Temperature => is_refused && names("temperature"),
                Logprobs => is_refused || (error.status == Some(403) && names("logprobs")),
                SomeReasoning | AnyReasoning => is_refused,
            };
            let settings = |call: Call<'_>| (call.temperature, call.logprobs, call.reasoning);
            let helpful = [Temperature, Logprobs, SomeReasoning, AnyReasoning].into_iter().filter(may_help);
            let changes = |&more: &u8| settings(self.conceding(wanted, more)) != settings(call);
            conceded = helpful.map(|concession| conceded | concession as u8).find(changes).ok_or(error)?;
        }
    }

    fn conceding<'a>(&self, mut call: Call<'a>, conceded: u8) -> Call<'a> {
        let has = |concession: Concession| conceded & concession as u8 != 0;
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
