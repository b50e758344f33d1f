use anyhow::{Context, Result, ensure};
use clap::Parser;
use llm_local::LocalModel;
use llm_runtime::{Client, LlmOutput};
use serde::Deserialize;

/// A person described in free text.
#[derive(Debug, Deserialize, LlmOutput)]
#[expect(dead_code, reason = "only printed")]
struct Profile {
    /// Full name.
    #[llm(length(min = 1, max = 50))]
    name: String,
    /// Age in years.
    #[llm(range(min = 0, max = 150))]
    age: Option<u8>,
    #[llm(verbatim, pattern = r"^[\w.+-]+@[\w.-]+\.\w+$")]
    email: Option<String>,
    address: Address,
    /// Hobbies and interests.
    #[llm(length(max = 10))]
    tags: Vec<String>,
}

#[derive(Debug, Deserialize, LlmOutput)]
#[expect(dead_code, reason = "only printed")]
struct Address {
    #[llm(verbatim)]
    street: Option<String>,
    #[llm(verbatim)]
    city: Option<String>,
}

/// Extracts a profile from a sentence.
#[derive(Parser)]
struct Arguments {
    /// The text; without it, standard input is read.
    text: Option<String>,
    /// Use a server instead of the embedded model, as in `ollama:qwen3`.
    #[arg(long, value_name = "PROVIDER:MODEL", conflicts_with = "weights")]
    model: Option<String>,
    /// A Hugging Face repository (`owner/name[@revision]`) or a folder.
    #[arg(long, default_value = LocalModel::DEFAULT)]
    weights: String,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let text = arguments
        .text
        .map_or_else(|| std::io::read_to_string(std::io::stdin()), Ok)
        .context("cannot read standard input as UTF-8")?;
    let text = text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    ensure!(!text.is_empty(), "there is no text: give it as an argument or on standard input");

    let client = match arguments.model {
        Some(model) => Client::from_env(&model)?,
        None => Client::new(LocalModel::load(arguments.weights).await?),
    };
    let extraction = client.extract::<Profile>(&text).await?;

    println!("{:#?}", extraction.value);
    for field in &extraction.evidence {
        let words = field.span.as_ref().map(|span| format!(" from {:?}", &text[span.bytes.clone()]));
        let confidence = field.confidence.map(|confidence| format!(", confidence {confidence:.2}"));
        println!(
            "{}: {:?}{}{}",
            field.path,
            field.support,
            words.unwrap_or_default(),
            confidence.unwrap_or_default()
        );
    }
    for field in &extraction.withheld {
        println!("withheld {}: {} ({})", field.path, field.value, field.reason);
    }
    for repair in &extraction.repairs {
        println!("repaired: {repair}");
    }
    let usage = extraction.usage;
    let repairs = extraction.repairs.len();
    let attempts = extraction.attempts.len();
    println!(
        "repairs: {repairs}, attempts: {attempts}, tokens: {} in, {} out",
        usage.input_tokens, usage.output_tokens
    );
    Ok(())
}
