//! Weighs all the ways to mark stretches of a text, none overlapping, by the forward-backward algorithm.

use std::ops::Range;

/// For one word and one field: a figure each for the word being first in a value, anywhere in it, and last.
pub type Roles = [f32; 3];

/// Keeps every product below within the range of an `f32`.
const MAX_SCORE: f32 = 20.0;

/// Some words as the value of a field.
#[derive(Clone)]
pub struct Mark {
    pub field: usize,
    pub words: Range<usize>,
}

/// A way to mark the text weighs the product of the odds of its marks' roles. An unmarked word weighs 1.
///
/// Tables by word and field have the fields of one word together.
pub struct Lattice {
    fields: usize,
    /// With each word's odds of being inside a value divided by how much that word adds to the total weight.
    odds: Vec<Roles>,
    /// The weight of the ways in which a value has begun and reaches to this word.
    begun: Vec<f32>,
    /// The weight of the ways in which it then ends, here or later.
    ending: Vec<f32>,
    /// For each word, the chance that no value goes on past it.
    breaks: Vec<f32>,
}

impl Lattice {
    /// From the log-odds of each role. There is at least one field.
    pub fn new(fields: usize, mut odds: Vec<Roles>) -> Self {
        odds.as_flattened_mut()
            .iter_mut()
            .for_each(|score| *score = score.clamp(-MAX_SCORE, MAX_SCORE).exp());
        let mut begun = vec![0.0; odds.len()];
        let mut ending = vec![0.0; odds.len()];
        let mut open = vec![0.0; fields];
        let mut growths = Vec::new();
        for (odds, begun) in odds.chunks_mut(fields).zip(begun.chunks_mut(fields)) {
            let ended =
                odds.iter().zip(&open).map(|([first, inside, last], open)| (open + first) * inside * last);
            let growth = 1.0 + ended.sum::<f32>();
            for ([first, inside, _], open) in odds.iter_mut().zip(&mut open) {
                *inside /= growth;
                *open = (*open + *first) * *inside;
            }
            begun.copy_from_slice(&open);
            growths.push(growth);
        }
        let mut later = vec![0.0; fields];
        let mut next_break = 1.0;
        let mut breaks = vec![0.0; growths.len()];
        for (word, (odds, ending)) in odds.chunks(fields).zip(ending.chunks_mut(fields)).enumerate().rev() {
            breaks[word] = next_break;
            next_break /= growths[word];
            for (([first, inside, last], ending), later) in odds.iter().zip(ending).zip(&mut later) {
                *ending = last * breaks[word] + *later;
                *later = *ending * inside;
                next_break += first * *later;
            }
        }
        Self { fields, odds, begun, ending, breaks }
    }

    /// The chance of each role, by word and field.
    pub fn roles(&self) -> Vec<Roles> {
        let roles = self.odds.iter().enumerate().map(|(at, [first, inside, last])| {
            let begun = self.begun[at];
            let ending = self.ending[at];
            [first * (inside * ending), begun * ending, begun * last * self.breaks[at / self.fields]]
        });
        roles.collect()
    }

    /// The chance that just these words are a value of this field.
    pub fn chance(&self, Mark { field, words }: &Mark) -> f32 {
        let odds = |word: usize| self.odds[word * self.fields + field];
        let begun = words.clone().fold(odds(words.start)[0], |begun, word| begun * odds(word)[1]);
        begun * odds(words.end - 1)[2] * self.breaks[words.end - 1]
    }

    /// Each mark with at least some chance. No word is in more of them than one over that chance.
    pub fn marks(&self, least: f32) -> Vec<(Mark, f32)> {
        let mut marks = Vec::new();
        for (start, [first, ..]) in self.odds.iter().enumerate() {
            let mut begun = *first;
            for at in (start..self.odds.len()).step_by(self.fields) {
                let [_, inside, last] = self.odds[at];
                let word = at / self.fields;
                begun *= inside;
                if begun * self.ending[at] < least {
                    break;
                }
                let mark = Mark { field: at % self.fields, words: start / self.fields..word + 1 };
                marks.extend(Some((mark, begun * last * self.breaks[word])).filter(|mark| mark.1 >= least));
            }
        }
        marks
    }
}

#[test]
fn chances_agree_with_counting_every_way() {
    const WORDS: usize = 5;
    const FIELDS: usize = 2;
    type FieldAndWords = (usize, Range<usize>);
    /// Each way to mark the words from `start` on, with its log-weight.
    fn ways(scores: &[Roles], start: usize) -> Vec<(Vec<FieldAndWords>, f64)> {
        let mut all = if start == WORDS { vec![(Vec::new(), 0.0)] } else { ways(scores, start + 1) };
        for (field, end) in (0..FIELDS).flat_map(|field| (start + 1..=WORDS).map(move |end| (field, end))) {
            let score = |word: usize, role: usize| f64::from(scores[word * FIELDS + field][role]);
            let own =
                score(start, 0) + (start..end).map(|word| score(word, 1)).sum::<f64>() + score(end - 1, 2);
            let with_own = |(marks, rest)| ([vec![(field, start..end)], marks].concat(), own + rest);
            all.extend(ways(scores, end).into_iter().map(with_own));
        }
        all
    }
    let mut random = fastrand::Rng::with_seed(0);
    for spread in [1.0, 5.0, MAX_SCORE].repeat(20) {
        let scores = Vec::from_iter(
            (0..WORDS * FIELDS).map(|_| [(); 3].map(|()| spread * (2.0 * random.f32() - 1.0))),
        );
        let lattice = Lattice::new(FIELDS, scores.clone());
        let ways = ways(&scores, 0);
        let is_share = |chance: f32, counts: &dyn Fn(&FieldAndWords) -> bool| {
            let own: f64 = ways.iter().filter(|way| way.0.iter().any(counts)).map(|way| way.1.exp()).sum();
            (f64::from(chance) - own / ways.iter().map(|way| way.1.exp()).sum::<f64>()).abs() < 1e-4
        };
        let marks = lattice.marks(0.0);
        assert_eq!(marks.len(), FIELDS * WORDS * (WORDS + 1) / 2);
        for (mark, chance) in marks {
            assert!(
                chance == lattice.chance(&mark)
                    && is_share(chance, &|one| *one == (mark.field, mark.words.clone()))
            );
        }
        for (at, [first, inside, last]) in lattice.roles().into_iter().enumerate() {
            let word = at / FIELDS;
            let field = at % FIELDS;
            assert!(is_share(first, &|one| one.0 == field && one.1.start == word));
            assert!(is_share(inside, &|one| one.0 == field && one.1.contains(&word)));
            assert!(is_share(last, &|one| one.0 == field && one.1.end == word + 1));
        }
    }
}
