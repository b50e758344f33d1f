use llm_runtime::LlmOutput;
use serde::Deserialize;

#[derive(Deserialize, LlmOutput)]
struct Wrap<T> {
    inner: T,
}

#[derive(Deserialize, LlmOutput)]
struct Maybe {
    value: Option<u8>,
}

#[derive(Deserialize, LlmOutput)]
enum Two {
    A,
    B,
}

type Four<T> = Wrap<Wrap<Wrap<Wrap<T>>>>;
type Ten<T> = (T, T, T, T, T, T, T, T, T, T);

#[derive(Deserialize, LlmOutput)]
#[llm(target(openai))]
struct TooDeep(Four<Four<Four<u8>>>);

#[derive(Deserialize, LlmOutput)]
#[llm(target(openai))]
struct TooWide(Ten<Ten<Ten<Ten<Maybe>>>>);

#[derive(Deserialize, LlmOutput)]
#[llm(target(openai))]
struct TooManyLabels(Ten<Ten<Ten<Two>>>);

#[derive(Deserialize, LlmOutput)]
#[llm(target(anthropic))]
struct TooOptional(Ten<Ten<Maybe>>);

#[derive(Deserialize, LlmOutput)]
#[llm(target(anthropic))]
struct TooManyUnions(Ten<Ten<Option<u8>>>);

#[derive(Deserialize, LlmOutput)]
#[llm(target(anthropic))]
struct Thread {
    replies: Vec<Thread>,
}

#[derive(Deserialize, LlmOutput)]
#[llm(target(gemini))]
struct Nested(Vec<Nested>);

fn main() {}
