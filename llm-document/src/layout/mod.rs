//! Makes paragraphs, headings and tables of text that has only positions, as a PDF or a scan has.
//!
//! Runs of text become lines. Columns of prose are taken apart, and what then stands in columns is a table. Lengths
//! are in ems, which are sizes of the font.

mod columns;
mod line;
mod prose;
mod rows;
mod rules;
mod run;
mod table;

pub use rules::{Rule, Rules};
pub use run::{Run, WORD_GAP};

use crate::block::Block;
use crate::error::Result;
use crate::limits::{Limit, Quota};
use columns::Columns;
use line::Line;

/// Lines that are further apart are in different paragraphs.
const PARAGRAPH_GAP: f64 = 2.0;
/// How much larger than most of the page a heading is, and a title.
const HEADING_SCALE: f64 = 1.25;
const TITLE_SCALE: f64 = 1.6;
const MAX_HEADING_CHARS: usize = 100;
/// Finding columns takes more than linear time in the runs of one page.
const RUNS: Limit = Limit::new(50_000, "pieces of text on one page");

/// Lays out the pages of one document, in order.
pub struct Layout<'q> {
    cells: &'q Quota,
    /// Those of the last wide table. A table that goes on over a page keeps them, even if it leaves one empty there.
    carried: Option<Columns>,
}

impl<'q> Layout<'q> {
    pub fn new(cells: &'q Quota) -> Self {
        Self { cells, carried: None }
    }

    /// Text that runs in another direction than most, such as a watermark, comes last.
    pub fn page(&mut self, mut runs: Vec<Run>, rules: &Rules) -> Result<Vec<Block>> {
        RUNS.check(runs.len())?;
        let body_size = body_size(&runs);
        runs.sort_by_key(|run| run.direction);
        let mut directions: Vec<&[Run]> =
            runs.chunk_by(|one, next| one.direction == next.direction).collect();
        directions
            .sort_by_key(|runs| std::cmp::Reverse(runs.iter().map(|run| run.text.len()).sum::<usize>()));
        let carried = self.carried.take();
        let no_rules = Rules::default();
        let mut blocks = Vec::new();
        for runs in directions {
            let rules = if runs[0].direction == 0 { rules } else { &no_rules };
            for lines in prose::in_reading_order(line::lines(runs.to_vec(), rules), rules) {
                self.region(&lines, rules, carried.as_ref(), body_size, &mut blocks)?;
            }
        }
        Ok(blocks)
    }

    fn region(
        &mut self,
        lines: &[Line],
        rules: &Rules,
        carried: Option<&Columns>,
        body_size: f64,
        blocks: &mut Vec<Block>,
    ) -> Result<()> {
        let mut at = 0;
        while let Some(line) = lines.get(at) {
            if let Some(table) = table::at_start(&lines[at..], carried) {
                self.cells.spend(table.lines.len() * table.columns.len())?;
                blocks.push(Block::Table(rows::of(table.lines, &table.columns, rules)));
                at += table.lines.len();
                if table.columns.len() > 2 {
                    self.carried = Some(table.columns);
                }
                continue;
            }
            let text = line.text();
            let is_near = at > 0 && line.gap_to(&lines[at - 1]) <= PARAGRAPH_GAP;
            let scale = line.size / body_size;
            let is_heading =
                scale >= HEADING_SCALE && line.cells.len() == 1 && text.chars().count() <= MAX_HEADING_CHARS;
            match blocks.last_mut() {
                _ if is_heading => {
                    blocks.push(Block::Heading(if scale >= TITLE_SCALE { 1 } else { 2 }, text))
                }
                Some(Block::Paragraph(above)) if is_near => above.extend(["\n", &text]),
                _ => blocks.push(Block::Paragraph(text)),
            }
            at += 1;
        }
        Ok(())
    }
}

/// The size that two thirds of the text do not pass. The median would make headings of the body, if there is much
/// small print.
fn body_size(runs: &[Run]) -> f64 {
    let mut sizes: Vec<f64> = runs.iter().flat_map(|run| run.text.chars().map(|_| run.size)).collect();
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len() * 2 / 3).copied().unwrap_or(1.0)
}
