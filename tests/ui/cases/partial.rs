use llm_runtime::LlmOutput;
use serde::Deserialize;

#[derive(Deserialize, LlmOutput)]
#[llm(partial)]
struct Invoice {
    lines: Vec<Line>,
}

#[derive(Deserialize, LlmOutput)]
struct Line {
    #[llm(partial)]
    amount: f64,
}

#[derive(Deserialize, LlmOutput)]
#[llm(partial = true)]
struct WithValue {
    name: String,
}

#[derive(Deserialize, LlmOutput)]
#[llm(partial)]
#[serde(untagged)]
enum Untagged {
    Person { name: String },
    Firm { number: u32 },
}

#[derive(Deserialize, LlmOutput)]
#[llm(partial)]
#[serde(from = "u8")]
struct Converted {
    number: u8,
}

impl From<u8> for Converted {
    fn from(number: u8) -> Self {
        Self { number }
    }
}

fn main() {}
