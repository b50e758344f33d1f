use llm_runtime::LlmOutput;
use serde::Deserialize;

const MOST: u32 = 300;

#[derive(Deserialize, LlmOutput)]
struct Bounds {
    #[llm(range(min = 9, max = 1))]
    swapped: u8,
    #[llm(length(min = 9, max = 1))]
    swapped_length: String,
    #[llm(range(exclusive_min = 1, max = 1))]
    empty: f64,
    #[llm(range(min = -1, max = MOST))]
    outside: Option<u8>,
    #[llm(range(max = 1.5))]
    fraction: i32,
    #[llm(range(max = 1e39))]
    too_large: f32,
    #[llm(length(min = -1))]
    negative: String,
}

fn main() {}
