use llm_runtime::LlmOutput;
use serde::Deserialize;

#[derive(Deserialize, LlmOutput)]
struct Wrap<T> {
    /// What is wrapped.
    inner: T,
}

#[derive(Deserialize, LlmOutput)]
#[llm(max_depth = 3, max_size = 200)]
struct Deep(Vec<Wrap<Wrap<Wrap<Wrap<u8>>>>>);

/// Documented.
#[derive(Deserialize, LlmOutput)]
#[llm(require_docs)]
struct Documented {
    /// Documented.
    colour: Colour,
}

/// Documented.
#[derive(Deserialize, LlmOutput)]
enum Colour {
    Red,
}

#[derive(Deserialize, LlmOutput)]
#[llm(max_depth = 3, max_size = 16384)]
struct Tree {
    children: Vec<Tree>,
}

#[derive(Deserialize)]
struct Manual;

impl LlmOutput for Manual {
    fn shape() -> llm_runtime::shape::Shape {
        <()>::shape()
    }
}

#[derive(Deserialize, LlmOutput)]
#[llm(max_size = 16384)]
struct Opaque {
    manual: Manual,
}

fn main() {}
