//! Hears a model's replies, and says what each amounts to.

use super::request::Frame;
use super::settings::Settings;
use super::step::{self, Position, Step, Verdict};
use super::task::Task;
use crate::evidence::{Input, Settled, Source, Token};
use crate::model::{Message, Output, Reply, Request, Stop, ToolChoice, ToolResult};
use crate::{Cause, ParseError, ParseOptions};
use llm_core::internal::Answer;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// Makes the caller's value of an answer and keeps it, or says why the caller refuses it.
pub type Build<'b> = &'b mut (dyn FnMut(&Settled) -> Result<(), ParseError> + Send);

/// The state of one extraction on one model. It sends nothing itself.
pub struct Conversation<'c> {
    pub settings: &'c Settings,
    pub task: &'c Task,
    pub frame: Frame,
    position: Position,
    input: Input,
    tool_results: Vec<ToolResult>,
    /// The last answer that could be read: it waits for a second look, or was refused with this error.
    last: Option<(Answer, Option<ParseError>)>,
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
    pub settled: Settled,
    /// The reply that the value was read from.
    pub reply: String,
    pub tool_results: Vec<ToolResult>,
    #[cfg_attr(not(feature = "cache"), expect(dead_code))]
    pub turns: Vec<Turn>,
}

impl<'c> Conversation<'c> {
    pub fn new(settings: &'c Settings, task: &'c Task) -> Result<Self, Cause> {
        Ok(Self {
            settings,
            task,
            frame: Frame::new(settings, task)?,
            position: Position { max_tokens: settings.first_max_tokens(), ..Position::default() },
            input: task.input(),
            tool_results: Vec::new(),
            last: None,
            turns: Vec::new(),
        })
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

    /// Takes these as all that the tools returned.
    #[cfg(feature = "cache")]
    pub fn replace_results(&mut self, results: &[ToolResult]) {
        self.input = self.task.input();
        self.tool_results = Vec::new();
        self.add_results(results);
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
        self.frame.opening.messages.extend([calls, Message::ToolResults(results)]);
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
        let answer = self.examine(&text, tokens);
        // A provider may close the arguments of a call that it cut, so only text can prove itself whole.
        let is_whole = |answer: &Answer| reply.tool_calls.is_empty() && answer.is_provably_whole(&text);
        if reply.stop == Stop::Length && !answer.as_ref().is_ok_and(is_whole) {
            return Err(Verdict::CutOff { tokens: reply.usage.output_tokens });
        }
        self.turns.push(Turn { asked: self.asked(), reply: text.clone(), tokens: tokens.to_vec() });
        self.judge(answer, text, build)
    }

    /// Hears a reply that is whole, and calls no tool.
    pub fn hear_turn(
        &mut self,
        reply: String,
        tokens: &[Token],
        build: Build<'_>,
    ) -> Result<Accepted, Verdict> {
        self.turns.push(Turn { asked: self.asked(), reply: reply.clone(), tokens: tokens.to_vec() });
        if let Step::SecondLook { reply: first, look } = &self.position.step
            && let Some((mut answer, _)) = self.last.take()
        {
            answer.take_quotations(look, &reply, tokens, &self.input);
            return self.settle(answer, first.clone(), build);
        }
        self.judge(self.examine(&reply, tokens), reply, build)
    }

    fn examine(&self, reply: &str, tokens: &[Token]) -> Result<Answer, ParseError> {
        Answer::examine(&self.task.ty, reply, tokens, &self.options(), &self.input)
    }

    fn judge(
        &mut self,
        answer: Result<Answer, ParseError>,
        reply: String,
        build: Build<'_>,
    ) -> Result<Accepted, Verdict> {
        let mut answer = answer.map_err(|error| Verdict::Invalid { reply: reply.clone(), error })?;
        if let Some((earlier, Some(error))) = self.last.take() {
            answer.keep_supported(&earlier, &error);
        }
        let is_extraction = self.task.instructions.is_empty();
        if let Some(error) =
            answer.faults().or_else(|| if is_extraction { None } else { answer.take_on_trust().err() })
        {
            return Err(self.refuse(answer, reply, error));
        }
        self.task.lesson.iter().for_each(|lesson| lesson.withhold_leaks(&mut answer));
        let under_grammar = matches!(self.frame.output, Output::Schema { .. });
        match answer.second_look(&self.input, under_grammar, self.task.bar(self.settings)) {
            Some(look) => {
                self.last = Some((answer, None));
                Err(Verdict::Untraced { reply, look })
            }
            None => self.settle(answer, reply, build),
        }
    }

    fn settle(&mut self, answer: Answer, reply: String, build: Build<'_>) -> Result<Accepted, Verdict> {
        let task = self.task;
        let bar = self.task.bar(self.settings);
        let settle = |answer: Answer, bar| match task.is_piece {
            true => Ok(answer.settle_piece(&self.input, bar)),
            false => answer.settle(&self.input, bar).map_err(Verdict::NotStated),
        };
        // What the tagger adds is no fault of the model's, so if the caller refuses the result it goes without.
        let own = task.lesson.is_some().then(|| answer.clone());
        let mut settled = settle(answer, bar.adding_to(task.instructions.is_empty().then_some(&task.ty)))?;
        let mut built = build(&settled);
        if let Some(own) = own.filter(|_| built.is_err() && settled.evidence.iter().any(|one| one.tagged)) {
            settled = settle(own, bar)?;
            built = build(&settled);
        }
        if let Err(error) = built {
            return Err(self.refuse(settled.answer, reply, error));
        }
        let tool_results = std::mem::take(&mut self.tool_results);
        let turns = std::mem::take(&mut self.turns);
        Ok(Accepted { settled, reply, tool_results, turns })
    }

    fn refuse(&mut self, answer: Answer, reply: String, error: ParseError) -> Verdict {
        self.last = Some((answer, Some(error.clone())));
        Verdict::Invalid { reply, error: error.shortened() }
    }
}
