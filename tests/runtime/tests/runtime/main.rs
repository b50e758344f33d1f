mod adapters;
mod batched;
mod cache;
mod capable_model;
mod client;
mod contract;
mod documents;
mod embedded;
mod errors;
mod escalation;
mod evidence;
mod finding;
mod granite;
mod layers;
mod lessons;
mod llamacpp;
mod load;
mod logprobs;
mod loops;
mod negotiation;
mod ollama;
mod partials;
mod parts;
mod pieces;
mod prompt_cache;
mod providers;
mod recording;
mod services;
mod streaming;
mod tables;
mod tagger;
mod tools;

use futures_util::StreamExt;
use llm_runtime::model::{Message, ModelErrorKind, Request};
use llm_runtime::{Cause, Error, Event, Extract, Extraction, LlmOutput};

/// The end of a call, made plainly or as a stream.
async fn finish<T: LlmOutput + Send>(call: Extract<T>, streamed: bool) -> Result<Extraction<T>, Error> {
    if !streamed {
        return call.await;
    }
    match call.stream().collect::<Vec<_>>().await.pop().unwrap()? {
        Event::Done(extraction) => Ok(extraction),
        _ => panic!("a stream ends with `Done` or an error"),
    }
}

fn model_error(error: &Error) -> ModelErrorKind {
    let Cause::Model(cause) = &error.cause else { panic!("not a model's error: {error}") };
    cause.kind
}

fn last_text(request: &Request) -> &str {
    let Some(Message::User { text, .. }) = request.messages.last() else {
        panic!("the last turn is not the user's")
    };
    text
}
