//! Turns the request whose reply gave no value into the next one.

use super::call::Task;
use super::invention::{Doubt, Draft, Origins};
use super::plan::Plan;
use super::prompt;
use crate::model::Output;
use crate::{Fault, LlmOutput, ParseError, ParseOptions};

impl Plan {
    pub fn re_ask<T: LlmOutput>(
        &mut self,
        task: &Task<T>,
        reply: &str,
        error: &ParseError,
        options: &ParseOptions<'_>,
    ) {
        if error.faults.iter().all(Fault::is_forced) {
            return self.drop_grammar();
        }
        let origins = options.source.map(|source| Origins::new(source, self.doubt));
        let draft = origins.and_then(|origins| origins.draft(task, reply, error, options));
        // Without the demonstration, a value that happens to be one of its own is the model's.
        self.drop_demonstration();
        // A model that completes a draft is believed. One that starts afresh is likely to fill fields again.
        self.doubt =
            if matches!(draft, Some(Draft::Empty { .. })) { Doubt::Unfounded } else { Doubt::Nothing };
        let request = &mut self.request;
        // The server enforces the form once the model is done with its tools, or has failed without a grammar.
        if request.output != self.output && (!request.tools.is_empty() || draft.is_none()) {
            (request.output, request.tools) = (self.output.clone(), Vec::new());
        }
        request.messages = self.settled.get_or_insert(std::mem::take(&mut request.messages)).clone();
        prompt::re_ask(&mut request.messages, &task.text, reply, error, draft);
    }

    /// Puts the same question, but lets the model write what it means, for repair to read.
    fn drop_grammar(&mut self) {
        self.request.output = Output::Text;
        let listing = (!self.described.outline.is_flat).then_some(self.described.listing.as_str());
        let form = format!("\n{}", prompt::reply_with(listing));
        if !self.request.system.ends_with(&form) {
            self.request.system += &form;
        }
        // With nothing to stop it, a model would copy the demonstration's flat keys.
        if listing.is_some() {
            self.drop_demonstration();
        }
    }

    fn drop_demonstration(&mut self) {
        if self.doubt == Doubt::Demonstrated {
            self.request.messages.drain(..prompt::DEMONSTRATION.len());
            self.doubt = Doubt::Nothing;
        }
    }
}
