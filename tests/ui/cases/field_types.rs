use llm_runtime::LlmOutput;
use serde::Deserialize;

#[derive(Deserialize)]
struct Plain;

fn read<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Plain, D::Error> {
    Plain::deserialize(deserializer)
}

#[derive(Deserialize, LlmOutput)]
struct Fields {
    plain: Plain,
    #[llm(length(max = 3))]
    list: Vec<Plain>,
    #[serde(deserialize_with = "read")]
    #[llm(length(max = 3))]
    with: Plain,
}

fn main() {}
