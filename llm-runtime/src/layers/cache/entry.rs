//! What the cache keeps of an extraction: the model's replies, which are heard again for each hit.

use crate::conversation::{Accepted, Build, Conversation, Turn};
use crate::model::ToolResult;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 2;

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    format: u32,
    #[serde(default)]
    turns: Vec<Turn>,
    tool_results: Vec<ToolResult>,
    /// Format 1 kept only the last reply.
    #[serde(default, skip_serializing)]
    reply: Option<String>,
}

impl Entry {
    pub fn of(accepted: &Accepted) -> Self {
        Self {
            format: FORMAT,
            turns: accepted.turns.clone(),
            tool_results: accepted.tool_results.clone(),
            reply: None,
        }
    }

    pub fn read(json: &str) -> Option<Self> {
        let mut entry: Self = serde_json::from_str(json).ok()?;
        match entry.format {
            1 => entry.turns = vec![Turn { asked: None, reply: entry.reply.take()?, tokens: Vec::new() }],
            FORMAT => {}
            _ => return None,
        }
        Some(entry)
    }

    /// It is a hit only if this caller would have asked just what was asked. So one caller's
    /// validator never steers another's value.
    pub fn replay(&self, opened: &Conversation<'_>, build: Build<'_>) -> Option<Accepted> {
        let mut conversation = opened.fork(&self.tool_results);
        for (at, turn) in self.turns.iter().enumerate() {
            if turn.asked != conversation.asked() {
                return None;
            }
            match conversation.hear_turn(turn.reply.clone(), &turn.tokens, build) {
                Ok(accepted) => return (at + 1 == self.turns.len()).then_some(accepted),
                Err(verdict) => conversation.advance(verdict).ok()?,
            }
        }
        None
    }
}
