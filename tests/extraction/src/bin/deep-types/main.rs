//! Whether the lite form helps on deep types. Both forms get the same sentences.

mod types;

use anyhow::Result;
use clap::Parser;
use extraction_bench::with_interval;
use llm_runtime::Client;
use llm_runtime::model::Mode;
use llm_runtime::regression::{Outcome, Report};
use serde_json::Value;
use std::time::Duration;
use types::{Booking, Deep, Delivery, Shipment};

/// One sentence's reports, in the nested form and in the lite one.
type Pair = [Report; 2];

#[derive(Parser)]
struct Arguments {
    #[arg(long, value_name = "PROVIDER:MODEL")]
    model: String,
    /// Let only the prompt ask for the form, and no schema enforce it.
    #[arg(long)]
    prompt_only: bool,
    /// Sentences for each type.
    #[arg(long, default_value = "50")]
    records: usize,
    /// Tune with another seed than the one that is reported.
    #[arg(long, default_value = "2")]
    seed: u64,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let Arguments { model, prompt_only, records, seed } = Arguments::parse();
    let mode = if prompt_only { Mode::Prompt } else { Mode::Schema };
    // A right answer takes under 200 tokens. One that reaches 400 is a loop.
    let client = &Client::from_env(&model)?.mode(mode).max_tokens(400, 400);
    println!(
        "| Type | Fields right % | Gain | Wholly right % | Gain | Failed % | Tokens |\n|---|---|---|---|---|---|---|"
    );
    let all = [
        run::<Shipment>(client, records, seed).await?,
        run::<Delivery>(client, records, seed).await?,
        run::<Booking>(client, records, seed).await?,
    ];
    print_row("All", &all.concat());
    Ok(())
}

async fn run<T: Deep>(client: &Client, records: usize, seed: u64) -> Result<Vec<Pair>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let samples: Vec<_> = (0..records).map(|_| T::sample(&mut random)).collect();
    let mut pairs = vec![Pair::default(); records];
    // One form at a time, so that the server can reuse the start of the prompt.
    for lite in [false, true] {
        let client = client.clone().lite(lite);
        for ((input, expected), pair) in samples.iter().zip(&mut pairs) {
            let mut outcome = Outcome::new(&client.extract::<T>(input).await, Duration::ZERO);
            outcome.value = outcome.value.map(lower).transpose()?;
            pair[usize::from(lite)].add(Some(&lower(serde_json::to_value(expected)?)?), &outcome);
        }
    }
    print_row(T::NAME, &pairs);
    Ok(pairs)
}

fn lower(value: Value) -> serde_json::Result<Value> {
    serde_json::from_str(&value.to_string().to_lowercase())
}

/// Of the fields that were expected or given. A failed record has none right.
fn fields_right(report: &Report) -> f64 {
    let (right, all) = report.fields.values().fold((0, 0), |(right, all), field| {
        (right + field.right, all + field.right + field.wrong + field.missing + field.invented)
    });
    100.0 * right as f64 / all as f64
}

fn print_row(name: &str, pairs: &[Pair]) {
    let means = |measure: fn(&Report) -> f64| {
        let mean =
            |form: usize| pairs.iter().map(|pair| measure(&pair[form])).sum::<f64>() / pairs.len() as f64;
        format!("{:.0} → {:.0}", mean(0), mean(1))
    };
    let gain = |measure: fn(&Report) -> f64| {
        let gains: Vec<f64> = pairs.iter().map(|[nested, lite]| measure(lite) - measure(nested)).collect();
        with_interval(&gains, |gains| gains.iter().sum::<f64>() / gains.len() as f64)
    };
    let wholly_right = |report: &Report| 100.0 * report.wholly_right as f64;
    let cells = [
        means(fields_right),
        gain(fields_right),
        means(wholly_right),
        gain(wholly_right),
        means(|report| 100.0 * report.failure_rate()),
        means(|report| (report.usage.input_tokens + report.usage.output_tokens) as f64),
    ];
    println!("| {name} | {} |", cells.join(" | "));
}
