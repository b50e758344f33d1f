//! Makes paragraphs, headings and tables of text that has only positions, as a PDF or a scan has.
//!
//! Runs of text become lines. Columns of prose are taken apart, and what then stands in columns is a table. Lengths
//! are in ems, which are sizes of the font.

mod columns;
mod line;
mod pages;
mod prose;
mod rows;
mod rules;
mod run;
mod table;

pub use rules::{Rule, Rules};
pub use run::{Run, SEAM_GAP, WORD_GAP};

use crate::block::Block;
use crate::error::Result;
use crate::limits::{Limit, Quota};
use columns::Columns;
use line::Line;
use table::{Table, WRAP_GAP};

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
    /// The columns of each table on the last page. One that goes on keeps them, even if it then leaves one empty.
    carried: Vec<Columns>,
}

impl<'q> Layout<'q> {
    pub fn new(cells: &'q Quota) -> Self {
        Self { cells, carried: Vec::new() }
    }

    /// Adds the blocks of a page to a document. Text that runs in another direction than most, such as a watermark, comes last.
    pub fn page(&mut self, mut runs: Vec<Run>, rules: &Rules, document: &mut Vec<Block>) -> Result<()> {
        RUNS.check(runs.len())?;
        let body_size = body_size(&runs);
        runs.sort_by_key(|run| run.direction);
        let mut directions: Vec<&[Run]> =
            runs.chunk_by(|one, next| one.direction == next.direction).collect();
        directions
            .sort_by_key(|runs| std::cmp::Reverse(runs.iter().map(|run| run.text.len()).sum::<usize>()));
        let carried = std::mem::take(&mut self.carried);
        let no_rules = Rules::default();
        let mut blocks = Vec::new();
        for runs in directions {
            let rules = if runs[0].direction == 0 { rules } else { &no_rules };
            for lines in prose::in_reading_order(line::lines(runs.to_vec(), rules), rules) {
                self.region(&lines, rules, &carried, body_size, &mut blocks)?;
            }
        }
        pages::join_split_row(document, &mut blocks);
        document.extend(blocks);
        Ok(())
    }

    fn region(
        &mut self,
        lines: &[Line],
        rules: &Rules,
        carried: &[Columns],
        body_size: f64,
        blocks: &mut Vec<Block>,
    ) -> Result<()> {
        let mut done = 0;
        for Table { lines: range, header_lines, columns } in table::find(lines, carried) {
            paragraphs(&lines[done..range.start], body_size, blocks);
            done = range.end;
            self.cells.spend(range.len() * columns.len())?;
            let (header, body) = lines[range].split_at(header_lines);
            blocks.push(Block::Table(rows::of(header, body, &columns, rules)));
            self.carried.push(columns);
        }
        paragraphs(&lines[done..], body_size, blocks);
        Ok(())
    }
}

fn paragraphs(lines: &[Line], body_size: f64, blocks: &mut Vec<Block>) {
    for (at, line) in lines.iter().enumerate() {
        let text = line.text();
        let scale = line.size / body_size;
        let is_heading =
            scale >= HEADING_SCALE && line.cells.len() == 1 && text.chars().count() <= MAX_HEADING_CHARS;
        let level = if scale >= TITLE_SCALE { 1 } else { 2 };
        let above = lines[..at].last().filter(|above| line.gap_to(above) <= PARAGRAPH_GAP);
        let wraps = above.is_some_and(|above| above.size == line.size && line.gap_to(above) <= WRAP_GAP);
        match blocks.last_mut() {
            Some(Block::Heading(_, words)) if is_heading && wraps => words.extend([" ", &text]),
            _ if is_heading => blocks.push(Block::Heading(level, text)),
            Some(Block::Paragraph(words)) if above.is_some() => words.extend(["\n", &text]),
            _ => blocks.push(Block::Paragraph(text)),
        }
    }
}

/// The size that two thirds of the text do not pass. The median would make headings of the body, if there is much
/// small print.
fn body_size(runs: &[Run]) -> f64 {
    let mut sizes: Vec<f64> = runs.iter().flat_map(|run| run.text.chars().map(|_| run.size)).collect();
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len() * 2 / 3).copied().unwrap_or(1.0)
}
