//! The steps of a conversation, and which follows which.

use super::settings::Settings;
use crate::model::{ModelError, ModelErrorKind};
use crate::{Cause, ParseError};
use llm_evidence::NotStated;
use llm_evidence::readers::SecondLook;

/// What the model is asked next.
#[derive(Default)]
pub enum Step {
    /// For the answer. It may call tools first.
    #[default]
    Ask,
    /// For the answer again, with what was wrong with its reply. Each re-ask replaces the one before.
    ReAsk { reply: String, error: ParseError },
    /// For the words behind the values of its reply that have no trace in the input.
    SecondLook { reply: String, look: SecondLook },
}

/// Why a reply does not end the conversation with a value.
pub enum Verdict {
    CallsTools,
    Untraced {
        reply: String,
        look: SecondLook,
    },
    Invalid {
        reply: String,
        error: ParseError,
    },
    CutOff {
        tokens: u64,
    },
    Looped,
    NotStated(Box<NotStated>),
    Refused(String),
    /// There is a minimum of confidence, and the reply has no log-probabilities.
    Unrated,
}

/// A step, and what is left to spend.
#[derive(Default)]
pub struct Position {
    pub step: Step,
    pub max_tokens: u32,
    pub re_asks: usize,
    pub tool_rounds: usize,
}

impl Verdict {
    /// What is wrong with the reply, if anything.
    pub fn cause(&self) -> Option<Cause> {
        match self {
            Self::CallsTools | Self::Untraced { .. } => None,
            Self::Invalid { error, .. } => Some(error.clone().into()),
            Self::CutOff { tokens } => Some(Cause::CutOff(*tokens)),
            Self::Looped => Some(Cause::Looped),
            Self::NotStated(lack) => Some(Cause::NotStated(lack.clone())),
            Self::Refused(reason) => Some(Cause::Refused(reason.clone())),
            Self::Unrated => {
                let why = "a minimum of confidence cannot be applied, since the model gave no log-probabilities: \
                           use a model that gives them, or go without `min_confidence` and a lesson's precision";
                Some(ModelError::new(ModelErrorKind::Config, why).into())
            }
        }
    }
}

/// Where a conversation goes after a verdict, or why it ends without a value.
pub fn next(now: Position, verdict: Verdict, settings: &Settings) -> Result<Position, Cause> {
    let may_re_ask = now.re_asks < settings.re_asks;
    match verdict {
        Verdict::CallsTools if now.tool_rounds < settings.tool_rounds => {
            Ok(Position { tool_rounds: now.tool_rounds + 1, ..now })
        }
        Verdict::Untraced { reply, look } => Ok(Position { step: Step::SecondLook { reply, look }, ..now }),
        Verdict::Invalid { reply, error } if may_re_ask => {
            Ok(Position { step: Step::ReAsk { reply, error }, re_asks: now.re_asks + 1, ..now })
        }
        Verdict::CutOff { .. } if may_re_ask && now.max_tokens < settings.max_tokens_cap => {
            let max_tokens = now.max_tokens.saturating_mul(4).min(settings.max_tokens_cap);
            Ok(Position { max_tokens, re_asks: now.re_asks + 1, ..now })
        }
        verdict => Err(verdict.cause().unwrap_or(Cause::ToolRounds(settings.tool_rounds))),
    }
}
