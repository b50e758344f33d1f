//! The state of one extraction in pieces.

use super::claim::{Claim, Sources};
use super::dispute::Dispute;
use super::merge::Merge;
use super::split::split_again;
use super::{Piece, Rest, relax};
use crate::answer::{Answer, Data, Part, assign};
use crate::evidence::{Bar, Input, NotStated, Reason, Settled};
use crate::{DynamicType, Path, Repairs};
use std::collections::{HashMap, HashSet};

/// What a model has said of one text so far.
pub struct Reading<'t> {
    ty: &'t DynamicType,
    input: &'t Input,
    piece_tokens: usize,
    pieces: Vec<Piece>,
    /// The answer for each piece that has one, with its places in the whole text.
    roots: Vec<Option<Part>>,
    has_begun: bool,
    /// What a lesson asks of a name that only a decision gives. Decisions are asked without the lesson.
    bar: Bar<'t>,
    /// The lists of names that the model was asked about, each with whether it decided.
    asked_lists: HashMap<Path, bool>,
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

impl Round {
    /// Whether it asks for the caller's own type, so that the caller's examples fit.
    pub fn is_of_pieces(&self) -> bool {
        matches!(self.about, About::Pieces(_))
    }
}

impl<'t> Reading<'t> {
    /// `input` starts with the text that the pieces were cut from.
    pub fn new(
        ty: &'t DynamicType,
        input: &'t Input,
        pieces: Vec<Piece>,
        piece_tokens: usize,
        bar: Bar<'t>,
    ) -> Self {
        let roots = vec![None; pieces.len()];
        Self { ty, input, piece_tokens, pieces, roots, has_begun: false, bar, asked_lists: HashMap::new() }
    }

    /// What to ask next. If each round is answered in full, the rounds come to an end.
    pub fn round(&self) -> Option<Round> {
        let unread: Vec<usize> = (0..self.roots.len()).filter(|at| self.roots[*at].is_none()).collect();
        if !unread.is_empty() {
            let ty = relax::for_pieces(self.ty);
            let questions =
                unread.iter().map(|at| (ty.clone(), self.pieces[*at].text(self.input.text()))).collect();
            return Some(Round { questions, is_tentative: !self.has_begun, about: About::Pieces(unread) });
        }
        let Merge { conflicts, name_lists, .. } = self.merge().1;
        let sources = self.sources();
        let mut disputes: Vec<_> =
            conflicts.iter().flat_map(|one| Dispute::of_value(one, self.ty, sources)).collect();
        let is_tentative = disputes.is_empty();
        if is_tentative {
            let lists = name_lists.iter().filter(|list| !self.asked_lists.contains_key(&list.path));
            disputes.extend(lists.filter_map(|list| Dispute::of_names(list, self.ty, sources)));
        }
        let question = |one: &Dispute| (one.form.clone(), one.passages.text(self.input.text()));
        let questions: Vec<_> = disputes.iter().map(question).collect();
        (!questions.is_empty()).then_some(Round { questions, is_tentative, about: About::Disputes(disputes) })
    }

    /// Takes the answers to a round, each with the number of its question, and the questions that were too large.
    pub fn hear(&mut self, round: Round, answers: Vec<(usize, Answer)>, too_large: &[usize]) {
        self.has_begun = true;
        match round.about {
            About::Pieces(asked) => {
                for (question, mut answer) in answers {
                    for place in
                        answer.root.leaves().into_iter().filter_map(|leaf| leaf.finding.place.as_mut())
                    {
                        *place = self.sources().locate(asked[question], place.clone());
                    }
                    self.roots[asked[question]] = Some(answer.root);
                }
                self.cut_again(&too_large.iter().map(|question| asked[*question]).collect());
            }
            About::Disputes(disputes) => {
                let lists = too_large.iter().filter_map(|at| disputes[*at].list.clone());
                self.asked_lists.extend(lists.map(|(_, path)| (path, false)));
                self.decide(answers.into_iter().map(|(at, answer)| (&disputes[at], answer)))
            }
        }
    }

    fn cut_again(&mut self, too_large: &HashSet<usize>) {
        let text = &self.input.text()[..self.sources().text_len()];
        let pieces = split_again(text, &self.pieces, too_large, self.piece_tokens / 3);
        self.roots = pieces.iter().map(|(_, old)| self.roots[(*old)?].take()).collect();
        self.pieces = pieces.into_iter().map(|(piece, _)| piece).collect();
    }

    fn decide<'d>(&mut self, decisions: impl Iterator<Item = (&'d Dispute, Answer)>) {
        let mut lost = HashSet::new();
        for (dispute, answer) in decisions {
            let (losers, mut new_names) = dispute.outcome(answer, self.sources());
            for name in &mut new_names {
                name.finding.probability = name.finding.probability.map(|own| self.bar.calibrated(own));
                self.bar.hold(name);
            }
            lost.extend(losers);
            if let Some((piece, path)) = &dispute.list {
                self.asked_lists.insert(path.clone(), true);
                if let Some(list) = self.roots[*piece].as_mut().and_then(|root| find(root, path))
                    && let Data::List(items) = &mut list.data
                {
                    items.extend(new_names);
                    list.move_to(path.clone());
                }
            }
        }
        for (at, root) in self.roots.iter_mut().enumerate() {
            for leaf in root.iter_mut().flat_map(Part::leaves) {
                if leaf.finding.is_supported() && lost.contains(&(at, leaf.path.clone())) {
                    leaf.finding.withhold(Reason::Overruled);
                }
            }
        }
    }

    fn sources(&self) -> Sources<'_> {
        Sources { input: self.input, pieces: &self.pieces, piece_tokens: self.piece_tokens }
    }

    /// The merged answer. It has yet to be checked against the type's constraints, which building it does.
    pub fn settle(&self) -> Result<Settled, Box<NotStated>> {
        let (mut root, Merge { left_out, .. }) = self.merge();
        assign(&mut root, self.ty.shape());
        let answer = Answer { root, repairs: Repairs::default(), faults: None, is_edited: true, left_out };
        let mut result = answer.prune(self.input);
        let withheld = match &mut result {
            Ok(settled) => &mut settled.withheld,
            Err(lack) => &mut lack.withheld,
        };
        // Many pieces make up the same value.
        let mut seen = HashSet::new();
        withheld.retain(|one| seen.insert((one.path.clone(), one.value.to_string())));
        result
    }

    /// What there is so far, for an error, if any piece has an answer.
    pub fn rest(&self) -> Option<Rest> {
        self.roots.iter().flatten().next()?;
        let (value, evidence, withheld) = match self.settle() {
            Ok(Settled { answer, evidence, withheld }) => (answer.root.to_json(), evidence, withheld),
            Err(lack) => (lack.rest, lack.evidence, lack.withheld),
        };
        let failed = self.pieces.iter().zip(&self.roots).filter(|(_, root)| root.is_none());
        let unread = failed.map(|(piece, _)| piece.body.clone()).collect();
        let undecided = self.merge().1.conflicts.into_iter().map(|conflict| conflict.path).collect();
        Some(Rest { value, evidence, withheld, unread, undecided })
    }

    fn merge(&self) -> (Part, Merge<'_>) {
        let roots = self.roots.iter().enumerate();
        let claims = roots.filter_map(|(piece, root)| Some(Claim { piece, part: root.as_ref()? })).collect();
        let mut merge = Merge {
            sources: self.sources(),
            asked_lists: &self.asked_lists,
            conflicts: Vec::new(),
            name_lists: Vec::new(),
            left_out: Vec::new(),
        };
        (merge.value(claims, &Path::default(), None), merge)
    }
}

fn find<'p>(part: &'p mut Part, path: &Path) -> Option<&'p mut Part> {
    if part.path == *path && !part.role.is_key {
        return Some(part);
    }
    part.parts_mut()
        .iter_mut()
        .filter(|inner| path.ancestors().any(|outer| *outer == inner.path))
        .find_map(|inner| find(inner, path))
}
