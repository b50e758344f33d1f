//! Reads the SNIPS files.

use anyhow::{Context, Result};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;

const INTENTS: [&str; 3] = ["BookRestaurant", "GetWeather", "RateBook"];

pub struct Utterance {
    pub intent: &'static str,
    pub text: String,
    pub slots: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Labelled {
    data: Vec<Span>,
}

#[derive(Deserialize)]
struct Span {
    text: String,
    entity: Option<String>,
}

/// The first `each` utterances of every intent in a split.
pub fn load(folder: &Path, split: &str, each: usize) -> Result<Vec<Utterance>> {
    let mut utterances = Vec::new();
    for intent in INTENTS {
        let path = folder.join(format!("{split}_{intent}.json"));
        let file = std::fs::read_to_string(&path).with_context(|| format!("reading {}", path.display()))?;
        let file: BTreeMap<String, Vec<Labelled>> = serde_json::from_str(&file)?;
        for Labelled { data } in file.into_values().flatten().take(each) {
            let text = data.iter().map(|span| span.text.as_str()).collect();
            let slots = data.into_iter().filter_map(|span| Some((span.entity?, span.text))).collect();
            utterances.push(Utterance { intent, text, slots });
        }
    }
    Ok(utterances)
}
