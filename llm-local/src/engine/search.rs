//! Looks for a better value than one that the guide doubts, among those that the model also had in mind.
//!
//! It is a best-first search over tokens, with no grammar, so that a number may be written as the input has it.
//! A branch is followed only while it could still beat the best value so far, so most searches take no pass at all.

use super::reply::ReplyWriter;
use super::sample::likely_tokens;
use crate::text::Vocabulary;
use llm_runtime::model::guide::{Doubt, Follower};

/// A value that is less likely than this is a guess, however bad the others are.
const MIN_PROBABILITY: f32 = 1e-3;
/// A model that has begun to repeat itself goes on only with an item that it thinks at least this likely.
const MIN_AFTER_REPEAT: f32 = 0.05;
/// Each step is a pass.
const MAX_STEPS: usize = 48;

pub struct Search {
    pub doubt: Doubt,
    /// How many tokens of the reply come before all branches.
    pub root: usize,
    /// The bytes between those tokens and the value.
    lead: Vec<u8>,
    open: Vec<Branch>,
    /// The branch whose next token the network is working out.
    in_hand: Branch,
    steps: usize,
    /// The logarithm of the best probability times weight so far, which may be that of the doubted value.
    to_beat: f32,
    /// Where to end the list, if that is better than the doubted value.
    pub list_end: Option<usize>,
    /// The doubted value, and its log-probability.
    doubted: (Vec<u8>, f32),
    /// Better values with their log-probabilities, the best last.
    pub found: Vec<(String, f32)>,
}

#[derive(Clone, Default)]
struct Branch {
    tokens: Vec<u32>,
    logprob: f32,
}

impl Search {
    pub fn new(doubt: Doubt, writer: &ReplyWriter<'_>, follower: &Follower, vocabulary: &Vocabulary) -> Self {
        let around = writer.around(&doubt.bytes);
        let tokens = &writer.tokens[around.clone()];
        let is_number = writer.bytes()[doubt.bytes.end - 1].is_ascii_digit();
        // Only a number needs the mark after it to end.
        let tokens = Vec::from_iter(
            tokens.iter().filter(|written| is_number || written.bytes.start < doubt.bytes.end),
        );
        let logprob: f32 = tokens.iter().filter_map(|written| written.logprob).sum();
        let score = logprob + doubt.weight.ln();
        let mut of_ending =
            doubt.list_end.map_or(f32::NEG_INFINITY, |end| odds_of_ending(end, writer, vocabulary));
        if doubt.weight == 0.0 {
            of_ending = of_ending.max(MIN_AFTER_REPEAT.ln());
        }
        let mut search = Self {
            list_end: doubt.list_end.filter(|_| of_ending > score),
            root: around.start,
            lead: writer.bytes()[tokens[0].bytes.start..doubt.bytes.start].into(),
            open: Vec::new(),
            in_hand: Branch::default(),
            steps: 0,
            to_beat: score.max(of_ending).max(MIN_PROBABILITY.ln()),
            doubted: (writer.bytes()[doubt.bytes.clone()].into(), logprob),
            found: Vec::new(),
            doubt,
        };
        for written in tokens {
            let others = written.choice.as_ref().map_or(&[][..], |choice| &choice.others);
            search.branch_out(others, follower, vocabulary);
            search.in_hand.tokens.push(written.token);
            search.in_hand.logprob += written.logprob.unwrap_or(0.0);
            // The comma that ended a number may have been meant as a part of it.
            if is_number && written.bytes.end > search.doubt.bytes.end {
                search.consider(search.in_hand.clone(), follower, vocabulary);
            }
        }
        search
    }

    /// The tokens after the root that the network should read next, unless the search is over.
    pub fn next(&mut self, room: usize) -> Option<&[u32]> {
        self.open.retain(|branch| branch.logprob > self.to_beat && branch.tokens.len() < room);
        self.open.sort_by(|one, other| one.logprob.total_cmp(&other.logprob));
        self.in_hand = self.open.pop().filter(|_| self.steps < MAX_STEPS)?;
        self.steps += 1;
        Some(&self.in_hand.tokens)
    }

    /// Takes the logits that follow the tokens from [`next`](Self::next).
    pub fn hear(&mut self, logits: &[f32], follower: &Follower, vocabulary: &Vocabulary) {
        self.branch_out(&likely_tokens(logits), follower, vocabulary);
    }

    fn branch_out(&mut self, tokens: &[(u32, f32)], follower: &Follower, vocabulary: &Vocabulary) {
        for &(token, logprob) in tokens {
            let logprob = self.in_hand.logprob + logprob;
            if logprob > self.to_beat && !vocabulary.is_control(token) {
                let tokens = [&self.in_hand.tokens[..], &[token]].concat();
                self.consider(Branch { tokens, logprob }, follower, vocabulary);
            }
        }
    }

    fn consider(&mut self, branch: Branch, follower: &Follower, vocabulary: &Vocabulary) {
        let bytes = vocabulary.bytes(&branch.tokens);
        let Some(written) = bytes.strip_prefix(&self.lead[..]) else { return };
        let fit = follower.fit(&self.doubt, written);
        if let Some((json, weight)) = fit.whole
            && branch.logprob + weight.ln() > self.to_beat
        {
            self.to_beat = branch.logprob + weight.ln();
            let (doubted, logprob) = &self.doubted;
            let inherited = if self.doubt.is_restated_as(doubted, &json) { logprob.exp() } else { 0.0 };
            self.found.push((json, (branch.logprob.exp() + inherited).min(1.0).ln()));
        }
        self.open.extend(fit.may_go_on.then_some(branch));
    }
}

/// The logarithm of how likely the model was to end a list at a byte, beside going on as it did.
fn odds_of_ending(end: usize, writer: &ReplyWriter<'_>, vocabulary: &Vocabulary) -> f32 {
    let written = writer.tokens.iter().rfind(|written| written.bytes.start <= end);
    let Some((choice, start)) =
        written.and_then(|written| Some((written.choice.as_ref()?, written.bytes.start)))
    else {
        return f32::NEG_INFINITY;
    };
    let ending = [&writer.bytes()[start..end], b"]"].concat();
    let endings = choice.others.iter().filter(|(token, _)| vocabulary.bytes(&[*token]).starts_with(&ending));
    endings.map(|(_, logprob)| logprob.exp()).sum::<f32>().ln() - choice.logprob
}
