//! Trains an adapter on prompts with their right replies. The same examples always give the same adapter on one machine.

mod gradient;
mod optimiser;

pub use gradient::{Example, Gradients};

use crate::adapter;
use crate::engine::Engine;
use crate::network::{BLOCK_LEN, Lora, Network};
use llm_runtime::lesson::Adapter;
use llm_runtime::model::{ModelError, ModelErrorKind, Progress, Request};
use optimiser::Adam;
use rayon::ThreadPool;
use std::sync::Arc;
use tokio::sync::mpsc;

const EPOCHS: usize = 4;
const BATCH_SIZE: usize = 4;
/// A longer example is left out. Its time grows with the square of its length, and it teaches no more.
const MAX_EXAMPLE_TOKENS: usize = 4_096;

type Trained = Result<Option<Adapter>, ModelError>;

enum Event {
    Progress(f64),
    Done(Trained),
}

/// The engine's threads do the work, between the passes of any calls. Dropping the future stops it after the present batch.
pub async fn in_background(
    engine: Arc<Engine>,
    threads: Arc<ThreadPool>,
    examples: Vec<(Request, String)>,
    progress: Progress<'_>,
) -> Trained {
    let (events, mut received) = mpsc::unbounded_channel();
    let work = move || {
        let trained = train(&engine, &threads, &examples, |done| events.send(Event::Progress(done)).is_ok());
        let _ = events.send(Event::Done(trained));
    };
    std::thread::Builder::new().name("llm-local-train".into()).spawn(work).map_err(failure)?;
    loop {
        match received.recv().await.ok_or_else(|| failure("the engine failed"))? {
            Event::Progress(done) => progress(done),
            Event::Done(trained) => return trained,
        }
    }
}

/// `goes_on` is told the share that is done.
fn train(
    engine: &Engine,
    threads: &ThreadPool,
    examples: &[(Request, String)],
    goes_on: impl Fn(f64) -> bool,
) -> Trained {
    let network = &engine.network;
    let examples = tokenised(engine, examples)?;
    if examples.is_empty() {
        return Ok(None);
    }
    let mut random = fastrand::Rng::with_seed(0);
    let mut lora = untrained(network, &mut random);
    let mut order = Vec::from_iter(&examples);
    let mut batches = Vec::new();
    for _ in 0..EPOCHS {
        random.shuffle(&mut order);
        batches.extend(order.chunks(BATCH_SIZE).map(<[_]>::to_vec));
    }
    let mut gradients = threads.install(|| Gradients::new(network)).map_err(failure)?;
    let mut adam = Adam::new(&lora, batches.len());
    for (step, batch) in (1..).zip(&batches) {
        let loss = threads.install(|| gradients.add(batch, &lora));
        if !loss.is_finite() {
            return Err(failure("its loss is not a number"));
        }
        let targets = batch.iter().map(|example| example.tokens.len() - example.prompt_len).sum();
        threads.install(|| adam.update(&mut lora, &mut gradients.sums, targets));
        if !goes_on(f64::from(step) / batches.len() as f64) {
            return Ok(None);
        }
    }
    adapter::store(&lora, network).map(Some)
}

fn tokenised(engine: &Engine, examples: &[(Request, String)]) -> Result<Vec<Example>, ModelError> {
    let max_tokens = engine.context.min(MAX_EXAMPLE_TOKENS);
    let mut all = Vec::new();
    for (request, reply) in examples {
        let mut tokens = match engine.processor.prompt(request, "", max_tokens) {
            Err(error) if error.kind == ModelErrorKind::InputTooLong => continue,
            prompt => prompt?,
        };
        let prompt_len = tokens.len();
        tokens.extend(engine.processor.reply(reply));
        all.extend((tokens.len() <= max_tokens).then_some(Example { tokens, prompt_len }));
    }
    Ok(all)
}

/// As in PEFT, `A` is random and `B` is zero, so that it adds nothing at first.
fn untrained(network: &Network, random: &mut fastrand::Rng) -> Lora {
    let mut lora = Lora::zeros(network.modules());
    for module in network.modules() {
        let bound = ((module.lora_a.len() * BLOCK_LEN) as f32).sqrt().recip();
        let numbers = lora.0[module.lora_a.clone()].as_flattened_mut().as_flattened_mut();
        numbers.fill_with(|| bound * (2.0 * random.f32() - 1.0));
    }
    lora
}

fn failure(reason: impl std::fmt::Display) -> ModelError {
    ModelError::new(ModelErrorKind::Unavailable, format!("training failed: {reason}"))
}
