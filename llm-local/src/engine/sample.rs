//! Chooses a token from the logits, among those that the grammar allows.

use crate::network::log_sum_exp;
use crate::text::Vocabulary;
use llguidance::toktrie::SimpleVob;
use llm_runtime::model::{ModelError, ModelErrorKind, Request};

/// A token is kept in mind as another choice if it is at least this likely beside the likeliest, as a logarithm.
const NEAR: f32 = -9.0;
const MAX_OTHERS: usize = 24;

/// A token that the model chose, with what else it might have. All probabilities are logarithms, at temperature 1.
#[derive(Clone)]
pub struct Choice {
    pub token: u32,
    /// Among all tokens.
    pub logprob: f32,
    /// Among those that the grammar allows.
    pub logprob_if_allowed: f32,
    /// The likeliest others, whether the grammar allows them or not.
    pub others: Vec<(u32, f32)>,
}

impl Choice {
    /// A model that wavers between `now` and `Now` has no doubt about the value, so the two count as one choice.
    pub fn in_any_case(mut self, vocabulary: &Vocabulary) -> Self {
        let own = vocabulary.bytes(&[self.token]);
        let is_same = |(other, _): &mut (u32, f32)| vocabulary.bytes(&[*other]).eq_ignore_ascii_case(&own);
        let of_others: f32 = self.others.extract_if(.., is_same).map(|(_, logprob)| logprob.exp()).sum();
        if of_others > 0.0 {
            self.logprob = (self.logprob.exp() + of_others).min(1.0).ln();
        }
        self
    }
}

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

    /// Chooses an allowed token.
    pub fn sample(&mut self, logits: &[f32], allowed: &SimpleVob) -> Result<Choice, ModelError> {
        let mut best = 0;
        let mut max_logit = f32::NEG_INFINITY;
        for (token, &logit) in logits.iter().enumerate() {
            if logit > max_logit && allowed.get(token) {
                best = token;
                max_logit = logit;
            }
        }
        let total = log_sum_exp(logits);
        if !(max_logit - total).is_finite() {
            return Err(ModelError::new(
                ModelErrorKind::Config,
                "the model's logits are not numbers, so its files may be damaged",
            ));
        }
        let token =
            if self.temperature > 0.0 { self.draw(logits, allowed, max_logit).unwrap_or(best) } else { best };
        let mut others = above(logits, max_logit + NEAR, total);
        let of_allowed = others.iter().filter(|(other, _)| allowed.is_allowed(*other));
        let of_allowed = log_sum_exp(&Vec::from_iter(of_allowed.map(|(_, logprob)| *logprob)));
        others.retain(|(other, _)| *other as usize != token);
        let logprob = (logits[token] - total).min(0.0);
        Ok(Choice {
            token: token as u32,
            logprob,
            logprob_if_allowed: (logprob - of_allowed).min(0.0),
            others: likeliest(others),
        })
    }

    /// For the first token of a value. It is `null` only if that is likelier than not: the model may want
    /// a number where the type has text, and then `null` would beat the quote by default.
    pub fn null_or_value(
        &mut self,
        logits: &[f32],
        mut allowed: SimpleVob,
        null: u32,
        vocabulary: &Vocabulary,
    ) -> Result<Choice, ModelError> {
        let null_logprob = (logits[null as usize] - log_sum_exp(logits)).min(0.0);
        if null_logprob.exp() >= 0.5 {
            return Ok(Choice {
                token: null,
                logprob: null_logprob,
                logprob_if_allowed: null_logprob,
                others: likely_tokens(logits).into_iter().filter(|(token, _)| *token != null).collect(),
            });
        }
        allowed.disallow_token(null);
        let choice = self.sample(logits, &allowed)?;
        let only_opens = vocabulary.bytes(&[choice.token]).iter().all(|byte| b" \"".contains(byte));
        Ok(Choice {
            logprob: if only_opens { (-null_logprob.exp()).ln_1p() } else { choice.logprob },
            ..choice
        })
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

/// The likeliest tokens with their log-probabilities, with no grammar.
pub fn likely_tokens(logits: &[f32]) -> Vec<(u32, f32)> {
    let total = log_sum_exp(logits);
    likeliest(above(logits, total + NEAR, total))
}

fn above(logits: &[f32], least: f32, total: f32) -> Vec<(u32, f32)> {
    (0..)
        .zip(logits)
        .filter(|(_, logit)| **logit >= least)
        .map(|(token, logit)| (token, logit - total))
        .collect()
}

fn likeliest(mut tokens: Vec<(u32, f32)>) -> Vec<(u32, f32)> {
    tokens.sort_by(|one, other| other.1.total_cmp(&one.1));
    tokens.iter().take(MAX_OTHERS).copied().collect()
}

/// The index at which the weights first add up to `goal`.
fn index_of_sum(choices: &[(usize, f64)], mut goal: f64) -> Option<usize> {
    choices.iter().position(|(_, weight)| {
        goal -= weight;
        goal <= 0.0
    })
}
