use llm_runtime::LlmOutput;
use serde::Deserialize;

#[derive(Deserialize, LlmOutput)]
#[llm(target(openia), version = "1.2")]
struct Misspelled {
    #[llm(lenght(max = 5), pattern = "a", pattern = "b")]
    name: String,
    #[llm(range(minimum = 1, max = 5, max = 6))]
    age: u8,
    #[llm(range(min = 0, exclusive_min = 1), length)]
    both: u8,
    #[llm(range(min = "1"), max_depth = 2)]
    quoted: u8,
    #[llm(validate = "check", as = "String", example = String::new())]
    text: String,
}

#[derive(Deserialize, LlmOutput)]
enum Choice {
    #[llm(length(max = 1))]
    One,
}

// The impl still exists, so using it adds no error.
#[derive(Deserialize, LlmOutput)]
struct Outer(Misspelled, Choice);

#[derive(Deserialize, LlmOutput)]
#[llm(verbatim, inferred)]
struct Both(String);

fn main() {}
