//! The one attempt loop, for plain calls, streams, tools and batches.

use super::call::Task;
use super::client::Settings;
use super::judge::{accept, answer_text, is_answer, is_provably_whole, options, source};
use super::plan::{Plan, plan};
use super::stream::View;
use super::{Attempt, CacheUse, Cause, Client, Error, Extraction, telemetry, tool};
use crate::model::{Message, Reply, Stop, ToolResult, Usage};
use crate::{LlmOutput, ParseOptions, Parsed};
use futures_util::{StreamExt, stream};
use tokio::time::{Instant, timeout};
use tracing::Instrument;

/// The most tool calls that run at once.
const PARALLEL_TOOLS: usize = 16;

/// What an extraction has done so far. It outlives a time-out and carries over to a fallback.
pub struct Run<'v> {
    pub attempts: Vec<Attempt>,
    /// Each round's calls and results.
    pub rounds: Vec<(Message, Vec<ToolResult>)>,
    pub view: Option<&'v mut dyn View>,
    pub cache: CacheUse,
    /// A request is waiting for its reply.
    pub in_flight: bool,
}

pub struct Answer<T> {
    pub parsed: Parsed<T>,
    pub reply: String,
    pub tool_results: Vec<ToolResult>,
    /// The reply is not to the first request.
    #[cfg_attr(not(feature = "cache"), expect(dead_code))]
    pub re_asked: bool,
}

pub async fn run<T: LlmOutput + Send>(
    mut client: Client,
    task: Task<T>,
    view: Option<&mut dyn View>,
) -> Result<Extraction<T>, Error> {
    let (span, started) = (telemetry::extraction_span::<T>(), Instant::now());
    let mut run =
        Run { attempts: Vec::new(), rounds: Vec::new(), view, cache: CacheUse::Off, in_flight: false };
    let result = loop {
        let settings = &*client.0;
        let result =
            timeout(settings.timeout, run.with_model(settings, &task)).instrument(span.clone()).await;
        let result = result.unwrap_or(Err(Cause::Timeout(settings.timeout)));
        if std::mem::take(&mut run.in_flight) {
            run.record(settings, String::new(), Usage::default(), Some(Cause::Timeout(settings.timeout)));
        }
        match (result, settings.fallback.clone()) {
            (Err(cause), Some(fallback)) if !matches!(cause, Cause::Refused(_) | Cause::ToolRounds(_)) => {
                client = fallback
            }
            (result, _) => break result,
        }
    };
    let Run { attempts, cache, .. } = run;
    let usage = attempts.iter().map(|attempt| attempt.usage).sum();
    let result = match result {
        Ok(Answer { parsed: Parsed { value, repairs }, reply, tool_results, .. }) => {
            Ok(Extraction { value, reply, repairs, attempts, usage, tool_results, cache })
        }
        Err(cause) => Err(Error { cause, attempts, usage }),
    };
    telemetry::extraction_ended(&span, &result, started.elapsed());
    result
}

impl Run<'_> {
    async fn with_model<T: LlmOutput + Send>(
        &mut self,
        settings: &Settings,
        task: &Task<T>,
    ) -> Result<Answer<T>, Cause> {
        let mut plan = plan(settings, task)?;
        plan.request.messages.extend(
            self.rounds
                .iter()
                .enumerate()
                .flat_map(|(round, (calls, results))| handed_over(round, calls, results)),
        );
        #[cfg(feature = "cache")]
        if let Some(cache) = &settings.cache {
            return Box::pin(cache.answer(self, settings, task, plan)).await;
        }
        self.converse(settings, task, plan).await
    }

    pub(super) async fn converse<T: LlmOutput + Send>(
        &mut self,
        settings: &Settings,
        task: &Task<T>,
        mut plan: Plan,
    ) -> Result<Answer<T>, Cause> {
        let (started, mut re_asks) = (Instant::now(), settings.re_asks);
        loop {
            let tool_results: Vec<ToolResult> =
                self.rounds.iter().flat_map(|(_, results)| results).cloned().collect();
            let source = source(task, &tool_results);
            let options = options(settings, plan.dialect, source.as_deref());
            let reply = self.send(settings, &plan.request, &options, started).await?;
            let (usage, is_cut) = (reply.usage, reply.stop == Stop::Length);
            if let Stop::Refusal(reason) = reply.stop {
                return Err(self.fail(settings, reply.text, usage, Cause::Refused(reason)));
            }
            if !is_cut
                && !task.tools.is_empty()
                && reply.tool_calls.iter().any(|call| !is_answer(&plan.request.tool_choice, &call.name))
            {
                let options = ParseOptions { dialect: settings.model.info().dialect, ..options };
                plan.request.messages.extend(self.run_tools(settings, task, reply, &options).await?);
                plan.settled = None;
                continue;
            }
            let was_called = !reply.tool_calls.is_empty();
            let text = answer_text(reply, &plan.request.tool_choice);
            // A provider may close the arguments of a call that it cut, so only text can prove itself whole.
            let cause = match accept(task, &text, &options, plan.doubts(settings.model.info())) {
                Ok(parsed) if !is_cut || (!was_called && is_provably_whole(&text, &parsed)) => {
                    self.record(settings, text.clone(), usage, None);
                    self.finish_view(&text, &options);
                    let re_asked = re_asks < settings.re_asks;
                    return Ok(Answer { parsed, reply: text, tool_results, re_asked });
                }
                Err(error) if !is_cut => self.fail(settings, text.clone(), usage, error.into()),
                _ => self.fail(settings, text.clone(), usage, Cause::CutOff(usage.output_tokens)),
            };
            re_asks = re_asks.checked_sub(1).ok_or_else(|| cause.clone())?;
            match &cause {
                Cause::Parse(error) => plan.re_ask(task, &text, error, &options),
                _ => {
                    plan.request.max_tokens =
                        Some(raised(plan.request.max_tokens, usage, settings.max_tokens_cap).ok_or(cause)?)
                }
            }
        }
    }

    async fn run_tools<T>(
        &mut self,
        settings: &Settings,
        task: &Task<T>,
        reply: Reply,
        options: &ParseOptions<'_>,
    ) -> Result<[Message; 2], Cause> {
        let Reply { text, tool_calls, usage, echo, .. } = reply;
        if self.rounds.len() >= settings.tool_rounds {
            return Err(self.fail(settings, text, usage, Cause::ToolRounds(settings.tool_rounds)));
        }
        self.record(settings, text.clone(), usage, None);
        let calls: Vec<_> = tool_calls.iter().map(|call| tool::run(&task.tools, call, options)).collect();
        let results: Vec<ToolResult> = stream::iter(calls).buffered(PARALLEL_TOOLS).collect().await;
        let calls = Message::Assistant { text, tool_calls, echo };
        self.rounds.push((calls.clone(), results.clone()));
        Ok([calls, Message::ToolResults(results)])
    }

    pub(super) fn finish_view(&mut self, reply: &str, options: &ParseOptions<'_>) {
        if let Some(view) = &mut self.view {
            view.finish(reply, options);
        }
    }

    pub(super) fn record(&mut self, settings: &Settings, reply: String, usage: Usage, error: Option<Cause>) {
        let info = settings.model.info();
        telemetry::attempt_ended(info, error.as_ref());
        self.attempts.push(Attempt { model: info.model.clone(), reply, error, usage });
    }

    fn fail(&mut self, settings: &Settings, reply: String, usage: Usage, cause: Cause) -> Cause {
        self.record(settings, reply, usage, Some(cause.clone()));
        cause
    }
}

/// A higher token limit, if the cap leaves room for one.
fn raised(limit: Option<u32>, usage: Usage, cap: u32) -> Option<u32> {
    let reached = limit.unwrap_or(u32::try_from(usage.output_tokens).unwrap_or(u32::MAX));
    let wanted =
        if limit.is_some() { reached.saturating_mul(4) } else { reached.saturating_mul(4).max(4096) };
    Some(wanted.min(cap)).filter(|raised| *raised > reached)
}

/// A round of tool calls for a model that did not make them, and may need ids where the other gave none.
fn handed_over(round: usize, calls: &Message, results: &[ToolResult]) -> [Message; 2] {
    let (mut calls, mut results) = (calls.clone(), results.to_vec());
    calls.forget_echo();
    if let Message::Assistant { tool_calls, .. } = &mut calls {
        for (index, (call, result)) in tool_calls.iter_mut().zip(&mut results).enumerate() {
            call.id = format!("call_{round}_{index}");
            result.id.clone_from(&call.id);
        }
    }
    [calls, Message::ToolResults(results)]
}
