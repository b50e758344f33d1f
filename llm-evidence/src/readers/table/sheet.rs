//! One grid, with all that is known of it before any model has read it, and how much of it a model has been shown.

use super::figures::Figures;
use super::grid::Grid;
use super::sample::{self, Feature, Features};
use super::source::Cells;
use std::ops::Range;

/// A table is shortened only if that hides one byte in this many. If it proves to be no list, the text is read again.
const BYTES_PER_HIDDEN: usize = 8;

pub struct Sheet<'t> {
    pub grid: Grid<'t>,
    pub figures: Figures,
    features: Features,
    /// Whether the first question leaves some of its rows out.
    pub is_shortened: bool,
    /// For each row, whether the first question shows it.
    pub is_sampled: Vec<bool>,
    /// For each row, how many questions have asked for it.
    pub showings: Vec<u8>,
}

impl<'t> Sheet<'t> {
    pub fn new(grid: Grid<'t>, may_shorten: bool) -> Self {
        let figures = Figures::of(&grid);
        let features = Features::of(&grid, &figures);
        let mut sheet = Self {
            grid,
            figures,
            features,
            is_shortened: false,
            is_sampled: Vec::new(),
            showings: Vec::new(),
        };
        sheet.start(may_shorten);
        sheet
    }

    pub fn start(&mut self, may_shorten: bool) {
        self.is_sampled = sample::choose(&self.grid, &self.figures, &self.features);
        let others = self.grid.rows.iter().zip(&self.is_sampled).filter(|(_, is_sampled)| !**is_sampled);
        let hidden: usize = others.map(|(row, _)| row.line.len()).sum();
        self.is_shortened = may_shorten && hidden * BYTES_PER_HIDDEN >= self.grid.text.len();
        if !self.is_shortened {
            self.is_sampled.fill(true);
        }
        self.showings = self.is_sampled.iter().map(|is_sampled| u8::from(*is_sampled)).collect();
    }

    pub fn sampled_rows(&self) -> Vec<usize> {
        (0..self.grid.rows.len()).filter(|row| self.is_sampled[*row]).collect()
    }

    pub fn has_header(&self) -> bool {
        (0..self.grid.width).all(|column| self.figures.in_cell(0, column).is_empty())
    }

    /// A few lines of labels and amounts, as on a till receipt, look alike whether they are items or not.
    pub fn may_be_a_list(&self) -> bool {
        self.has_header() || self.grid.rows.len() > sample::SHORT
    }

    pub fn cells(&self) -> Cells<'_> {
        Cells { grid: &self.grid, figures: &self.figures }
    }

    pub fn features_of(&self, row: usize) -> Vec<Feature> {
        self.features.of_row(&self.grid, &self.figures, row)
    }

    /// The lines to leave out of a question.
    pub fn hidden(&self, is_shown: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let rows = self.grid.rows.iter().enumerate().filter(|(at, _)| !is_shown(*at));
        rows.map(|(_, row)| &row.line).chain(&self.grid.repeated_lines).cloned().collect()
    }

    /// Likewise for a question about some rows, which come with the header and with the lines that they need.
    pub fn hidden_but(&self, rows: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
        let mut is_shown = vec![false; self.grid.rows.len()];
        for row in rows {
            is_shown[0] = true;
            is_shown[sample::with_context(&self.grid, row)].fill(true);
        }
        self.hidden(|row| is_shown[row])
    }
}
