//! Tokens a second, on free text, where no schema lets the engine skip any.

use crate::Arguments;
use anyhow::Result;
use llm_local::{LocalModel, Shortcuts};
use llm_runtime::model::{Message, Model, Provider, Request};
use std::sync::Mutex;
use std::time::Instant;

const WORDS: [&str; 8] = ["river", "stone", "market", "winter", "garden", "letter", "horse", "window"];
const WRITTEN_TOKENS: u32 = 64;

pub async fn print(arguments: &Arguments) -> Result<()> {
    if arguments.prompts.is_empty() {
        return Ok(());
    }
    let shortcuts = Shortcuts { guessing: false, ..Shortcuts::default() };
    let engine = LocalModel::builder().weights(&arguments.weights).threads(arguments.threads);
    let engine = engine.shortcuts(shortcuts).load().await?;
    let server = Provider::new("llamacpp:model")?.base_url(&format!("{}/v1", arguments.server))?;
    println!("\nMemory gives {:.0} GB a second.", bytes_a_second(arguments.threads) / 1e9);
    println!("\n| Engine | Prompt | Read a second | Reply | Written a second |\n|---|---|---|---|---|");
    for &tokens in &arguments.prompts {
        let mut random = fastrand::Rng::with_seed(tokens as u64);
        let words: Vec<_> = (0..tokens).map(|_| WORDS[random.usize(..WORDS.len())]).collect();
        let mut request = Request::default();
        request.messages = vec![Message::user(format!("{}\n\nWrite a long story.", words.join(" ")))];
        request.max_tokens = Some(WRITTEN_TOKENS);
        time("llm-local", &engine, &request).await?;
        time("llama.cpp", &server, &request).await?;
    }
    Ok(())
}

/// How fast so many threads read memory that no cache holds, at best. To write a token reads all the weights.
fn bytes_a_second(threads: usize) -> f64 {
    const BYTES: usize = 2 << 30;
    /// A core reads faster from several places at once, as it does in a matrix product.
    const STREAMS: usize = 4;
    let memory = vec![[1_u64; 8]; BYTES / 64];
    let read = |lines: &[[u64; 8]]| {
        let streams = Vec::from_iter(lines.chunks_exact(lines.len() / STREAMS));
        // One word brings in its whole line.
        let sum: u64 = (0..streams[0].len()).flat_map(|at| streams.iter().map(move |own| own[at][0])).sum();
        std::hint::black_box(sum)
    };
    let seconds = |_| {
        let start = Instant::now();
        std::thread::scope(|scope| {
            memory
                .chunks(memory.len() / threads.max(1))
                .for_each(|lines| _ = scope.spawn(move || read(lines)));
        });
        start.elapsed().as_secs_f64()
    };
    BYTES as f64 / (0..10).map(seconds).fold(f64::INFINITY, f64::min)
}

/// The first text to arrive marks the end of the reading.
async fn time(name: &str, model: &impl Model, request: &Request) -> Result<()> {
    let first = Mutex::new(None);
    let start = Instant::now();
    let mut sink = |_: &str| {
        first.lock().expect("no other thread has it").get_or_insert(start.elapsed());
    };
    let usage = model.complete(request, Some(&mut sink)).await?.usage;
    let whole = start.elapsed();
    let reading = first.into_inner()?.unwrap_or(whole);
    println!(
        "| {name} | {} | {:.0} | {} | {:.1} |",
        usage.input_tokens,
        usage.input_tokens as f64 / reading.as_secs_f64(),
        usage.output_tokens,
        usage.output_tokens.saturating_sub(1) as f64 / (whole - reading).as_secs_f64()
    );
    Ok(())
}
