//! Makes lines of a page's glyphs. A PDF has no words or lines, only positions.

use super::glyphs::Glyph;
use std::collections::HashMap;

/// Gaps, as shares of the size of the font: between a glyph and its copy, between words, and between cells.
const COPY_GAP: f64 = 0.06;
const WORD_GAP: f64 = 0.15;
const CELL_GAP: f64 = 1.0;
/// Lines that are further apart are in different paragraphs.
const PARAGRAPH_GAP: f64 = 2.0;
/// A run of this many sizes of its font is a line of prose, and no cell.
const PROSE_WIDTH: f64 = 14.0;
/// With this many lines of prose beside each other, a page has columns.
const COLUMN_LINES: usize = 5;

pub fn text(mut glyphs: Vec<Glyph>) -> String {
    drop_copies(&mut glyphs);
    glyphs.sort_by_key(|glyph| glyph.direction);
    let runs = runs(glyphs);
    let texts = runs.chunk_by(|one, next| one.direction == next.direction).map(|runs| {
        let mut by_place: Vec<&Glyph> = runs.iter().collect();
        by_place.sort_by(|one, other| one.baseline.total_cmp(&other.baseline));
        let mut rows = lines(by_place);
        rows.iter_mut().for_each(|row| row.sort_by(|one, other| one.start.total_cmp(&other.start)));
        // The cells of a table or a form may be drawn in any order. Columns of prose are drawn as they are read.
        let has_columns = rows.iter().filter(|row| is_prose_beside_prose(row)).count() >= COLUMN_LINES;
        write(&if has_columns { lines(runs.iter().collect()) } else { rows })
    });
    texts.collect::<Vec<_>>().join("\n\n")
}

/// Bold is often made by drawing each glyph twice, or by filling it and then stroking it.
fn drop_copies(glyphs: &mut Vec<Glyph>) {
    let mut drawn = HashMap::new();
    glyphs.retain(|glyph| {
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

fn is_level(one: &Glyph, other: &Glyph) -> bool {
    one.direction == other.direction && (one.baseline - other.baseline).abs() < one.size.max(other.size) / 2.0
}

/// Joins glyphs that were drawn one after another, up to a wide gap.
fn runs(glyphs: Vec<Glyph>) -> Vec<Glyph> {
    let mut runs = Vec::<Glyph>::new();
    let mut has_space = false;
    for mut glyph in glyphs {
        glyph.text.retain(|char| !char.is_control());
        if glyph.text.trim().is_empty() {
            has_space = true;
            continue;
        }
        let has_space = std::mem::take(&mut has_space);
        let gap = |run: &Glyph| (glyph.start - run.end) / run.size.max(glyph.size);
        match runs.last_mut().filter(|run| is_level(run, &glyph) && (-0.4..CELL_GAP).contains(&gap(run))) {
            Some(run) => {
                // A footnote's mark or a power must not become one more digit of a number.
                let is_power = run.baseline - glyph.baseline > run.size / 5.0
                    && run.text.ends_with(char::is_numeric)
                    && glyph.text.starts_with(char::is_numeric);
                let between = if has_space || gap(run) > WORD_GAP {
                    " "
                } else if is_power {
                    "^"
                } else {
                    ""
                };
                run.text.extend([between, &glyph.text]);
                run.end = glyph.end;
                if is_power || glyph.size > run.size {
                    run.baseline = glyph.baseline;
                    run.size = run.size.max(glyph.size);
                }
            }
            None => runs.push(glyph),
        }
    }
    runs
}

fn lines(runs: Vec<&Glyph>) -> Vec<Vec<&Glyph>> {
    let mut lines: Vec<Vec<&Glyph>> = Vec::new();
    for run in runs {
        match lines.last_mut().filter(|line| is_level(line[0], run)) {
            Some(line) => line.push(run),
            None => lines.push(vec![run]),
        }
    }
    lines
}

fn is_prose_beside_prose(row: &[&Glyph]) -> bool {
    (2..=3).contains(&row.len()) && row.iter().all(|run| run.end - run.start > PROSE_WIDTH * run.size)
}

fn write(lines: &[Vec<&Glyph>]) -> String {
    let mut text = String::new();
    let mut above = None::<&Glyph>;
    for line in lines {
        if let Some(above) = above.replace(line[0]) {
            let is_apart =
                (line[0].baseline - above.baseline).abs() > PARAGRAPH_GAP * above.size.max(line[0].size);
            text += if is_apart { "\n\n" } else { "\n" };
        }
        text += &line[0].text;
        for [before, run] in line.array_windows() {
            let gap = (run.start - before.end) / run.size;
            text.extend([
                if gap.abs() <= WORD_GAP {
                    ""
                } else if gap < CELL_GAP {
                    " "
                } else {
                    "  "
                },
                &run.text,
            ]);
        }
    }
    text
}
