//! Text to tokens, and schemas to grammars over them.

use anyhow::{Context, Result, anyhow, bail};
use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{ApproximateTokEnv, TokEnv, TokRxInfo, TokTrie};
use llguidance::{Matcher, ParserFactory};
use llm_runtime::model::{Message, ModelError, ModelErrorKind, Output, Request};
use serde_json::{Value, json};
use std::sync::Arc;
use tokenizers::Tokenizer;

pub struct Vocabulary {
    tokenizer: Tokenizer,
    grammars: ParserFactory,
    turn_start: u32,
    pub turn_end: u32,
}

impl Vocabulary {
    pub fn new(json: &[u8]) -> Result<Self> {
        let mut tokenizer = Tokenizer::from_bytes(json).map_err(|error| anyhow!(error))?;
        // `<|im_end|>` in a user's text stays text.
        tokenizer.set_encode_special_tokens(true);
        let special =
            |token| tokenizer.token_to_id(token).context("the model does not use the ChatML prompt format");
        let (turn_start, turn_end) = (special("<|im_start|>")?, special("<|im_end|>")?);
        let tokens = llguidance::token_bytes_from_tokenizer_json(&serde_json::from_slice(json)?)?;
        let trie = TokTrie::from(&TokRxInfo::new(tokens.len().try_into()?, turn_end), &tokens);
        let mut grammars = ParserFactory::new_simple(&(Arc::new(ApproximateTokEnv::new(trie)) as TokEnv))?;
        grammars.quiet();
        Ok(Self { tokenizer, grammars, turn_start, turn_end })
    }

    pub fn prompt(&self, request: &Request) -> Result<Vec<u32>> {
        let mut turns = vec![("system", &request.system)];
        for message in &request.messages {
            turns.push(match message {
                Message::User { text, media } if media.is_empty() && request.tools.is_empty() => {
                    ("user", text)
                }
                Message::Assistant { text, .. } => ("assistant", text),
                _ => bail!(ModelError::new(
                    ModelErrorKind::Unsupported,
                    "this model takes no tools, images or PDFs"
                )),
            });
        }
        let mut tokens = Vec::new();
        for (role, text) in turns {
            tokens.extend(
                [
                    vec![self.turn_start],
                    self.encode(&format!("{role}\n{text}"))?,
                    vec![self.turn_end],
                    self.encode("\n")?,
                ]
                .concat(),
            );
        }
        Ok([tokens, vec![self.turn_start], self.encode("assistant\n")?].concat())
    }

    fn encode(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.tokenizer.encode(text, false).map_err(|error| anyhow!(error))?.get_ids().into())
    }

    /// What a token stands for, which may be part of a character.
    pub fn bytes(&self, token: u32) -> Vec<u8> {
        self.grammars.tok_env().tok_trie().decode(&[token])
    }

    pub fn grammar(&self, output: &Output) -> Result<Option<Matcher>> {
        let mut schema = match output {
            Output::Text => return Ok(None),
            Output::Json => json!({"type": "object"}),
            Output::Schema { schema, .. } => Value::from(schema),
        };
        // Left free, a small model can write blanks until it runs out of tokens.
        schema["x-guidance"] = json!({"whitespace_pattern": "[ \\n]{1,16}"});
        Ok(Some(Matcher::new(Ok(self.grammars.create_parser(TopLevelGrammar::from_json_schema(schema))?))))
    }
}
