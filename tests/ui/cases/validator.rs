use llm_runtime::LlmOutput;
use serde::Deserialize;

fn check(_: &u8) -> Result<(), String> {
    Ok(())
}

#[derive(Deserialize, LlmOutput)]
struct Checked {
    #[llm(validate = check)]
    name: String,
}

fn main() {}
