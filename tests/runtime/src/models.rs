//! What one model refuses, beyond the rules of its service. The words are the services' own.

use crate::rules::{Verdict, require};
use serde_json::Value;

pub fn check(body: &Value) -> Verdict {
    let effort = body.get("reasoning_effort").unwrap_or(&body["reasoning"]["effort"]);
    let limit = ["max_tokens", "max_completion_tokens", "max_output_tokens"].map(|key| body[key].as_u64());
    let limit = limit.into_iter().flatten().next().unwrap_or(0);
    let lacks_breakpoints = require(
        body.get("prompt_cache_options").is_none(),
        "prompt_cache_options is not supported on this model",
    );
    match body["model"].as_str().unwrap_or_default() {
        "gpt-4o" => {
            lacks_breakpoints?;
            require(
                effort.is_null(),
                "Unsupported parameter: 'reasoning.effort' is not supported with this model.",
            )?;
            require(
                limit <= 16_384,
                "max_tokens is too large. This model supports at most 16384 completion tokens.",
            )
        }
        // It reasons unless it is told not to.
        "gpt-5.5" => {
            lacks_breakpoints?;
            let wants_logprobs = body.get("logprobs").or(body.get("include")).is_some();
            require(effort == "none" || !wants_logprobs, "logprobs are not supported with reasoning models.")
        }
        "claude-haiku-4-5" => {
            let thinking = &body["thinking"];
            require(thinking["type"] != "adaptive", "adaptive thinking is not supported on this model")?;
            require(
                body["output_config"]["effort"].is_null(),
                "This model does not support the effort parameter.",
            )?;
            let budget = thinking["budget_tokens"].as_u64();
            require(
                budget.is_none_or(|budget| (1_024..limit).contains(&budget)),
                "budget_tokens is out of range",
            )
        }
        _ => Ok(()),
    }
}
