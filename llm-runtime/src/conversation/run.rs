//! The one attempt loop, for plain calls, streams, tools and batches.

use super::log::Log;
use super::repetition::Repetition;
use super::settings::Settings;
use super::state::{Accepted, Build, Conversation};
use super::step::Verdict;
use super::task::Task;
use super::tool;
use super::transport::{self, View, Watcher};
use crate::clock::Clock;
use crate::model::{Message, Reply, ToolResult};
use crate::{Cause, ParseOptions};
use futures_util::{StreamExt, stream};
use std::sync::Arc;

/// The most tool calls that run at once.
const PARALLEL_TOOLS: usize = 16;

/// What an extraction has done so far. It outlives a time-out, and carries over to another model.
pub struct Run<'r> {
    pub log: Log,
    /// That of the model whose turn it is.
    pub clock: Arc<Clock>,
    /// Each round's calls and results.
    pub rounds: Vec<(Message, Vec<ToolResult>)>,
    pub view: Option<&'r mut dyn View>,
    pub build: Build<'r>,
}

impl Run<'_> {
    /// A conversation that starts from the tools' results so far.
    pub fn open<'c>(&self, settings: &'c Settings, task: &'c Task) -> Result<Conversation<'c>, Cause> {
        let mut conversation = Conversation::new(settings, task)?;
        conversation.count_rounds(self.rounds.len());
        for (round, (calls, results)) in self.rounds.iter().enumerate() {
            let (calls, results) = handed_over(round, calls.clone(), results.clone());
            conversation.add_round(calls, results);
        }
        Ok(conversation)
    }

    pub async fn converse(&mut self, conversation: &mut Conversation<'_>) -> Result<Accepted, Cause> {
        let settings = conversation.settings;
        loop {
            let request = conversation.request();
            let options = conversation.options();
            let view = self.view.as_deref_mut().filter(|_| !conversation.is_second_look());
            // A server is asked for a stream only if the caller wants one. To watch an embedded model costs nothing.
            let watcher = (view.is_some() || settings.model.info().is_embedded).then(|| Watcher {
                view: view.map(|view| view as &mut dyn View),
                options: &options,
                repetition: repetition(conversation),
            });
            let reply = match transport::send(settings, request, watcher, &mut self.log, &self.clock).await {
                Ok(reply) => reply,
                // What is supported stands without a second look. No turns are kept, so no cache repeats the loss.
                Err(cause) if conversation.is_second_look() => {
                    let heard = conversation.hear_turn(String::new(), &[], self.build);
                    return heard
                        .map(|accepted| Accepted { turns: Vec::new(), ..accepted })
                        .map_err(|_| cause);
                }
                Err(cause) => return Err(cause),
            };
            // The reply is on record even if a validator panics over it.
            let text = conversation.answer_text(&reply);
            self.log.pending = Some((text.clone(), reply.usage));
            let verdict = match conversation.hear(&reply, text, self.build) {
                Ok(accepted) => {
                    self.log.close(settings.model.info(), None);
                    return Ok(accepted);
                }
                Err(Verdict::CutOff { .. }) if is_loop(conversation, &reply) => Verdict::Looped,
                Err(verdict) => verdict,
            };
            let calls_tools = matches!(verdict, Verdict::CallsTools);
            let cause = verdict.cause();
            let advanced = conversation.advance(verdict);
            self.log.close(settings.model.info(), advanced.clone().err().or(cause));
            advanced?;
            if calls_tools {
                let (calls, results) = run_tools(conversation, reply).await;
                self.rounds.push((calls.clone(), results.clone()));
                conversation.add_round(calls, results);
            }
        }
    }
}

fn repetition<'c>(conversation: &'c Conversation<'_>) -> Repetition<'c> {
    Repetition::new(conversation.source(), &conversation.task.instructions)
}

fn is_loop(conversation: &Conversation<'_>, reply: &Reply) -> bool {
    let arguments = reply.tool_calls.last().map(|call| &call.arguments);
    repetition(conversation).ends(arguments.unwrap_or(&reply.text))
}

async fn run_tools(conversation: &Conversation<'_>, reply: Reply) -> (Message, Vec<ToolResult>) {
    let Reply { text, tool_calls, echo, .. } = reply;
    let dialect = conversation.settings.model.info().dialect;
    let options = ParseOptions { dialect, source: conversation.source(), ..conversation.options() };
    let calls: Vec<_> =
        tool_calls.iter().map(|call| tool::run(&conversation.task.tools, call, &options)).collect();
    let results = stream::iter(calls).buffered(PARALLEL_TOOLS).collect().await;
    (Message::Assistant { text, tool_calls, echo }, results)
}

/// A round of tool calls for a model that did not make them, and may need ids where the other gave none.
fn handed_over(round: usize, mut calls: Message, mut results: Vec<ToolResult>) -> (Message, Vec<ToolResult>) {
    calls.forget_echo();
    if let Message::Assistant { tool_calls, .. } = &mut calls {
        for (index, (call, result)) in tool_calls.iter_mut().zip(&mut results).enumerate() {
            call.id = format!("call_{round}_{index}");
            result.id.clone_from(&call.id);
        }
    }
    (calls, results)
}
