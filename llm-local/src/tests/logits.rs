//! The network beside a plain one in 64 bits, which follows transformers' `modeling_llama.py`.

use super::tiny::*;
use crate::Shortcuts;
use crate::network::{Kernel, KvCache, Sequence, log_sum_exp};
use std::f64::consts::TAU;

fn reference(tiny: &Tiny, tokens: &[u32]) -> Vec<Vec<f64>> {
    let weights = |name: &str| &tiny.tensors[&format!("{name}.weight")].1;
    let constant = |name: &str, default: f64| tiny.config[name].as_f64().unwrap_or(default);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let linear = |name: &str, x: &[f64]| -> Vec<f64> {
        weights(name)
            .chunks(x.len())
            .map(|row| row.iter().zip(x).map(|(w, x)| f64::from(*w) * x).sum())
            .collect()
    };
    let norm = |name: &str, x: &[f64]| -> Vec<f64> {
        let size = (dot(x, x) / WIDTH as f64 + 1e-5).sqrt();
        x.iter().zip(weights(name)).map(|(x, w)| x / size * f64::from(*w)).collect()
    };
    let is_llama = tiny.config["model_type"] == "llama";
    let rotate = |x: Vec<f64>, position: usize| -> Vec<f64> {
        let turned = (0..x.len()).map(|index| {
            let plain = 500f64.powf(-2.0 * (index % (HEAD / 2)) as f64 / HEAD as f64);
            let smooth = (64.0 / (TAU / plain) - 1.0) / 3.0;
            let frequency = match TAU / plain {
                wavelength if !is_llama || wavelength < 16.0 => plain,
                wavelength if wavelength > 64.0 => plain / 8.0,
                _ => (1.0 - smooth) * plain / 8.0 + smooth * plain,
            };
            let other = if index % HEAD < HEAD / 2 { -x[index + HEAD / 2] } else { x[index - HEAD / 2] };
            x[index] * (position as f64 * frequency).cos() + other * (position as f64 * frequency).sin()
        });
        turned.collect()
    };
    let add = |x: &mut [f64], y: Vec<f64>| {
        x.iter_mut().zip(y).for_each(|(x, y)| *x += y * constant("residual_multiplier", 1.0))
    };

    let mut caches = vec![Vec::<(Vec<f64>, Vec<f64>)>::new(); LAYERS];
    let logits = tokens.iter().enumerate().map(|(position, &token)| {
        let embedding = &weights("model.embed_tokens")[token as usize * WIDTH..][..WIDTH];
        let mut x: Vec<_> =
            embedding.iter().map(|w| f64::from(*w) * constant("embedding_multiplier", 1.0)).collect();
        for (layer, cache) in caches.iter_mut().enumerate() {
            let name = |part: &str| format!("model.layers.{layer}.{part}");
            let input = norm(&name("input_layernorm"), &x);
            let [query, key, value] =
                ["q", "k", "v"].map(|part| linear(&name(&format!("self_attn.{part}_proj")), &input));
            // At position 0 a rotation changes nothing.
            let position = if tiny.config["no_rope_layers"][layer] == 0 { 0 } else { position };
            cache.push((rotate(key, position), value));
            let mut found = Vec::new();
            for (head, query) in rotate(query, position).chunks(HEAD).enumerate() {
                let start = head / (HEADS / KEY_HEADS) * HEAD;
                let scores: Vec<_> = cache
                    .iter()
                    .map(|(key, _)| {
                        (dot(query, &key[start..]) * constant("attention_multiplier", 0.125)).exp()
                    })
                    .collect();
                let column =
                    |index: usize| cache.iter().map(|(_, value)| value[start + index]).collect::<Vec<_>>();
                found
                    .extend((0..HEAD).map(|index| dot(&scores, &column(index)) / scores.iter().sum::<f64>()));
            }
            add(&mut x, linear(&name("self_attn.o_proj"), &found));
            let input = norm(&name("post_attention_layernorm"), &x);
            let (gate_up, down): (&[_], _) = if tiny.config["model_type"] != "granitemoehybrid" {
                (&["mlp.gate_proj", "mlp.up_proj"], "mlp.down_proj")
            } else {
                (&["shared_mlp.input_linear"], "shared_mlp.output_linear")
            };
            let both: Vec<_> = gate_up.iter().flat_map(|part| linear(&name(part), &input)).collect();
            let inner: Vec<_> =
                both.iter().zip(&both[INNER..]).map(|(gate, up)| gate / (1.0 + (-gate).exp()) * up).collect();
            add(&mut x, linear(&name(down), &inner));
        }
        let logits = linear(if is_llama { "lm_head" } else { "model.embed_tokens" }, &norm("model.norm", &x));
        logits.iter().map(|logit| logit / constant("logits_scaling", 1.0)).collect()
    });
    logits.collect()
}

/// The largest distance of a token's logits from the reference, as a share of their length.
fn worst_error(tiny: &Tiny, skipped_kernels: usize) -> f64 {
    let mut random = fastrand::Rng::with_seed(1);
    let tokens: Vec<_> = (0..75).map(|_| random.u32(..VOCABULARY as u32)).collect();
    let network = tiny.engine_with(Shortcuts { skipped_kernels, ..Shortcuts::default() }).unwrap().network;
    let mut kv_cache = KvCache::default();
    let mut found = Vec::new();
    for count in [1, 2, 3, 4, 5, 40, 20] {
        let tokens = tokens[kv_cache.len()..][..count].into();
        let product = network.forward(&mut [Sequence {
            kv_cache: &mut kv_cache,
            tokens,
            logit_indices: (0..count).collect(),
        }]);
        found.extend((0..count).map(|row| network.logits(&product, row)));
    }
    let errors = found.iter().zip(reference(tiny, &tokens)).map(|(found, expected)| {
        assert_eq!(found.len(), VOCABULARY);
        let error: f64 = found.iter().zip(&expected).map(|(a, b)| (f64::from(*a) - b).powi(2)).sum();
        (error / expected.iter().map(|b| b * b).sum::<f64>()).sqrt()
    });
    errors.max_by(f64::total_cmp).unwrap()
}

#[test]
fn logits_agree_with_the_reference_within_the_error_of_eight_bits() {
    // Each of some thirty roundings on a token's way is off by about 0.5%, which makes 3% together.
    const TOLERANCE: f64 = 0.05;
    let families = [
        (Tiny::llama(), "rope_scaling"),
        (Tiny::granite(), "attention_multiplier"),
        (Tiny::smollm3(), "no_rope_layers"),
    ];
    for (tiny, key) in families {
        for skipped_kernels in 0..Kernel::available().len() {
            let error = worst_error(&tiny, skipped_kernels);
            assert!(
                error < TOLERANCE,
                "{} is off by {error} with kernel {skipped_kernels}",
                tiny.config["model_type"]
            );
        }
        let mut config = tiny.config.clone();
        config[key].take();
        tiny.write("config.json", config.to_string());
        assert!(worst_error(&tiny, 0) > 2.0 * TOLERANCE, "the tolerance hides a missing {key}");
    }
}

#[test]
fn log_sum_exp_is_exact_to_five_digits() {
    let logits: Vec<_> = (0..1001).map(|index| (index * 37 % 1001) as f32 / 5.0 - 100.0).collect();
    let exact = logits.iter().map(|logit| f64::from(*logit).exp()).sum::<f64>().ln();
    assert!((f64::from(log_sum_exp(&logits)) - exact).abs() < 1e-5);
}
