//! Hears a model's replies, and asks `decide` what they amount to.

use super::request::Frame;
use super::settings::Settings;
use super::step::{self, Position, Step, Verdict};
use super::task::Task;
use crate::model::{Message, Reply, Request, Stop, ToolChoice, ToolResult};
use crate::outcome::Cause;
use llm_core::__private::shortened;
use llm_core::{ParseError, ParseOptions};
use llm_evidence::readers::{self, SecondLook};
use llm_evidence::{
    Candidates, Decision, Failure, Input, Policy, Proposal, Read, Source, Token, decide, lesson,
};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// Makes the caller's value of a decision and keeps it, or says why there is none.
pub type Build<'b> = &'b mut (dyn FnMut(&Decision) -> Result<(), Failure> + Send);

/// The state of one extraction on one model. It sends nothing itself.
pub struct Conversation<'c> {
    pub settings: &'c Settings,
    pub task: &'c Task,
    pub frame: Cow<'c, Frame>,
    position: Position,
    input: Input,
    tool_results: Vec<ToolResult>,
    candidates: Candidates,
    /// The last reply that could be read, and why it was refused.
    refusal: Option<(String, ParseError)>,
    turns: Vec<Turn>,
}

/// A reply that was heard. Hearing the same turns again gives the same result.
#[derive(Clone, Serialize, Deserialize)]
pub struct Turn {
    /// What was added to the first request to get it.
    pub asked: Option<String>,
    pub reply: String,
    pub tokens: Vec<Token>,
}

/// How a conversation ended well. The value itself is with the [`Build`].
pub struct Accepted {
    pub decision: Decision,
    /// What was decided from, for a caller that decides again with more.
    pub candidates: Candidates,
    pub policy: Policy,
    /// The reply that the value was read from.
    pub reply: String,
    pub tool_results: Vec<ToolResult>,
    #[cfg_attr(not(feature = "cache"), expect(dead_code))]
    pub turns: Vec<Turn>,
}

impl<'c> Conversation<'c> {
    pub fn new(settings: &'c Settings, task: &'c Task) -> Result<Self, Cause> {
        tracing::trace!("conversation opened");
        Ok(Self::with_frame(settings, task, Cow::Owned(Frame::new(settings, task)?)))
    }

    /// The same conversation before its first reply, with these as all that the tools returned.
    #[cfg(feature = "cache")]
    pub fn fork(&self, tool_results: &[ToolResult]) -> Conversation<'_> {
        let mut fork = Conversation::with_frame(self.settings, self.task, Cow::Borrowed(&self.frame));
        fork.add_results(tool_results);
        fork
    }

    fn with_frame(settings: &'c Settings, task: &'c Task, frame: Cow<'c, Frame>) -> Self {
        Self {
            settings,
            task,
            frame,
            position: Position { max_tokens: settings.first_max_tokens(), ..Position::default() },
            input: task.input(),
            tool_results: Vec::new(),
            candidates: Candidates::default(),
            refusal: None,
            turns: Vec::new(),
        }
    }

    pub fn request(&self) -> Cow<'_, Request> {
        self.frame.request(&self.position, self.settings)
    }

    pub fn options(&self) -> ParseOptions<'static> {
        ParseOptions { level: self.settings.repair, dialect: self.frame.dialect, ..ParseOptions::default() }
    }

    pub fn is_second_look(&self) -> bool {
        matches!(self.position.step, Step::SecondLook { .. })
    }

    /// What the present step adds to the first request.
    pub fn asked(&self) -> Option<String> {
        super::prompt::follow_up(&self.position.step)
    }

    /// The text that the `verbatim` arguments of a tool must come from, if it can be searched.
    pub fn source(&self) -> Option<&str> {
        (!self.input.has_media).then(|| self.input.text())
    }

    fn add_results(&mut self, results: &[ToolResult]) {
        for result in results {
            if !result.is_error {
                self.input.add(Source::Tool(self.tool_results.len()), &result.content);
            }
            self.tool_results.push(result.clone());
        }
    }

    pub fn add_round(&mut self, calls: Message, results: Vec<ToolResult>) {
        self.add_results(&results);
        self.frame.to_mut().opening.messages.extend([calls, Message::ToolResults(results)]);
    }

    /// Counts the rounds of tool calls that another model made.
    pub fn count_rounds(&mut self, rounds: usize) {
        self.position.tool_rounds = rounds;
    }

    pub fn advance(&mut self, verdict: Verdict) -> Result<(), Cause> {
        self.position = step::next(std::mem::take(&mut self.position), verdict, self.settings)?;
        Ok(())
    }

    /// The text in which a reply gives its answer. Several answers stand side by side, for repair to compare.
    pub fn answer_text(&self, reply: &Reply) -> String {
        let calls = reply.tool_calls.iter().filter(|call| self.is_answer(&call.name));
        let mut answers: Vec<&str> = calls.map(|call| call.arguments.as_str()).collect();
        if answers.is_empty() || reply.text.contains('{') {
            answers.insert(0, &reply.text);
        }
        answers.join("\n")
    }

    fn is_answer(&self, tool: &str) -> bool {
        matches!(&self.frame.opening.tool_choice, ToolChoice::Answer(name) if name == tool)
    }

    /// `text` is the reply's [`answer_text`](Self::answer_text).
    pub fn hear(&mut self, reply: &Reply, text: String, build: Build<'_>) -> Result<Accepted, Verdict> {
        let tokens = if reply.tool_calls.is_empty() { &reply.tokens[..] } else { &[] };
        match (&self.position.step, &reply.stop) {
            (Step::SecondLook { .. }, _) => return self.hear_turn(text, tokens, build),
            (_, Stop::Refusal(reason)) => return Err(Verdict::Refused(reason.clone())),
            (Step::Ask, Stop::End)
                if !self.task.tools.is_empty()
                    && reply.tool_calls.iter().any(|call| !self.is_answer(&call.name)) =>
            {
                return Err(Verdict::CallsTools);
            }
            _ => {}
        }
        let answer = self.read(&text, tokens);
        // A provider may close the arguments of a call that it cut, so only text can prove itself whole.
        let is_whole = |answer: &Proposal| reply.tool_calls.is_empty() && answer.is_provably_whole(&text);
        if reply.stop == Stop::Length && !answer.as_ref().is_ok_and(is_whole) {
            let accepted = self.or_earlier(Verdict::CutOff { tokens: reply.usage.output_tokens }, build)?;
            // A cache could not hear this turn again.
            return Ok(Accepted { turns: Vec::new(), ..accepted });
        }
        self.turns.push(Turn { asked: self.asked(), reply: text.clone(), tokens: tokens.to_vec() });
        self.take_answer(answer, text, build)
    }

    /// Hears a reply that is whole, and calls no tool.
    pub fn hear_turn(
        &mut self,
        reply: String,
        tokens: &[Token],
        build: Build<'_>,
    ) -> Result<Accepted, Verdict> {
        self.turns.push(Turn { asked: self.asked(), reply: reply.clone(), tokens: tokens.to_vec() });
        if let Step::SecondLook { reply: first, look } = &self.position.step {
            self.candidates.add_quotations(look.read(&reply, tokens, &self.input));
            return self.decide(self.task.policy(self.settings), first.clone(), build);
        }
        self.take_answer(self.read(&reply, tokens), reply, build)
    }

    fn read(&self, reply: &str, tokens: &[Token]) -> Result<Proposal, ParseError> {
        readers::reply(&self.task.ty, reply, tokens, &self.options(), &self.input)
    }

    fn take_answer(
        &mut self,
        answer: Result<Proposal, ParseError>,
        reply: String,
        build: Build<'_>,
    ) -> Result<Accepted, Verdict> {
        let answer = match answer {
            Ok(answer) => answer,
            Err(error) => return self.or_earlier(Verdict::Invalid { reply, error }, build),
        };
        let is_first = self.refusal.is_none();
        // A further re-ask would be the same request.
        if self.settings.is_deterministic() && self.refusal.as_ref().is_some_and(|(last, _)| *last == reply) {
            self.position.re_asks = self.settings.re_asks;
        }
        self.candidates.add_answer(answer, self.refusal.take().map(|(_, error)| error));
        // Tools run only before the first answer, so the input is now whole.
        let lesson = self.task.lesson.as_ref().filter(|_| is_first);
        if let Some(tagger) = lesson.and_then(|lesson| lesson::tagger(lesson, &self.settings.model_name)) {
            self.candidates.add_tags(tagger.read(&self.input));
        }
        self.decide(self.task.policy(self.settings), reply, build)
    }

    fn may_re_ask(&self) -> bool {
        self.position.re_asks < self.settings.re_asks
    }

    /// If the last re-ask gives nothing that can be read, the answer before it may stand without its bad values.
    fn or_earlier(&mut self, verdict: Verdict, build: Build<'_>) -> Result<Accepted, Verdict> {
        let Some((earlier, _)) = self.refusal.clone().filter(|_| !self.may_re_ask()) else {
            return Err(verdict);
        };
        match self.decide(self.task.policy(self.settings), earlier, build) {
            Err(Verdict::Invalid { .. } | Verdict::NotStated(_)) => Err(verdict),
            decided => decided,
        }
    }

    fn decide(&mut self, policy: Policy, reply: String, build: Build<'_>) -> Result<Accepted, Verdict> {
        let mut decision = decide(&self.task.ty, &self.input, Read::Whole(&self.candidates), &policy);
        let questions = std::mem::take(&mut decision.questions);
        if decision.is_unrated {
            return Err(Verdict::Unrated);
        }
        if let Some(error) = questions.re_ask
            && (self.may_re_ask() || matches!(decision.failure(), Some(Failure::Invalid(_))))
        {
            return Err(self.refuse(reply, error));
        }
        if !questions.second_look.is_empty() {
            return Err(Verdict::Untraced {
                reply,
                look: SecondLook::new(questions.second_look, &self.input),
            });
        }
        match build(&decision) {
            Ok(()) => Ok(Accepted {
                decision,
                candidates: std::mem::take(&mut self.candidates),
                policy,
                reply,
                tool_results: std::mem::take(&mut self.tool_results),
                turns: std::mem::take(&mut self.turns),
            }),
            Err(Failure::NotStated(lack)) => Err(Verdict::NotStated(lack)),
            // What the tagger added is no fault of the model's, so the caller first sees the answer without it.
            Err(Failure::Invalid(_)) if decision.evidence.iter().any(|one| one.tagged) => {
                self.decide(Policy { tagger_adds: false, ..policy }, reply, build)
            }
            Err(Failure::Invalid(error)) => Err(self.refuse(reply, error)),
        }
    }

    fn refuse(&mut self, reply: String, error: ParseError) -> Verdict {
        self.refusal = Some((reply.clone(), error.clone()));
        Verdict::Invalid { reply, error: shortened(error) }
    }
}
