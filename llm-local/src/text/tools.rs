//! How a model writes tool calls. Its template is shown some, and the format is read off the result.

use super::Vocabulary;
use super::template::{self, Template};
use super::vocabulary::Piece;
use llm_runtime::model::ToolCall;
use serde::de::IgnoredAny;
use serde_json::json;

const NAME: &str = "probe_name";
const ARGUMENTS: &str = r#"{"probe_key": 0}"#;

/// A call is `before`, the tool's name, `between`, its arguments in JSON, and `after`.
#[derive(Debug, PartialEq)]
pub struct CallFormat {
    pub before: String,
    pub between: String,
    pub after: String,
    /// What stands between two calls, if a turn may have several.
    pub separator: Option<String>,
    /// Whether a call starts with a control token, so that a grammar can tell it from an answer.
    pub is_marked: bool,
}

impl CallFormat {
    pub fn learn(template: &Template, vocabulary: &Vocabulary) -> Option<Self> {
        let user = json!({"role": "user", "content": "Hello"});
        let tools =
            json!([{"type": "function", "function": {"name": NAME, "description": "", "parameters": {}}}]);
        let prompt = template
            .render(&json!({"messages": [user], "tools": tools, "add_generation_prompt": true}))
            .ok()?;
        let turn_with = |count: usize| {
            let call = ToolCall { id: String::new(), name: NAME.into(), arguments: ARGUMENTS.into() };
            let messages = [user.clone(), template::assistant("", &vec![call; count])];
            let text = template.render(&json!({"messages": messages, "tools": tools})).ok()?;
            let turn =
                vocabulary.pieces(text.strip_prefix(&prompt)?).into_iter().map_while(|piece| match piece {
                    Piece::Text(text) => Some(text.into()),
                    Piece::Control(token) => (!vocabulary.is_end(token)).then(|| vocabulary.bytes(&[token])),
                });
            String::from_utf8(turn.flatten().collect()).ok()
        };
        let one = turn_with(1).filter(|_| prompt.contains(NAME))?;
        let (before, rest) = one.split_once(NAME)?;
        let (between, after) = rest.split_once(ARGUMENTS)?;
        if before.is_empty() || between.is_empty() {
            return None;
        }
        Some(Self {
            before: before.into(),
            between: between.into(),
            after: after.into(),
            separator: turn_with(2).and_then(|two| Some(two.strip_prefix(&one)?.strip_suffix(&one)?.into())),
            is_marked: matches!(vocabulary.pieces(before)[..], [Piece::Control(_), ..]),
        })
    }

    /// Whether a reply that starts so is a call, or may yet become one.
    pub fn may_start(&self, text: &[u8]) -> bool {
        text.iter().zip(self.before.as_bytes()).all(|(a, b)| a == b)
    }

    /// Gives nothing unless the whole text is calls.
    pub fn read(&self, mut text: &str) -> Option<Vec<ToolCall>> {
        let mut calls = Vec::new();
        loop {
            let (name, rest) = text.strip_prefix(&self.before)?.split_once(&self.between)?;
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
            values.next()?.ok()?;
            let (arguments, rest) = rest.split_at(values.byte_offset());
            calls.push(ToolCall { id: String::new(), name: name.into(), arguments: arguments.into() });
            text = rest.strip_prefix(&self.after)?;
            if text.trim().is_empty() {
                return Some(calls);
            }
            text = text.strip_prefix(self.separator.as_ref()?)?;
        }
    }
}
