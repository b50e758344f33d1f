//! Where a prompt is marked for the provider's cache.
//!
//! Writing to the cache costs a quarter more than plain input, and reading it a tenth. An entry is read only
//! if all before its mark is the same, so a mark goes at the end of what every call shares, and never later.

use super::Call;
use crate::model::Message;
use llm_core::__private::Object;
use serde_json::{Value, json};

/// How a service is told what to cache.
#[derive(Clone, Copy, PartialEq)]
pub enum Caching {
    /// It decides for itself.
    Automatic,
    /// Anthropic's `cache_control`. Nothing is cached without it.
    Control,
    /// OpenAI's `prompt_cache_breakpoint`. Without it, each whole prompt is written to the cache.
    Breakpoints,
}

impl Call<'_> {
    /// Which message gets a mark. The system prompt has one in any case.
    fn marked_message(&self) -> Option<usize> {
        let can_be_marked = |message: &Message| match message {
            Message::User { text, .. } => !text.trim().is_empty(),
            // OpenAI's Responses take no mark on what the model wrote.
            Message::Assistant { text, .. } => self.caching == Caching::Control && !text.trim().is_empty(),
            Message::ToolResults(_) => false,
        };
        self.request.messages.iter().take(self.request.shared_messages).rposition(can_be_marked)
    }

    /// Marks the end of a message's content. A plain text becomes a block of this type to hold the mark.
    fn mark(&self, content: &mut Value, text_type: &str) {
        let (key, mark) = match self.caching {
            Caching::Automatic => return,
            Caching::Control => ("cache_control", json!({"type": "ephemeral"})),
            Caching::Breakpoints => ("prompt_cache_breakpoint", json!({"mode": "explicit"})),
        };
        if content.is_string() {
            *content = json!([{"type": text_type, "text": content.take()}]);
        }
        if let Some(Value::Object(block)) = content.as_array_mut().and_then(|blocks| blocks.last_mut()) {
            block.insert(key.into(), mark);
        }
    }

    /// The messages as a format writes them, each as one item or more, with the mark in its place.
    pub(super) fn marked_items(&self, text_type: &str, write: fn(&Message) -> Vec<Value>) -> Vec<Value> {
        let marked = self.marked_message();
        let mut items = Vec::new();
        for (at, message) in self.request.messages.iter().enumerate() {
            let mut written = write(message);
            let content = written.first_mut().and_then(|item| item.get_mut("content"));
            if let Some(content) = content.filter(|_| marked == Some(at)) {
                self.mark(content, text_type);
            }
            items.extend(written);
        }
        items
    }

    pub(super) fn marked_system(&self, text_type: &str) -> Option<Value> {
        let mut content = Value::from(self.system()?);
        self.mark(&mut content, text_type);
        Some(content)
    }

    /// Keeps OpenAI from adding a mark of its own after the input.
    pub(super) fn cache_options(&self, body: &mut Object) {
        if self.caching == Caching::Breakpoints {
            body.set("prompt_cache_options", json!({"mode": "explicit"}));
        }
    }
}
