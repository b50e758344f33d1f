//! Chooses a token from the logits, among those that the grammar allows.

use crate::network::log_sum_exp;
use crate::text::Vocabulary;
use llguidance::toktrie::SimpleVob;
use llm_runtime::model::{ModelError, ModelErrorKind, Request};

pub struct Sampler {
    /// At 0, the likeliest token is chosen.
    temperature: f64,
    top_p: f64,
    random: fastrand::Rng,
}

impl Sampler {
    pub fn new(request: &Request) -> Self {
        Self {
            temperature: request.temperature.unwrap_or(0.0),
            top_p: request.top_p.unwrap_or(1.0),
            random: fastrand::Rng::new(),
        }
    }

    /// Gives an allowed token, and its log-probability among all tokens at temperature 1.
    pub fn sample(&mut self, logits: &[f32], allowed: &SimpleVob) -> Result<(u32, f32), ModelError> {
        let mut best = 0;
        let mut max_logit = f32::NEG_INFINITY;
        allowed.iter_set_entries(|token| {
            if let Some(&logit) = logits.get(token)
                && logit > max_logit
            {
                best = token;
                max_logit = logit;
            }
        });
        let total = log_sum_exp(logits);
        if !(max_logit - total).is_finite() {
            return Err(ModelError::new(
                ModelErrorKind::Config,
                "the model's logits are not numbers, so its files may be damaged",
            ));
        }
        let token =
            if self.temperature > 0.0 { self.draw(logits, allowed, max_logit).unwrap_or(best) } else { best };
        Ok((token as u32, (logits[token] - total).min(0.0)))
    }

    /// For the first token of a value. It is `null` only if that is likelier than not: the model may want
    /// a number where the type has text, and then `null` would beat the quote by default.
    pub fn null_or_value(
        &mut self,
        logits: &[f32],
        mut allowed: SimpleVob,
        null: u32,
        vocabulary: &Vocabulary,
    ) -> Result<(u32, f32), ModelError> {
        let null_logprob = logits[null as usize] - log_sum_exp(logits);
        if null_logprob.exp() >= 0.5 {
            return Ok((null, null_logprob.min(0.0)));
        }
        allowed.disallow_token(null);
        let (token, logprob) = self.sample(logits, &allowed)?;
        let only_opens = vocabulary.bytes(&[token]).iter().all(|byte| b" \"".contains(byte));
        Ok((token, if only_opens { (-null_logprob.exp()).ln_1p() } else { logprob }))
    }

    /// Samples with the temperature, from the likeliest tokens that make up `top_p`.
    fn draw(&mut self, logits: &[f32], allowed: &SimpleVob, max_logit: f32) -> Option<usize> {
        let weight = |token: usize| (f64::from(logits[token] - max_logit) / self.temperature).exp();
        let mut choices: Vec<_> = (0..logits.len())
            .filter(|token| allowed.get(*token))
            .map(|token| (token, weight(token)))
            .collect();
        let total = |choices: &[(usize, f64)]| choices.iter().map(|(_, weight)| weight).sum::<f64>();
        if self.top_p < 1.0 {
            choices.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
            choices.truncate(index_of_sum(&choices, self.top_p * total(&choices))? + 1);
        }
        let drawn = index_of_sum(&choices, self.random.f64() * total(&choices))?;
        Some(choices[drawn].0)
    }
}

/// The index at which the weights first add up to `goal`.
fn index_of_sum(choices: &[(usize, f64)], mut goal: f64) -> Option<usize> {
    choices.iter().position(|(_, weight)| {
        goal -= weight;
        goal <= 0.0
    })
}
