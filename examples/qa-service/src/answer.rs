use crate::{calculator, sales};
use llm_runtime::{CacheUse, Client, Error, LlmOutput};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const INSTRUCTIONS: &str = "Answer the user's question about our sales, in the user's language. Take every figure from the tools, \
    and do all arithmetic with the calculator. Cite only sources that a tool returned. If the tools cannot answer, say so with a low confidence.";

#[derive(Deserialize, Serialize, LlmOutput)]
struct Answer {
    intent: Intent,
    #[llm(length(min = 1, max = 200))]
    answer: String,
    #[llm(length(max = 3))]
    sources: Vec<Source>,
    /// How sure the answer is.
    #[llm(range(min = 0, max = 1))]
    confidence: f64,
    /// A question to ask the user, if one would help.
    follow_up: Option<String>,
}

#[derive(PartialEq, Deserialize, Serialize, LlmOutput)]
#[serde(rename_all = "snake_case")]
enum Intent {
    /// Asks for a figure.
    QueryInfo,
    /// Needs arithmetic.
    Calculate,
    /// Sets figures side by side.
    Compare,
    Other,
}

#[derive(Deserialize, Serialize, LlmOutput)]
struct Source {
    #[llm(verbatim)]
    title: String,
    #[llm(verbatim)]
    url: String,
    #[llm(range(min = 0, max = 1))]
    relevance: f64,
}

#[derive(Serialize)]
pub struct Reviewed {
    #[serde(flatten)]
    answer: Answer,
    pub needs_review: bool,
    cached: bool,
}

pub async fn answer(client: &Client, question: &str, review_below: f64) -> Result<Reviewed, Error> {
    let extraction = client
        .extract::<Answer>(question)
        .instructions(INSTRUCTIONS)
        // The sales figures are public, so every asker may get the same answer.
        .cache_scope("public")
        .tool(sales::tool())
        .tool(calculator::tool())
        .await?;
    let returned: Vec<Value> = extraction
        .tool_results
        .iter()
        .filter(|result| !result.is_error)
        .filter_map(|result| serde_json::from_str(&result.content).ok())
        .collect();
    let mut answer = extraction.value;
    let cited = answer.sources.len();
    // `verbatim` also allows text from the question, which is no source.
    answer.sources.retain(|source| {
        returned.iter().any(|found| found["title"] == *source.title && found["url"] == *source.url)
    });
    // Some servers ignore tools without a word, and the model then makes its figures up.
    let is_ungrounded =
        answer.sources.len() < cited || (returned.is_empty() && answer.intent != Intent::Other);
    Ok(Reviewed {
        needs_review: is_ungrounded || answer.confidence < review_below,
        cached: extraction.cache == CacheUse::Hit,
        answer,
    })
}
