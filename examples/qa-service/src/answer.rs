//! The model calls the tools and words the answer. Code names the sources, and checks the figures.

use crate::figures::{Figure, figures};
use crate::{calculator, sales};
use llm_runtime::model::ToolResult;
use llm_runtime::{CacheUse, Client, Error, LlmOutput};
use serde::{Deserialize, Serialize};

const INSTRUCTIONS: &str = "Answer the user's question about our sales, in the user's language. \
    Take every figure from the tools, and do all arithmetic with the calculator.";

#[derive(Deserialize, Serialize, LlmOutput)]
struct Answer {
    /// A sentence, with the figures.
    #[llm(length(min = 1, max = 200))]
    answer: String,
    intent: Intent,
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

#[derive(Serialize)]
struct Source {
    title: String,
    url: String,
    /// 1 if the answer or a calculation has one of its figures, and otherwise 0.
    relevance: f64,
}

#[derive(Serialize)]
pub struct Reviewed {
    #[serde(flatten)]
    answer: Answer,
    sources: Vec<Source>,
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
    let answer = extraction.value;
    let cached = extraction.cache == CacheUse::Hit;
    let (results, failed): (Vec<_>, Vec<_>) =
        extraction.tool_results.iter().partition(|result| !result.is_error);
    let sums = results.iter().filter(|result| result.name == calculator::NAME);
    let stated: Vec<Figure> =
        sums.flat_map(|sum| figures(&sum.arguments)).chain(figures(&answer.answer)).collect();
    let given: Vec<Figure> =
        results.iter().flat_map(|result| figures(&result.content)).chain(figures(question)).collect();
    let doubt = if results.is_empty() && answer.intent != Intent::Other {
        // Some servers ignore tools without a word, and the model then makes its figures up.
        Some("no tool gave a result")
    } else if !stated
        .iter()
        .all(|figure| figure.is_constant() || given.iter().any(|given| figure.states(given.value)))
    {
        Some("a figure is from neither a tool nor the question")
    } else {
        (answer.confidence < review_below).then_some("the model is not sure")
    };
    if let Some(doubt) = doubt {
        tracing::warn!(failed_tool_calls = failed.len(), "an answer needs review: {doubt}");
    }
    Ok(Reviewed { answer, sources: sources(&results, &stated), needs_review: doubt.is_some(), cached })
}

fn sources(results: &[&ToolResult], stated: &[Figure]) -> Vec<Source> {
    let mut found: Vec<sales::Found> =
        results.iter().filter_map(|result| serde_json::from_str(&result.content).ok()).collect();
    found.sort_by(|first, second| first.url.cmp(&second.url));
    found.dedup_by(|first, second| first.url == second.url);
    let source = |sales::Found { title, url, sales }| {
        let is_used = stated
            .iter()
            .any(|figure| figure.states(sales.revenue as f64) || figure.states(sales.orders as f64));
        Source { title, url, relevance: is_used.into() }
    };
    found.into_iter().map(source).collect()
}
