//! The network beside the logits that transformers gives for the same tiny checkpoints.

use super::tiny::{Fixture, Tiny, drawn};
use crate::Shortcuts;
use crate::adapter::{Loaded, store};
use crate::network::{Activations, Kernel, KvCache, Lora, Network, Sequence, log_sum_exp};
use llm_runtime::lesson::Adapter;
use safetensors::{Dtype, tensor::TensorView};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// Each of some thirty roundings on a token's way is off by about 0.5%, which makes 3% together.
const TOLERANCE: f32 = 0.06;

fn logits(network: &Network, adapter: Option<&Lora>, tokens: &[u32], passes: &[usize]) -> Vec<Vec<f32>> {
    let mut kv_cache = KvCache::default();
    let mut activations = Activations::default();
    let mut found = Vec::new();
    for &count in passes {
        let tokens = tokens[kv_cache.len()..][..count].into();
        let sequence =
            Sequence { kv_cache: &mut kv_cache, tokens, logit_indices: (0..count).collect(), adapter };
        network.forward(&mut [sequence], &mut activations);
        found.extend((0..count).map(|row| network.logits(&activations, row)));
    }
    found
}

fn worst_error(tiny: &Tiny, fixture: &Fixture, skipped_kernels: usize) -> f32 {
    let network = tiny.engine_with(Shortcuts { skipped_kernels, ..Shortcuts::default() }).unwrap().network;
    distance(&network, None, fixture)
}

/// The largest distance of a token's logits from those of transformers, as a share of their usual length.
fn distance(network: &Network, adapter: Option<&Lora>, fixture: &Fixture) -> f32 {
    let found = logits(network, adapter, &fixture.tokens, &[1, 2, 3, 4, 5, 40, 20]);
    let usual = fixture.logits.iter().flatten().map(|logit| logit * logit).sum::<f32>() / found.len() as f32;
    let errors = found.iter().zip(&fixture.logits).map(|(found, expected)| {
        let error: f32 = found.iter().zip(expected).map(|(one, other)| (one - other).powi(2)).sum();
        (error / usual).sqrt()
    });
    errors.max_by(f32::total_cmp).unwrap()
}

#[test]
fn logits_agree_with_transformers_within_the_error_of_eight_bits() {
    let gemmas = ["gemma3", "gemma3-window-of-2", "gemma3-with-images"];
    for family in ["llama", "granite", "smollm3", "qwen2", "qwen3"].into_iter().chain(gemmas) {
        let tiny = Tiny::new(family, 2);
        let fixture = Fixture::read(family);
        for skipped_kernels in 0..Kernel::available().len() {
            let error = worst_error(&tiny, &fixture, skipped_kernels);
            assert!(error < TOLERANCE, "{family} is off by {error} with kernel {skipped_kernels}");
        }
        tiny.write("config.json", fixture.saved_config.to_string());
        let error = worst_error(&tiny, &fixture, 0);
        assert!(error < TOLERANCE, "{family} is off by {error} once it is saved again");
    }
}

#[test]
fn logits_with_an_adapter_agree_with_peft_and_it_is_stored_as_peft_stores_it() {
    for family in ["llama", "granite"] {
        let network = Tiny::new(family, 1).engine().unwrap().network;
        let fixture = Fixture::read(&format!("{family}-adapter"));
        let with_bytes = |(name, shape): (&String, &Vec<usize>)| {
            let numbers =
                drawn(name, shape, false).into_iter().map(|number| half::bf16::from_f32(number * 0.5));
            (name.clone(), shape.clone(), Vec::from_iter(numbers.flat_map(half::bf16::to_le_bytes)))
        };
        let tensors = Vec::from_iter(fixture.shapes.iter().map(with_bytes));
        let views = tensors
            .iter()
            .map(|(name, shape, bytes)| (name, TensorView::new(Dtype::BF16, shape.clone(), bytes).unwrap()));
        let bytes = safetensors::serialize(views, Some([("format".into(), "pt".into())].into())).unwrap();
        let stored = Adapter::new(network.digest(), format!("{:x}", Sha256::digest(&bytes)), bytes);
        let lora = Loaded::default().get(&stored, &network).unwrap();

        let error = distance(&network, Some(&lora), &fixture);
        assert!(error < TOLERANCE, "{family} is off by {error}");
        assert!(distance(&network, None, &fixture) > 2.0 * TOLERANCE);
        assert_eq!(store(&lora, &network).unwrap(), stored);
    }
}

#[test]
fn the_tolerance_hides_no_feature() {
    let assert_shows = |tiny: &Tiny, family: &str, feature: &str| {
        let error = worst_error(tiny, &Fixture::read(family), 0);
        assert!(error > 2.0 * TOLERANCE, "without {feature}, {family} is off by only {error}");
    };
    for (family, key, value) in [
        ("llama", "rope_scaling", Value::Null),
        ("granite", "attention_multiplier", Value::Null),
        ("smollm3", "no_rope_layers", Value::Null),
        ("gemma3", "sliding_window", Value::Null),
        ("gemma3", "rope_scaling", Value::Null),
        ("gemma3", "rope_local_base_freq", Value::Null),
        ("gemma3", "query_pre_attn_scalar", json!(64)),
        ("gemma3-window-of-2", "sliding_window", json!(3)),
    ] {
        let mut tiny = Tiny::new(family, 1);
        tiny.config[key] = value;
        tiny.write("config.json", tiny.config.to_string());
        assert_shows(&tiny, family, key);
    }
    for (family, ending, neutral) in [
        ("qwen2", "k_proj.bias", 0.0),
        ("qwen2", "v_proj.bias", 0.0),
        ("qwen3", "q_norm.weight", 1.0),
        ("qwen3", "k_norm.weight", 1.0),
        ("gemma3", "post_feedforward_layernorm.weight", 0.0),
    ] {
        let mut tiny = Tiny::new(family, 1);
        let tensors = tiny.tensors.iter_mut().filter(|(name, _)| name.ends_with(ending));
        tensors.for_each(|(_, (_, numbers))| numbers.fill(neutral));
        tiny.write_weights(1);
        assert_shows(&tiny, family, ending);
    }
}

#[test]
fn a_window_gives_the_same_bits_however_the_tokens_are_batched() {
    let network = Tiny::new("gemma3", 1).engine().unwrap().network;
    let tokens = Fixture::read("gemma3").tokens;
    assert!(logits(&network, None, &tokens, &[75]) == logits(&network, None, &tokens, &[1; 75]));
}

#[test]
fn an_output_layer_of_its_own_is_used_though_the_config_ties_it() {
    let mut tiny = Tiny::llama();
    tiny.config["tie_word_embeddings"] = true.into();
    tiny.write("config.json", tiny.config.to_string());
    // The second time, the converted weights are read back.
    for _ in 0..2 {
        assert!(worst_error(&tiny, &Fixture::read("llama"), 0) < TOLERANCE);
    }
    tiny.tensors.insert("lm_head.weight".into(), tiny.tensors["model.embed_tokens.weight"].clone());
    tiny.write_weights(2);
    assert!(tiny.engine().unwrap().network.config.has_tied_output);
}

#[test]
fn log_sum_exp_is_exact_to_five_digits() {
    let logits: Vec<_> = (0..1001).map(|index| (index * 37 % 1001) as f32 / 5.0 - 100.0).collect();
    let exact = logits.iter().map(|logit| f64::from(*logit).exp()).sum::<f64>().ln();
    assert!((f64::from(log_sum_exp(&logits)) - exact).abs() < 1e-5);
}
