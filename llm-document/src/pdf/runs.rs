//! Joins glyphs into runs of words. A PDF has no words, only positions.

use super::glyph::Glyph;
use crate::layout::{Rules, Run, SEAM_GAP, WORD_GAP};
use crate::script::{Script, Scripts};
use std::collections::HashMap;

/// Gaps, in ems: the most between a glyph and its copy, and the most that two letters of a word overlap.
const COPY_GAP: f64 = 0.06;
const MAX_OVERLAP: f64 = 0.4;
/// The least between two cells. A space that is drawn may be stretched further, to justify a line.
const CELL_GAP: f64 = 0.7;
const CELL_GAP_WITH_SPACE: f64 = 1.0;
/// The least between two cells with no space between them, on a page that draws its spaces.
const BARE_CELL_GAP: f64 = 0.2;

pub fn of(mut glyphs: Vec<Glyph>, rules: &Rules) -> Vec<Run> {
    drop_copies(&mut glyphs);
    drop_struck(&mut glyphs, rules);
    let mut runs = Vec::<Run>::new();
    let mut scripts = Scripts::default();
    let mut has_space = false;
    let draws_spaces = draws_spaces(&glyphs);
    for Glyph { run: mut glyph, .. } in glyphs {
        glyph.text.retain(|char| !char.is_control());
        if glyph.text.trim().is_empty() {
            has_space = true;
            continue;
        }
        let has_space = std::mem::take(&mut has_space);
        glyph.cell_gap = (draws_spaces && !has_space).then_some(BARE_CELL_GAP);
        let widest = if has_space { CELL_GAP_WITH_SPACE } else { glyph.cell_gap.unwrap_or(CELL_GAP) };
        let goes_on = |run: &&mut Run| {
            let gap = run.gap_to(&glyph);
            let is_raised =
                (0.0..run.size * 0.7).contains(&(run.baseline - glyph.baseline)) && gap < WORD_GAP;
            (run.is_level_with(&glyph) || (is_raised && run.direction == glyph.direction))
                && (-MAX_OVERLAP..widest).contains(&gap)
                && !(gap > WORD_GAP && rules.stand_between(run, &glyph))
        };
        match runs.last_mut().filter(goes_on) {
            Some(run) => {
                let separator = scripts.separator(&glyph.text, script(run, &glyph));
                let is_apart = has_space || run.gap_to(&glyph) > WORD_GAP;
                // A run that starts with a raised mark only now finds its baseline.
                let follows_mark = glyph.size > run.size && glyph.baseline - run.baseline > glyph.size / 5.0;
                let is_apart = is_apart || (follows_mark && run.text.ends_with(char::is_numeric));
                run.append(if is_apart { " " } else { separator }, &glyph);
            }
            None => {
                scripts = Scripts::default();
                scripts.separator(&glyph.text, Script::Normal);
                // Programs draw cell by cell, so text that is drawn after a jump to another line starts one.
                let is_jump = runs.last().is_some_and(|run| !run.is_level_with(&glyph));
                glyph.cell_gap = glyph.cell_gap.or(is_jump.then_some(SEAM_GAP));
                glyph.order = runs.len();
                runs.push(glyph);
            }
        }
    }
    runs
}

/// Whether nearly all words are parted by a drawn space. Some programs only leave a gap.
fn draws_spaces(glyphs: &[Glyph]) -> bool {
    let is_bare_gap = |[one, next]: &&[Glyph; 2]| {
        // Only a gap between letters counts, since the cells of a table may stand as close as words.
        let is_letter = |glyph: &Glyph| glyph.run.text.starts_with(char::is_alphabetic);
        is_letter(one)
            && is_letter(next)
            && one.run.is_level_with(&next.run)
            && (WORD_GAP..CELL_GAP).contains(&one.run.gap_to(&next.run))
    };
    let bare_gaps = glyphs.array_windows().filter(is_bare_gap).count();
    glyphs.iter().filter(|glyph| glyph.is_blank()).count() > bare_gaps * 3
}

fn script(run: &Run, glyph: &Run) -> Script {
    match (run.baseline - glyph.baseline) / run.size {
        0.2.. => Script::Super,
        ..-0.1 if glyph.size < run.size => Script::Sub,
        _ => Script::Normal,
    }
}

/// Bold is often made by drawing each glyph twice, or by filling it and then stroking it.
fn drop_copies(glyphs: &mut Vec<Glyph>) {
    let mut drawn = HashMap::new();
    glyphs.retain(|Glyph { run: glyph, .. }| {
        // The page is cut into small squares, and a copy is in the square of its original or in the next.
        let [x, y] = [glyph.start, glyph.baseline].map(|at| (at / glyph.size / COPY_GAP) as i32);
        let key = |x, y| (glyph.text.chars().next(), glyph.direction, x, y);
        let mut near = (-1..=1)
            .flat_map(|right| (-1..=1).map(move |down| key(x.saturating_add(right), y.saturating_add(down))));
        let is_copy =
            near.any(|key| drawn.get(&key).is_some_and(|size: &f64| (size / glyph.size - 1.0).abs() < 0.01));
        drawn.insert(key(x, y), glyph.size);
        !is_copy
    });
}

/// A line strikes text out if it starts and ends with that text. One that only happens to cross it does not.
fn drop_struck(glyphs: &mut Vec<Glyph>, rules: &Rules) {
    let crossing: Vec<Option<usize>> = glyphs.iter().map(|glyph| rules.through(&glyph.run)).collect();
    let mut extents = HashMap::<usize, (f64, f64)>::new();
    for (Glyph { run, .. }, rule) in glyphs.iter().zip(&crossing) {
        if let Some(rule) = rule {
            let (start, end) = extents.entry(*rule).or_insert((run.start, run.end));
            *start = start.min(run.start);
            *end = end.max(run.end);
        }
    }
    let mut crossing = crossing.into_iter();
    glyphs.retain(|glyph| {
        let Some(index) = crossing.next().flatten() else { return true };
        let rule = rules.horizontal(index);
        let (start, end) = extents[&index];
        (rule.from - start).abs().max((rule.to - end).abs()) > glyph.run.size / 2.0
    });
}
