use crate::model::{ToolCall, ToolResult};
use crate::{DynamicType, LlmOutput, ParseOptions};
use futures_util::future::{BoxFuture, FutureExt, ready};
use serde::Serialize;
use std::fmt::Display;
use std::sync::Arc;
use tracing::Instrument;

type Function = dyn Fn(&str, &ParseOptions<'_>) -> BoxFuture<'static, Result<String, String>> + Send + Sync;

/// An async function that a model may call. Its arguments are repaired and validated like any output.
///
/// ```
/// use llm_runtime::{LlmOutput, Tool};
///
/// #[derive(serde::Deserialize, LlmOutput)]
/// struct Sum {
///     terms: Vec<i32>,
/// }
///
/// let add = Tool::new("add", "Adds numbers.", async |Sum { terms }| {
///     terms.into_iter().try_fold(0, i32::checked_add).ok_or("the sum is too large")
/// });
/// ```
#[derive(Clone)]
pub struct Tool {
    pub(super) name: String,
    pub(super) description: String,
    pub(super) arguments: &'static DynamicType,
    function: Arc<Function>,
}

impl Tool {
    /// The name takes up to 64 letters, digits, `_` and `-`. The model sees the result as JSON, or the error's text.
    pub fn new<A, R, E, F>(
        name: impl Into<String>,
        description: impl Into<String>,
        function: impl Fn(A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: LlmOutput,
        R: Serialize,
        E: Display,
        F: Future<Output = Result<R, E>> + Send + 'static,
    {
        let to_json = |result: Result<R, E>| {
            serde_json::to_string(&result.map_err(|error| error.to_string())?)
                .map_err(|error| error.to_string())
        };
        let function =
            move |arguments: &str, options: &ParseOptions<'_>| match A::parse_repair_with(arguments, options)
            {
                Ok(parsed) => function(parsed.value).map(to_json).boxed(),
                Err(error) => ready(Err(format!("bad arguments: {error}"))).boxed(),
            };
        Self {
            name: name.into(),
            description: description.into(),
            arguments: DynamicType::of::<A>(),
            function: Arc::new(function),
        }
    }
}

/// Runs one call. Whatever goes wrong is a result, so that the model can try another way.
pub(super) async fn run(tools: &[Tool], call: &ToolCall, options: &ParseOptions<'_>) -> ToolResult {
    let result = match tools.iter().find(|tool| tool.name == call.name) {
        Some(tool) => {
            (tool.function)(&call.arguments, options)
                .instrument(crate::telemetry::tool_span(&tool.name))
                .await
        }
        None => Err(format!(
            "there is no such tool; use {}",
            tools.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>().join(" or ")
        )),
    };
    let is_error = result.is_err();
    ToolResult {
        id: call.id.clone(),
        name: call.name.clone(),
        arguments: call.arguments.clone(),
        content: result.unwrap_or_else(|error| format!("Error: {error}")),
        is_error,
    }
}

impl std::fmt::Debug for Tool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tool").field("name", &self.name).finish_non_exhaustive()
    }
}
