//! Tests on tiny checkpoints with random weights. Those on real models are in `tests/`.

mod engine;
mod fields;
mod hub;
mod loading;
mod logits;
mod prompts;
mod steering;
mod tiny;
mod training;
