//! Takes columns of prose apart, which are read one after the other. The columns of a table are read across.

use super::line::{self, Line};
use super::rules::Rules;
use super::run::Run;
use std::collections::HashMap;
use std::ops::Range;

/// A narrower run, in ems, is no line of prose.
const MIN_WIDTH: f64 = 10.0;
const MIN_LINES: usize = 3;
/// A wider gap across all columns ends them.
const MAX_GAP: f64 = 4.0;
const MAX_COLUMNS: usize = 8;

/// Gives regions that are each read from the top down.
pub fn in_reading_order(lines: Vec<Line>, rules: &Rules) -> Vec<Vec<Line>> {
    let mut regions = Vec::new();
    let mut waiting = vec![(lines, 1)];
    while let Some((mut lines, columns)) = waiting.pop() {
        let Some((range, gutter)) = find_gutter(&lines).filter(|_| columns < MAX_COLUMNS) else {
            regions.push(lines);
            continue;
        };
        let below = lines.split_off(range.end);
        let runs = lines.drain(range.start..).flat_map(|line| line.cells);
        let (left, right) = runs.partition(|run| run.start < gutter);
        regions.push(lines);
        waiting.push((below, columns));
        waiting.push((line::lines(right, rules), columns + 1));
        waiting.push((line::lines(left, rules), columns + 1));
    }
    regions
}

/// The first lines that have prose on both sides of a strip that none of them crosses, and the place of the strip.
fn find_gutter(lines: &[Line]) -> Option<(Range<usize>, f64)> {
    let mut tried_up_to = HashMap::new();
    for (at, line) in lines.iter().enumerate() {
        for run in line.cells.iter().filter(|run| is_prose(run)) {
            let gutter = run.start - run.size / 2.0;
            let tried = tried_up_to.entry((gutter / run.size) as i64).or_insert(0);
            if at < *tried {
                continue;
            }
            let is_clear = |line: &Line| !line.cells.iter().any(|run| run.start < gutter && gutter < run.end);
            let above = lines[..=at].array_windows().rev();
            let below = lines[at..].array_windows();
            let start =
                at - above.take_while(|[line, next]| is_clear(line) && line.gap_to(next) < MAX_GAP).count();
            let end = at
                + 1
                + below.take_while(|[last, line]| is_clear(line) && line.gap_to(last) < MAX_GAP).count();
            *tried = end;
            let runs = lines[start..end].iter().flat_map(|line| &line.cells);
            let (left, right): (Vec<&Run>, Vec<&Run>) = runs.partition(|run| run.start < gutter);
            if flows(&left) && flows(&right) {
                return Some((start..end, gutter));
            }
        }
    }
    None
}

fn is_prose(run: &Run) -> bool {
    run.end - run.start > MIN_WIDTH * run.size
}

/// Most lines of prose are long, and many go on with a sentence. A cell or a line of an address starts anew.
fn flows(runs: &[&Run]) -> bool {
    let long = runs.iter().filter(|run| is_prose(run)).count();
    let goes_on =
        |run: &&&Run| run.text.starts_with(|first: char| first.is_alphabetic() && !first.is_uppercase());
    long >= MIN_LINES && long * 5 >= runs.len() * 3 && runs.iter().filter(goes_on).count() * 4 >= runs.len()
}
