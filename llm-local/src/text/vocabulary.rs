//! Text to tokens and back.
//!
//! Control tokens, such as `<|end_of_text|>`, come only from the chat template. The same letters in a
//! user's text stay text, so that a document cannot end its turn or pose as the system.

use crate::LoadError;
use crate::files::read_text;
use crate::network::Config;
use aho_corasick::{AhoCorasick, MatchKind};
use llguidance::toktrie::{TokRxInfo, TokTrie, TokenizerEnv};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::Path;
use tokenizers::normalizer::Range;
use tokenizers::{
    Model, NormalizedString, Normalizer, OffsetReferential, OffsetType, PreTokenizedString, PreTokenizer,
    Tokenizer,
};

/// A Unicode noncharacter. It splits a control token's letters while the template is applied.
const BREAK: char = '\u{fdd0}';

pub struct Vocabulary {
    tokenizer: Tokenizer,
    trie: TokTrie,
    controls: Vec<(u32, String)>,
    control_finder: AhoCorasick,
    /// The added tokens that are plain text, such as Gemma's runs of white space.
    added: Vec<u32>,
    added_finder: AhoCorasick,
}

/// A part of what a template wrote.
pub enum Piece<'a> {
    Text(&'a str),
    Control(u32),
}

/// The parts of `tokenizer.json` that give each token's bytes. The merges would double the time to read it.
#[derive(Deserialize, Serialize)]
struct TokenizerFile {
    decoder: Value,
    added_tokens: Value,
    model: TokenizerModel,
}

#[derive(Deserialize, Serialize)]
struct TokenizerModel {
    vocab: std::collections::HashMap<String, u32>,
}

impl Vocabulary {
    pub fn read(path: &Path, config: &Config, end_token: Option<&str>) -> Result<Self, LoadError> {
        let json = read_text(path)?;
        let (tokenizer, token_bytes) =
            rayon::join(|| json.parse::<Tokenizer>(), || read_token_bytes(&json, config.vocab_size));
        let tokenizer = tokenizer.map_err(|error| LoadError::damaged(path, error))?;
        let mut token_bytes = token_bytes.map_err(|error| LoadError::damaged(path, error))?;
        token_bytes.resize(config.vocab_size, Vec::new());

        // Checkpoints often leave `special` off tokens such as `<tool_call>`.
        let added = tokenizer.get_added_tokens_decoder().into_iter();
        let (controls, added): (Vec<_>, Vec<_>) =
            added.filter(|(id, _)| (*id as usize) < config.vocab_size).partition(|(_, token)| {
                token.content.chars().count() > 1 && (token.special || token.content.starts_with('<'))
            });
        let [controls, added] = [controls, added]
            .map(|all| Vec::from_iter(all.into_iter().map(|(id, token)| (id, token.content))));
        for (id, text) in &controls {
            token_bytes[*id as usize] = [&[TokTrie::SPECIAL_TOKEN_MARKER], text.as_bytes()].concat();
        }
        let finder = |tokens: &[(u32, String)]| {
            let texts = tokens.iter().map(|(_, text)| text);
            let built = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(texts);
            built.map_err(|error| LoadError::damaged(path, error))
        };
        let control_finder = finder(&controls)?;
        let added_finder = finder(&added)?;
        let added = added.into_iter().map(|(id, _)| id).collect();

        let ends =
            end_token.and_then(|end| tokenizer.token_to_id(end)).into_iter().chain(config.end_tokens.clone());
        let ends: Vec<_> = ends.filter(|end| (*end as usize) < config.vocab_size).collect();
        let first_end =
            *ends.first().ok_or_else(|| LoadError::unsupported("it names no token that ends a reply"))?;
        let trie = TokTrie::from(&TokRxInfo::new(config.vocab_size as u32, first_end), &token_bytes)
            .with_eos_tokens(&ends);
        Ok(Self { tokenizer, trie, controls, control_finder, added, added_finder })
    }

    /// Breaks up whatever could become a control token in the strings of `value`.
    pub fn escape_control_tokens(&self, value: &mut Value) {
        let mut starts: Vec<_> = self.controls.iter().filter_map(|(_, text)| text.chars().next()).collect();
        starts.sort_unstable();
        starts.dedup();
        escape(value, &starts);
    }

    pub fn pieces<'a>(&self, text: &'a str) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        let mut start = 0;
        for found in self.control_finder.find_iter(text) {
            pieces.extend([
                Piece::Text(&text[start..found.start()]),
                Piece::Control(self.controls[found.pattern().as_usize()].0),
            ]);
            start = found.end();
        }
        pieces.push(Piece::Text(&text[start..]));
        pieces.retain(|piece| !matches!(piece, Piece::Text("")));
        pieces
    }

    /// `text` is what the template made of an escaped conversation.
    pub fn encode_prompt(&self, text: &str) -> tokenizers::Result<Vec<u32>> {
        let mut tokens = Vec::new();
        for piece in self.pieces(text) {
            match piece {
                Piece::Text(text) => self.encode(&text.replace(BREAK, ""), true, &mut tokens)?,
                Piece::Control(token) => tokens.push(token),
            }
        }
        Ok(tokens)
    }

    /// The tokenizer's own steps, but for the one that looks for control tokens. `tokens` are those before the text.
    fn encode(&self, text: &str, is_prompt: bool, tokens: &mut Vec<u32>) -> tokenizers::Result<()> {
        let mut start = 0;
        for found in self.added_finder.find_iter(text).map(Some).chain([None]) {
            let end = found.map_or(text.len(), |found| found.start());
            if start < end {
                tokens.extend(self.encode_plain(&text[start..end], is_prompt && tokens.is_empty())?);
            }
            tokens.extend(found.map(|found| self.added[found.pattern().as_usize()]));
            start = found.map_or(end, |found| found.end());
        }
        Ok(())
    }

    /// Some tokenizers put a space before the text at offset 0, and only there.
    fn encode_plain(&self, text: &str, is_first: bool) -> tokenizers::Result<Vec<u32>> {
        let shifted =
            (!is_first).then(|| NormalizedString::from(format!(" {text}")).slice(Range::Original(1..)));
        let mut text = shifted.flatten().unwrap_or_else(|| text.into());
        self.tokenizer.get_normalizer().map_or(Ok(()), |step| step.normalize(&mut text))?;
        let mut words = PreTokenizedString::from(text);
        self.tokenizer.get_pre_tokenizer().map_or(Ok(()), |step| step.pre_tokenize(&mut words))?;
        let mut tokens = Vec::new();
        for (word, ..) in words.get_splits(OffsetReferential::Normalized, OffsetType::None) {
            tokens.extend(self.tokenizer.get_model().tokenize(word)?.iter().map(|token| token.id));
        }
        Ok(tokens)
    }

    /// What the tokens stand for, which may start or end inside a character.
    pub fn bytes(&self, tokens: &[u32]) -> Vec<u8> {
        self.trie.decode(tokens)
    }

    /// The token for a text, if it is one.
    pub fn token_of(&self, text: &str) -> Option<u32> {
        self.trie.token_id(text.as_bytes())
    }

    pub fn is_control(&self, token: u32) -> bool {
        self.trie.is_special_token(token)
    }

    pub fn is_end(&self, token: u32) -> bool {
        self.trie.eos_tokens().contains(&token)
    }
}

impl TokenizerEnv for Vocabulary {
    fn tok_trie(&self) -> &TokTrie {
        &self.trie
    }

    fn tokenize_bytes(&self, bytes: &[u8]) -> Vec<u32> {
        self.trie.tokenize_with_greedy_fallback(bytes, |text| {
            // Some tokenizers put a space first or normalise, and a reply needs these very bytes.
            let mut tokens = Vec::new();
            let is_exact = self.encode(text, false, &mut tokens).is_ok()
                && self.trie.decode_raw(&tokens) == text.as_bytes();
            if is_exact { tokens } else { self.trie.greedy_tokenize(text.as_bytes()) }
        })
    }
}

fn read_token_bytes(json: &str, size: usize) -> tokenizers::Result<Vec<Vec<u8>>> {
    let file: TokenizerFile = serde_json::from_str(json)?;
    if file.model.vocab.values().any(|id| *id as usize >= size) {
        return Err(format!("it has more tokens than the {size} of config.json").into());
    }
    Ok(llguidance::token_bytes_from_tokenizer_json(&serde_json::to_value(file)?)?)
}

fn escape(value: &mut Value, starts: &[char]) {
    let broken = |text: &str| -> String {
        let chars = text.chars().map(|char| if char == BREAK { char::REPLACEMENT_CHARACTER } else { char });
        chars.flat_map(|char| [Some(char), starts.contains(&char).then_some(BREAK)]).flatten().collect()
    };
    match value {
        Value::String(text) => *text = broken(text),
        Value::Array(items) => items.iter_mut().for_each(|item| escape(item, starts)),
        Value::Object(map) => {
            *map = std::mem::take(map).into_iter().map(|(key, value)| (broken(&key), value)).collect();
            map.values_mut().for_each(|value| escape(value, starts));
        }
        _ => {}
    }
}
