//! What a program does with the library in place of each command. It writes its results as JSON too.

use anyhow::{Context, Result, bail, ensure};
use futures_util::{StreamExt, stream};
use llm_runtime::lesson::{Lesson, Sample};
use llm_runtime::model::{Batched, Provider};
use llm_runtime::{Cache, Client, DynamicType, LlmOutput, batch};
use runtime_tests::ledger;
use serde_json::Value;
use std::fs::{File, read_to_string};
use std::io::{BufWriter, Write};
use std::time::Duration;

/// As the command has.
const CONCURRENCY: usize = 8;
const IN_A_BATCH: usize = 10_000;

#[derive(serde::Deserialize, LlmOutput)]
#[llm(partial)]
struct Ledger {
    rows: Vec<Row>,
}

#[derive(serde::Deserialize, LlmOutput)]
#[llm(partial)]
struct Row {
    #[expect(dead_code)]
    part: String,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(words: &[&str]) -> Result<()> {
    let [model, words @ ..] = words else { bail!("name a model") };
    let client = Client::from_env(model)?;
    let ty: DynamicType = read_to_string("schema.json")?.parse()?;
    let mut out = BufWriter::new(File::create("library.jsonl")?);
    match words {
        ["run"] => records(&client, &ty, None, CONCURRENCY, &mut out).await?,
        ["lesson"] => {
            let lesson = read_to_string("lesson.json")?.parse()?;
            records(&client, &ty, Some(&lesson), CONCURRENCY, &mut out).await?
        }
        ["escalate"] => {
            records(&client.escalate(Client::from_env("openai:other")?), &ty, None, CONCURRENCY, &mut out)
                .await?
        }
        ["batch"] => {
            let client = Client::new(Batched::new(Provider::from_env(model)?, "library.batches")?);
            records(&client, &ty, None, IN_A_BATCH, &mut out).await?
        }
        ["cache"] => {
            let client = client.cache(Cache::memory(1 << 30, Duration::from_hours(1)));
            records(&client, &ty, None, CONCURRENCY, &mut out).await?;
            records(&client, &ty, None, CONCURRENCY, &mut out).await?
        }
        ["learn"] => {
            let samples = read_to_string("samples.jsonl")?;
            let samples: Result<Vec<Sample>, _> = samples.lines().map(serde_json::from_str).collect();
            serde_json::to_writer(&mut out, &client.learn_as(&ty, samples?).await?)?
        }
        ["open", file] => {
            let done = client.extract_as(&ty, llm_document::open(file)?).in_pieces().await?;
            serde_json::to_writer(&mut out, &done)?
        }
        ["stream"] => typed_stream().await?,
        _ => bail!("there is no such feature"),
    }
    Ok(out.flush()?)
}

async fn records(
    client: &Client,
    ty: &DynamicType,
    lesson: Option<&Lesson>,
    at_once: usize,
    out: &mut impl Write,
) -> Result<()> {
    let rows: Vec<Value> =
        read_to_string("in.jsonl")?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let calls = stream::iter(&rows).map(|row| {
        let call = client.extract_as(ty, row["text"].as_str().unwrap_or_default());
        ((), lesson.into_iter().fold(call, |call, lesson| call.lesson(lesson)))
    });
    let mut results = batch(calls, at_once);
    while let Some(((), result)) = results.next().await {
        serde_json::to_writer(&mut *out, &result?)?;
    }
    Ok(())
}

/// The mock has no streams, so a scripted model writes the rows.
async fn typed_stream() -> Result<()> {
    let text = read_to_string("in.txt")?;
    let text = Vec::from_iter(text.lines().filter(|line| line.starts_with("Shipped "))).join("\n");
    let events = Client::new(ledger::reader()).extract::<Ledger>(&text).stream_partials();
    let last = events.fold(None, async |_, event| Some(event)).await.context("the stream is empty")??;
    ensure!(matches!(last, llm_runtime::Event::Done(done) if done.value.rows.len() == text.lines().count()));
    Ok(())
}
