//! Runs the network, one token at a time.

use crate::vocabulary::Vocabulary;
use anyhow::{Context, Result, bail, ensure};
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::generation::LogitsProcessor;
use candle_transformers::models::llama::{Cache, Config, Llama, LlamaConfig};
use llm_runtime::model::{ModelError, ModelErrorKind, Reply, Request, Stop};
use std::path::Path;

/// Attention takes memory by the square of the prompt.
const MAX_CONTEXT: usize = 4096;

pub struct Engine {
    network: Llama,
    config: Config,
    vocabulary: Vocabulary,
}

impl Engine {
    pub fn load(folder: &Path) -> Result<Self> {
        let read = |name| {
            std::fs::read(folder.join(name))
                .with_context(|| format!("cannot read {}", folder.join(name).display()))
        };
        let config: serde_json::Value =
            serde_json::from_slice(&read("config.json")?).context("config.json is not JSON")?;
        ensure!(
            config["model_type"] == "llama",
            "only Llama-architecture models run here, and this is {}",
            config["model_type"]
        );
        let config = serde_json::from_value::<LlamaConfig>(config).context("config.json")?.into_config(false);
        let vocabulary = Vocabulary::new(&read("tokenizer.json")?).context("tokenizer.json")?;
        let weights =
            VarBuilder::from_buffered_safetensors(read("model.safetensors")?, DType::F32, &Device::Cpu)
                .context("model.safetensors")?;
        Ok(Self { network: Llama::load(weights, &config)?, config, vocabulary })
    }

    /// `show` gets each piece of text, and says whether to go on. Without a temperature, decoding is greedy.
    pub fn reply(&self, request: &Request, mut show: impl FnMut(&str) -> bool) -> Result<Reply> {
        let mut next = self.vocabulary.prompt(request)?;
        let context = self.config.max_position_embeddings.min(MAX_CONTEXT);
        if next.len() >= context {
            bail!(ModelError::new(
                ModelErrorKind::InputTooLong,
                format!("the prompt has {} tokens, and the context {context}", next.len())
            ));
        }
        let room = (context - next.len()).min(request.max_tokens.map_or(usize::MAX, |max| max as usize));
        let mut grammar = self.vocabulary.grammar(&request.output)?;
        let mut sampler = LogitsProcessor::new(0, request.temperature, request.top_p);
        let mut cache = Cache::new(true, DType::F32, &self.config, &Device::Cpu)?;
        let mut reply = Reply { stop: Stop::Length, ..Reply::default() };
        reply.usage.input_tokens = next.len() as u64;
        let (mut position, mut unshown) = (0, Vec::new());
        for _ in 0..room {
            let input = Tensor::new(next.as_slice(), &Device::Cpu)?.unsqueeze(0)?;
            let mut logits: Vec<f32> =
                self.network.forward(&input, position, &mut cache)?.squeeze(0)?.to_vec1()?;
            position += next.len();
            if let Some(grammar) = &mut grammar {
                let allowed = grammar.compute_mask_or_eos()?;
                let banned = logits
                    .iter_mut()
                    .enumerate()
                    .filter(|(token, _)| *token >= allowed.len() || !allowed.get(*token));
                banned.for_each(|(_, logit)| *logit = f32::NEG_INFINITY);
            }
            let token = sampler.sample(&Tensor::new(logits, &Device::Cpu)?)?;
            if token == self.vocabulary.turn_end {
                reply.stop = Stop::End;
                break;
            }
            grammar.iter_mut().try_for_each(|grammar| grammar.consume_token(token))?;
            reply.usage.output_tokens += 1;
            next = vec![token];
            unshown.extend(self.vocabulary.bytes(token));
            if !str::from_utf8(&unshown).is_err_and(|error| error.error_len().is_none()) {
                let piece = String::from_utf8_lossy(&std::mem::take(&mut unshown)).into_owned();
                reply.text.push_str(&piece);
                ensure!(show(&piece), "cancelled");
            }
        }
        Ok(reply)
    }
}
