use llm_runtime::LlmOutput;
use serde::Deserialize;

#[derive(Deserialize, LlmOutput)]
struct Patterns {
    #[llm(pattern = "[a-z")]
    unclosed: String,
    #[llm(pattern = "^(?=a)")]
    lookahead: String,
}

fn main() {}
