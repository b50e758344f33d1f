//! The straight lines that a page draws.

use super::run::Run;

/// A vertical line at `x = at`, or a horizontal one at `y = at`.
pub struct Rule {
    pub at: f64,
    pub from: f64,
    pub to: f64,
}

#[derive(Default)]
pub struct Rules {
    vertical: Vec<Rule>,
    horizontal: Vec<Rule>,
}

impl Rules {
    pub fn new(mut vertical: Vec<Rule>, mut horizontal: Vec<Rule>) -> Self {
        vertical.sort_by(|one, other| one.at.total_cmp(&other.at));
        horizontal.sort_by(|one, other| one.at.total_cmp(&other.at));
        Self { vertical, horizontal }
    }

    /// Whether the border of a cell stands between two runs on a line.
    pub fn stand_between(&self, left: &Run, right: &Run) -> bool {
        // The boxes of a form that each hold one letter are no cells.
        let is_letter = right.text.chars().count() == 1 && left.text.chars().count() == 1;
        let middle = left.baseline - left.size / 3.0;
        let mut between = within(&self.vertical, left.end, right.start);
        left.direction == 0 && !is_letter && between.any(|rule| (rule.from..rule.to).contains(&middle))
    }

    /// Whether a line passes over a run, and under the baseline `above`.
    pub fn lie_over(&self, run: &Run, above: f64) -> bool {
        let middle = run.start.midpoint(run.end);
        // A line that is nearer to the baseline underlines.
        let mut between = within(&self.horizontal, above + run.size / 6.0, run.baseline - run.size / 2.0);
        between.any(|rule| (rule.from..rule.to).contains(&middle))
    }

    /// A line through the middle of a run.
    pub fn through(&self, run: &Run) -> Option<usize> {
        let top = run.baseline - run.size * 0.45;
        let first = self.horizontal.partition_point(|rule| rule.at < top);
        let middle = run.start.midpoint(run.end);
        let mut near = within(&self.horizontal, top, run.baseline - run.size * 0.15);
        near.position(|rule| run.direction == 0 && (rule.from..rule.to).contains(&middle))
            .map(|at| first + at)
    }

    pub fn horizontal(&self, index: usize) -> &Rule {
        &self.horizontal[index]
    }
}

fn within(sorted: &[Rule], low: f64, high: f64) -> impl Iterator<Item = &Rule> {
    // A dense drawing must not make each look-up long.
    const MOST: usize = 256;
    let first = sorted.partition_point(|rule| rule.at < low);
    sorted[first..].iter().take(MOST).take_while(move |rule| rule.at <= high)
}
