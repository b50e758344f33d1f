//! Spans with OpenTelemetry's `gen_ai.*` fields, and metrics. Neither holds a prompt, a reply or an error's text.

use crate::model::{Info, ModelError, Output, Reply, Request, Stop, ToolChoice};
use crate::{Cause, Error, Extraction};
use std::time::Duration;
use tracing::field::Empty;
use tracing::{Span, info_span};

pub fn extraction_span(output: &'static str) -> Span {
    info_span!("extract", llm.output = output, llm.attempts = Empty, llm.repairs = Empty, llm.withheld = Empty, error.type = Empty)
}

pub fn request_span(info: &Info, request: &Request) -> Span {
    let is_text = request.output == Output::Text && !matches!(request.tool_choice, ToolChoice::Answer(_));
    info_span!(
        "chat",
        otel.name = format_args!("chat {}", info.model),
        otel.kind = "client",
        gen_ai.operation.name = "chat",
        gen_ai.provider.name = conventional_name(&info.provider),
        gen_ai.request.model = info.model,
        gen_ai.request.max_tokens = request.max_tokens,
        gen_ai.request.temperature = request.temperature,
        gen_ai.request.top_p = request.top_p,
        "gen_ai.output.type" = if is_text { "text" } else { "json" },
        server.address = info.server.as_ref().map(|(host, _)| host),
        server.port = info.server.as_ref().map(|(_, port)| port),
        gen_ai.response.model = Empty,
        gen_ai.response.id = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        gen_ai.usage.cache_creation.input_tokens = Empty,
        gen_ai.usage.reasoning.output_tokens = Empty,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        gen_ai.response.finish_reasons = Empty,
        error.type = Empty,
    )
}

pub fn tool_span(name: &str) -> Span {
    info_span!(
        "execute_tool",
        otel.name = format_args!("execute_tool {name}"),
        gen_ai.operation.name = "execute_tool",
        gen_ai.tool.name = name
    )
}

fn conventional_name(provider: &str) -> &str {
    match provider {
        "openai-chat" => "openai",
        "gemini" => "gcp.gemini",
        "azure" => "azure.ai.openai",
        other => other,
    }
}

#[cfg_attr(not(feature = "metrics"), expect(unused_variables))]
pub fn request_ended(span: &Span, info: &Info, result: &Result<Reply, ModelError>, took: Duration) {
    match result {
        _ if span.is_disabled() => {}
        Ok(Reply { stop, usage, tool_calls, model, id, .. }) => {
            let reason = match stop {
                Stop::End if tool_calls.is_empty() => "stop",
                Stop::End => "tool_call",
                Stop::Length => "length",
                Stop::Refusal(_) => "content_filter",
                Stop::Failed(_) => "error",
            };
            span.record("gen_ai.usage.input_tokens", usage.input_tokens)
                .record("gen_ai.usage.output_tokens", usage.output_tokens)
                .record("gen_ai.usage.cache_read.input_tokens", usage.cached_tokens)
                .record("gen_ai.usage.cache_creation.input_tokens", usage.cache_write_tokens)
                .record("gen_ai.usage.reasoning.output_tokens", usage.reasoning_tokens)
                .record("gen_ai.response.model", model)
                .record("gen_ai.response.id", id);
            // `tracing` has no arrays, and OpenTelemetry then asks for their JSON.
            span.record("gen_ai.response.finish_reasons", format_args!("[{reason:?}]"));
        }
        Err(error) => drop(span.record("error.type", error.kind.as_str())),
    }
    #[cfg(feature = "metrics")]
    {
        metrics::histogram!("llm_request_duration_seconds", "provider" => info.provider.clone(), "model" => info.model.clone()).record(took);
        let usage = result.as_ref().map(|reply| reply.usage).unwrap_or_default();
        for (direction, tokens) in [("input", usage.input_tokens), ("output", usage.output_tokens)] {
            metrics::counter!("llm_tokens_total", "provider" => info.provider.clone(), "model" => info.model.clone(), "direction" => direction).increment(tokens);
        }
        // These are parts of the above, so a sum over `direction` must not have them.
        for (name, tokens) in [
            ("llm_cached_tokens_total", usage.cached_tokens),
            ("llm_cache_write_tokens_total", usage.cache_write_tokens),
            ("llm_reasoning_tokens_total", usage.reasoning_tokens),
        ]
        .into_iter()
        .filter(|(_, tokens)| *tokens > 0)
        {
            metrics::counter!(name, "provider" => info.provider.clone(), "model" => info.model.clone())
                .increment(tokens);
        }
    }
}

pub fn attempt_ended(info: &Info, error: Option<&Cause>) {
    let outcome = error.map_or("ok", Cause::kind);
    tracing::debug!(gen_ai.request.model = info.model, outcome, "attempt ended");
    #[cfg(feature = "metrics")]
    metrics::counter!("llm_attempts_total", "provider" => info.provider.clone(), "model" => info.model.clone(), "outcome" => outcome).increment(1);
}

#[cfg_attr(not(feature = "metrics"), expect(unused_variables))]
pub fn extraction_ended<T>(
    span: &Span,
    output: &'static str,
    result: &Result<Extraction<T>, Error>,
    took: Duration,
) {
    match result {
        Ok(extraction) => span
            .record("llm.attempts", extraction.attempts.len())
            .record("llm.repairs", extraction.repairs.len())
            .record("llm.withheld", extraction.withheld.len()),
        Err(error) => {
            span.record("llm.attempts", error.attempts.len()).record("error.type", error.cause.kind())
        }
    };
    #[cfg(feature = "metrics")]
    {
        let outcome = result.as_ref().map_or_else(|error| error.cause.kind(), |_| "ok");
        metrics::histogram!("llm_extraction_duration_seconds", "output" => output).record(took);
        metrics::counter!("llm_extractions_total", "output" => output, "outcome" => outcome).increment(1);
        for withheld in result.iter().flat_map(|extraction| &extraction.withheld) {
            metrics::counter!("llm_withheld_total", "output" => output, "reason" => withheld.reason.as_str())
                .increment(1);
        }
        for repair in result.iter().flat_map(|extraction| extraction.repairs.iter()) {
            metrics::counter!("llm_repairs_total", "output" => output, "kind" => repair.kind.as_str())
                .increment(1);
        }
    }
}

#[cfg(feature = "cache")]
pub fn cache_used(usage: &crate::CacheUse) {
    if let crate::CacheUse::Failed(reason) = usage {
        tracing::warn!(reason, "the cache failed, so the model is asked");
    }
    #[cfg(feature = "metrics")]
    {
        let outcome = match usage {
            crate::CacheUse::Hit => "hit",
            crate::CacheUse::Failed(_) => "failed",
            _ => "miss",
        };
        metrics::counter!("llm_cache_total", "outcome" => outcome).increment(1);
    }
}
