use llm_runtime::LlmOutput;
use serde::Deserialize;

type Name = Option<String>;
type Scores = Vec<u8>;

#[derive(Deserialize, LlmOutput)]
struct Misfits<T> {
    #[llm(range(min = 1))]
    name: Name,
    #[llm(length(max = 5))]
    age: u8,
    #[llm(pattern = "a")]
    scores: Scores,
    #[llm(items(pattern = "a"))]
    items: Scores,
    #[llm(items(length(max = 1)))]
    single: Name,
    #[llm(verbatim)]
    urgent: bool,
    other: T,
}

fn main() {}
