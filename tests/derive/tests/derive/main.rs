mod agreement;
mod behaviour;
mod choices;
mod dialects;
mod import;
mod import_limits;
mod ollama;
mod sums;
mod versions;

use llm_runtime::LlmOutput;
use serde::Serialize;
use std::fmt::Debug;

trait Tested: LlmOutput + Serialize + PartialEq + Debug + Send {}
impl<T: LlmOutput + Serialize + PartialEq + Debug + Send> Tested for T {}

fn name<T>() -> String {
    std::any::type_name::<T>().replace("derive_tests::types::", "")
}
