use llm_runtime::{LlmOutput, LlmPartial};

#[derive(serde::Deserialize, LlmOutput)]
struct Invoice {
    total: f64,
}

fn stream<T: LlmPartial>() {}

fn main() {
    stream::<Invoice>();
}
