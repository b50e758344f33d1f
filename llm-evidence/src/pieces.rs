//! One extraction in pieces: what to ask in each round, and what the model has said so far.
//!
//! ```text
//! text -> pieces -> an answer for each -> decide -> disputes -> the model's choices -> decide -> one answer
//! ```

use crate::decide::{Decision, Dispute, Pieces, Read, Reading, decide};
use crate::input::Input;
use crate::policy::Policy;
use crate::report::Rest;
use crate::split::{self, Piece, split_again};
use llm_core::__private::for_pieces;
use llm_core::DynamicType;
use std::collections::HashSet;

pub struct InPieces<'t> {
    ty: &'t DynamicType,
    input: &'t Input,
    policy: Policy,
    pieces: Pieces,
    has_begun: bool,
}

/// Questions that can be asked at once, each as an extraction of its own.
pub struct Round {
    /// Each type, with the text to extract it from.
    pub questions: Vec<(DynamicType, String)>,
    /// A question that proves too much for the model is no failure: a piece is cut again, and a list stays as it is.
    pub is_tentative: bool,
    about: About,
}

enum About {
    Pieces(Vec<usize>),
    Disputes(Vec<Dispute>),
}

/// What follows the answers so far.
pub enum Next {
    Ask(Round),
    Done(Box<Decision>),
}

impl Round {
    /// Whether it asks for the caller's own type, so that the caller's examples fit.
    pub fn is_of_pieces(&self) -> bool {
        matches!(self.about, About::Pieces(_))
    }
}

impl<'t> InPieces<'t> {
    /// `input` starts with the text that was cut, to pieces of about `tokens`.
    pub fn new(
        ty: &'t DynamicType,
        input: &'t Input,
        cuts: Vec<Piece>,
        tokens: usize,
        policy: Policy,
    ) -> Self {
        let pieces = Pieces { readings: vec![None; cuts.len()], cuts, tokens, disputes: Vec::new() };
        Self { ty, input, policy, pieces, has_begun: false }
    }

    /// If each round is answered in full, the rounds come to an end.
    pub fn next(&self) -> Next {
        let text = self.input.text();
        let unread = self.unread();
        if !unread.is_empty() {
            let ty = for_pieces(self.ty);
            let questions = unread.iter().map(|at| (ty.clone(), self.pieces.cuts[*at].text(text))).collect();
            return Next::Ask(Round {
                questions,
                is_tentative: !self.has_begun,
                about: About::Pieces(unread),
            });
        }
        let decision = self.decide();
        if decision.questions.disputes.is_empty() {
            return Next::Done(Box::new(decision));
        }
        let disputes = decision.questions.disputes;
        Next::Ask(Round {
            questions: disputes.iter().map(|one| (one.form.clone(), one.text(text))).collect(),
            is_tentative: disputes.iter().all(Dispute::is_about_names),
            about: About::Disputes(disputes),
        })
    }

    /// Takes the answers to a round, each with the number of its question, and the questions that were too large.
    pub fn hear(&mut self, round: Round, answers: Vec<(usize, Reading)>, too_large: &[usize]) {
        self.has_begun = true;
        match round.about {
            About::Pieces(asked) => {
                for (question, reading) in answers {
                    self.pieces.readings[asked[question]] = Some(reading);
                }
                self.cut_again(&too_large.iter().map(|question| asked[*question]).collect());
            }
            About::Disputes(asked) => {
                let answered = answers.into_iter().map(|(question, reading)| (question, Some(reading)));
                let all = answered.chain(too_large.iter().map(|question| (*question, None)));
                self.pieces
                    .disputes
                    .extend(all.map(|(question, reading)| (asked[question].clone(), reading)));
            }
        }
    }

    /// What there is so far, for an error, if any piece has an answer.
    pub fn rest(&self) -> Option<Rest> {
        self.pieces.readings.iter().flatten().next()?;
        let unread = self.unread().into_iter().map(|at| self.pieces.cuts[at].body.clone()).collect();
        Some(Rest { unread, ..self.decide().into() })
    }

    pub fn into_pieces(self) -> Pieces {
        self.pieces
    }

    fn decide(&self) -> Decision {
        decide(self.ty, self.input, Read::InPieces(&self.pieces), &self.policy)
    }

    fn unread(&self) -> Vec<usize> {
        (0..self.pieces.cuts.len()).filter(|at| self.pieces.readings[*at].is_none()).collect()
    }

    fn cut_again(&mut self, too_large: &HashSet<usize>) {
        let Pieces { cuts, readings, tokens, .. } = &mut self.pieces;
        let smaller = split_again(self.input.text(), cuts, too_large, split::smaller(*tokens));
        *readings = smaller.iter().map(|(_, old)| readings[(*old)?].take()).collect();
        *cuts = smaller.into_iter().map(|(piece, _)| piece).collect();
    }
}

impl From<Decision> for Rest {
    fn from(Decision { answer, evidence, withheld, questions, .. }: Decision) -> Self {
        Self {
            value: answer.root.to_json(),
            evidence,
            withheld,
            unread: Vec::new(),
            undecided: questions.undecided,
        }
    }
}
