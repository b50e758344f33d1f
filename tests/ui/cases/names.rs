#![allow(unreachable_patterns)]

use llm_runtime::LlmOutput;
use serde::Deserialize;

#[derive(Deserialize, LlmOutput)]
enum Empty {}

#[derive(Deserialize, LlmOutput)]
struct Clash {
    name: String,
    #[serde(rename = "name")]
    title: String,
}

#[derive(Deserialize, LlmOutput)]
#[serde(rename_all = "lowercase")]
enum Labels {
    Ab,
    AB,
}

#[derive(Deserialize, LlmOutput)]
struct Inner {
    id: u8,
}

#[derive(Deserialize, LlmOutput)]
struct Flat {
    id: u8,
    #[serde(flatten)]
    inner: Inner,
    #[serde(flatten)]
    text: String,
}

#[derive(Deserialize, LlmOutput)]
#[serde(tag = "id")]
enum Tagged {
    Record(Inner),
    Number(u8),
}

fn main() {}
