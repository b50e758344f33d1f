//! Turns what the model and the tagger think of a value into the chance that it is right, by logistic regression.

use serde::{Deserialize, Serialize};

/// The model's confidence in a value and the tagger's, where each has one.
pub type Opinions = [Option<f32>; 2];

/// A curve for each way in which a value can come about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curves {
    /// For a value of which the tagger has no opinion.
    #[serde(rename = "curve")]
    model: Curve,
    /// `None` if the samples gave the tagger too little to show what it is worth.
    #[serde(rename = "tagger_curves")]
    tagger: Option<TaggerCurves>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaggerCurves {
    with_model: Curve,
    /// For a value that the model did not give.
    alone: Curve,
}

/// A straight line from the log-odds of the opinions to those of being right. It never falls as either rises.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// For the model's.
    slope: f64,
    #[serde(default)]
    tagger_slope: f64,
    offset: f64,
}

const TRUSTING: Curve = Curve { slope: 1.0, tagger_slope: 0.0, offset: 0.0 };
/// Where a few values say little, the model is taken at its word and the tagger is not heard. This is the weight of that prior.
const REGULARISATION: f64 = 0.5;
const LEAST_SLOPE: f64 = 0.1;
/// The tagger is heard only if it has judged or found this many values.
const MIN_JUDGED: usize = 10;

impl Curves {
    /// From the model's values and from those that only the tagger saw, each with whether it was right.
    pub(crate) fn fit(given: &[(Opinions, bool)], missed: &[(Opinions, bool)]) -> Self {
        let unaided =
            given.iter().filter_map(|([model, _], is_right)| Some(([Some((*model)?), None], *is_right)));
        let judged = Vec::from_iter(given.iter().copied().filter(|([_, tagger], _)| tagger.is_some()));
        let found = missed.iter().filter(|(_, is_right)| *is_right).count();
        let tagger = (judged.len() + found >= MIN_JUDGED).then(|| TaggerCurves {
            with_model: TRUSTING.fit(&judged),
            alone: Curve { offset: -2.0, ..TRUSTING }.fit(missed),
        });
        Self { model: TRUSTING.fit(&Vec::from_iter(unaided)), tagger }
    }

    /// For one of the model's values. With no opinion there is no chance to give.
    pub(crate) fn chance(self, model: Option<f32>, tagger: Option<f32>) -> Option<f32> {
        match self.tagger.filter(|_| tagger.is_some()) {
            Some(curves) => Some(curves.with_model.at([model, tagger])),
            None => model.map(|_| self.model.at([model, None])),
        }
    }

    /// For a value that only the tagger gave, if the tagger is heard.
    pub(crate) fn chance_alone(self, tagger: f32) -> Option<f32> {
        self.tagger.map(|curves| curves.alone.at([None, Some(tagger)]))
    }

    /// Whether any of the samples had a probability, which would have moved the curve.
    pub(crate) fn hears_model(self) -> bool {
        self.model != TRUSTING
    }

    pub(crate) fn hears_tagger(self) -> bool {
        self.tagger.is_some()
    }

    pub(crate) fn is_in_range(self) -> bool {
        let tagger = self.tagger.into_iter().flat_map(|curves| [curves.with_model, curves.alone]);
        tagger.chain([self.model]).all(|curve| curve.slope > 0.0 && curve.tagger_slope >= 0.0)
    }
}

impl Curve {
    /// The curve that fits some values best, pulled towards this one.
    fn fit(self, values: &[(Opinions, bool)]) -> Self {
        let mut values =
            Vec::from_iter(values.iter().map(|(opinions, is_right)| (terms(*opinions), *is_right)));
        // Measured from its mean, an opinion earns weight only by telling right values from wrong ones, and
        // not by agreeing with a model that is always right.
        let means =
            [0, 1].map(|at| values.iter().map(|(terms, _)| terms[at] / values.len() as f64).sum::<f64>());
        values
            .iter_mut()
            .flat_map(|(terms, _)| terms.iter_mut().zip(means))
            .for_each(|(term, mean)| *term -= mean);
        let at_means = |weights: [f64; 3]| weights[0] * means[0] + weights[1] * means[1];
        let mut start = self.weights();
        let least = [LEAST_SLOPE, 0.0, f64::MIN];
        start[2] += at_means(start);
        let mut weights = start;
        // Each step is Newton's for one weight, and is kept short so that it cannot overshoot.
        for at in (0..weights.len()).cycle().take(300) {
            let mut rise = REGULARISATION * (start[at] - weights[at]);
            let mut bend = REGULARISATION;
            for (terms, is_right) in &values {
                let chance = chance(weights, *terms);
                rise += (f64::from(*is_right) - chance) * terms[at];
                bend += chance * (1.0 - chance) * terms[at] * terms[at];
            }
            weights[at] = (weights[at] + (rise / bend).clamp(-0.25, 0.25)).max(least[at]);
        }
        weights[2] -= at_means(weights);
        let [slope, tagger_slope, offset] = weights.map(|weight| (weight * 1000.0).round() / 1000.0);
        Self { slope, tagger_slope, offset }
    }

    fn at(self, opinions: Opinions) -> f32 {
        chance(self.weights(), terms(opinions)) as f32
    }

    fn weights(self) -> [f64; 3] {
        [self.slope, self.tagger_slope, self.offset]
    }
}

fn terms([model, tagger]: Opinions) -> [f64; 3] {
    let log_odds = |confidence: f32| {
        let confidence = f64::from(confidence).clamp(1e-4, 1.0 - 1e-4);
        (confidence / (1.0 - confidence)).ln()
    };
    [model.map_or(0.0, log_odds), tagger.map_or(0.0, log_odds), 1.0]
}

fn chance(weights: [f64; 3], terms: [f64; 3]) -> f64 {
    1.0 / (1.0 + (-weights.iter().zip(terms).map(|(weight, term)| weight * term).sum::<f64>()).exp())
}

#[test]
fn a_curve_gives_the_share_that_was_right() {
    let group = |model, tagger, right| (0..400).map(move |at| ([Some(model), tagger], at < right));
    let is_near =
        |chance: Option<f32>, share: f32| chance.is_some_and(|chance| (chance - share).abs() < 0.01);
    let curves = Curves::fit(&Vec::from_iter(group(0.6, None, 120).chain(group(0.99, None, 360))), &[]);
    assert!(
        is_near(curves.chance(Some(0.6), None), 0.3) && is_near(curves.chance(Some(0.99), Some(0.1)), 0.9)
    );
    // Confidence that misleads is flattened, and never turned round.
    let curves = Curves::fit(&Vec::from_iter(group(0.6, None, 360).chain(group(0.99, None, 120))), &[]);
    assert!(curves.chance(Some(0.6), None) < curves.chance(Some(0.99), None));
    // The model is as sure of both groups, and only the tagger tells them apart.
    let curves =
        Curves::fit(&Vec::from_iter(group(0.9, Some(0.1), 80).chain(group(0.9, Some(0.8), 380))), &[]);
    assert!(
        is_near(curves.chance(Some(0.9), Some(0.1)), 0.2)
            && is_near(curves.chance(Some(0.9), Some(0.8)), 0.95)
    );
    assert!(is_near(Curves::fit(&[], &[]).chance(Some(0.7), Some(0.1)), 0.7));
}
