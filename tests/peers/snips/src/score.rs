//! Scores saved outcomes with the regression runner's report, and adds intervals.

use crate::data::Utterance;
use crate::{Saved, intents};
use llm_runtime::model::Usage;
use llm_runtime::regression::{Outcome, Report};
use serde_json::Value;

pub const HEADER: &str = "| Contender | Slot F1 | Wholly right % | Invented a record | Failed % | Calls | First prompt tokens | All prompt tokens | All tokens |\n|---|---|---|---|---|---|---|---|---|";

/// One record's right, given, expected and invented slots, and so on.
#[derive(Clone, Copy)]
pub struct Counts {
    right: f64,
    given: f64,
    expected: f64,
    invented: f64,
    wholly_right: f64,
    failed: f64,
    calls: f64,
    first_prompt: f64,
    prompts: f64,
    tokens: f64,
}

impl Counts {
    fn of(utterance: &Utterance, Saved { result, cost, .. }: &Saved) -> Self {
        // Case and punctuation at the ends do not count, and empty text is no value.
        let slots = |value: &Value| {
            let plain = |text: &str| {
                Some(text.trim().trim_matches(['.', '?', '!', ',']).to_lowercase())
                    .filter(|text| !text.is_empty())
            };
            intents::slots(utterance.intent)
                .iter()
                .map(|slot| (*slot, value[slot].as_str().and_then(plain)))
                .collect::<Value>()
        };
        let usage = Usage::new(cost.prompt_tokens, cost.reply_tokens);
        let outcome = Outcome {
            value: result.as_ref().ok().map(slots),
            calls: cost.calls as usize,
            usage,
            ..Outcome::default()
        };
        let mut report = Report::default();
        report.add(Some(&slots(&serde_json::json!(utterance.slots))), &outcome);
        let sum = |count: fn(&llm_runtime::regression::FieldScore) -> usize| {
            report.fields.values().map(count).sum::<usize>() as f64
        };
        Self {
            right: sum(|field| field.right),
            given: sum(|field| field.right + field.wrong + field.invented),
            expected: sum(|field| field.right + field.wrong + field.missing),
            invented: sum(|field| field.invented),
            wholly_right: report.wholly_right as f64,
            failed: report.failures as f64,
            calls: report.calls as f64,
            first_prompt: cost.first_prompt_tokens as f64,
            prompts: cost.prompt_tokens as f64,
            tokens: (report.usage.input_tokens + report.usage.output_tokens) as f64,
        }
    }
}

/// A ratio of two sums over records, with its 95% bootstrap interval.
pub fn estimate<R>(records: &[R], decimals: usize, ratio: impl Fn(&R) -> (f64, f64)) -> String {
    let (pairs, mut random) = (records.iter().map(ratio).collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
    let of = |pairs: &[(f64, f64)]| {
        pairs.iter().map(|pair| pair.0).sum::<f64>() / pairs.iter().map(|pair| pair.1).sum::<f64>()
    };
    let mut resampled: Vec<f64> = (0..2_000)
        .map(|_| of(&pairs.iter().map(|_| pairs[random.usize(..pairs.len())]).collect::<Vec<_>>()))
        .collect();
    resampled.sort_by(f64::total_cmp);
    format!("{:.decimals$} ({:.decimals$} to {:.decimals$})", of(&pairs), resampled[50], resampled[1_949])
}

/// `None` unless every utterance has an outcome.
pub fn line(utterances: &[Utterance], saved: &[Saved]) -> Option<String> {
    let counts = |utterance: &Utterance| {
        Some(Counts::of(utterance, saved.iter().find(|saved| saved.text == utterance.text)?))
    };
    let records: Vec<Counts> = utterances.iter().map(counts).collect::<Option<_>>()?;
    let cells = [
        estimate(&records, 1, |record| (200.0 * record.right, record.given + record.expected)),
        estimate(&records, 1, |record| (100.0 * record.wholly_right, 1.0)),
        estimate(&records, 1, |record| (record.invented, 1.0)),
        estimate(&records, 1, |record| (100.0 * record.failed, 1.0)),
        estimate(&records, 2, |record| (record.calls, 1.0)),
        estimate(&records, 0, |record| (record.first_prompt, 1.0)),
        estimate(&records, 0, |record| (record.prompts, 1.0)),
        estimate(&records, 0, |record| (record.tokens, 1.0)),
    ];
    Some(cells.join(" | ") + " |")
}
