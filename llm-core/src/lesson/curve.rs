//! Turns a model's confidence into the chance that a value is right, by logistic regression.

use serde::{Deserialize, Serialize};

/// A straight line between the log-odds of the two. It always rises, so it keeps the order of values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub(super) slope: f64,
    pub(super) offset: f64,
}

/// Where a few values say little, the model is taken at its word. This is how hard that pulls.
const PULL: f64 = 0.5;
const LEAST_SLOPE: f64 = 0.1;

impl Curve {
    /// From confidences, each with whether its value was right.
    pub(super) fn fit(values: &[(f32, bool)]) -> Self {
        let mut curve = Self { slope: 1.0, offset: 0.0 };
        // Each step is Newton's for one of the two, and is kept short so that it cannot overshoot.
        for step in 0..400 {
            let is_slope = step % 2 == 1;
            let (mut rise, mut bend) =
                (PULL * if is_slope { 1.0 - curve.slope } else { -curve.offset }, PULL);
            for &(confidence, is_right) in values {
                let (chance, weight) =
                    (f64::from(curve.at(confidence)), if is_slope { log_odds(confidence) } else { 1.0 });
                rise += (f64::from(is_right) - chance) * weight;
                bend += chance * (1.0 - chance) * weight * weight;
            }
            let change = (rise / bend).clamp(-0.25, 0.25);
            if is_slope {
                curve.slope = (curve.slope + change).max(LEAST_SLOPE);
            } else {
                curve.offset += change;
            }
        }
        let rounded = |number: f64| (number * 1000.0).round() / 1000.0;
        Self { slope: rounded(curve.slope), offset: rounded(curve.offset) }
    }

    pub fn at(self, confidence: f32) -> f32 {
        (1.0 / (1.0 + (-self.slope * log_odds(confidence) - self.offset).exp())) as f32
    }
}

fn log_odds(confidence: f32) -> f64 {
    let confidence = f64::from(confidence).clamp(1e-4, 1.0 - 1e-4);
    (confidence / (1.0 - confidence)).ln()
}

#[test]
fn a_curve_gives_the_share_that_was_right() {
    let group = |confidence, right| (0..400).map(move |at| (confidence, at < right));
    let curve = Curve::fit(&Vec::from_iter(group(0.6, 120).chain(group(0.99, 360))));
    assert!((curve.at(0.6) - 0.3).abs() < 0.01 && (curve.at(0.99) - 0.9).abs() < 0.01, "{curve:?}");
    // Confidence that misleads is flattened, and never turned round.
    let curve = Curve::fit(&Vec::from_iter(group(0.6, 360).chain(group(0.99, 120))));
    assert!(curve.at(0.6) < curve.at(0.99));
    assert_eq!(Curve::fit(&[]), Curve { slope: 1.0, offset: 0.0 });
}
