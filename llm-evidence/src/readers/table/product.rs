//! Finds the column that two others multiply to. Arithmetic knows an amount from a price in any language.

use super::source::Cells;

/// How much of a table is searched.
const MAX_ROWS: usize = 50;
const MAX_COLUMNS: usize = 12;
/// A price may be printed with fewer places than it was multiplied with.
const TOLERANCE: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct Product {
    pub column: usize,
    pub factors: [usize; 2],
}

impl Product {
    /// The last such column, if any is a product in most rows.
    pub fn find(cells: Cells<'_>) -> Option<Self> {
        let has_numbers = |column: &usize| rows(cells).any(|row| cells.figures.size(row, *column).is_some());
        let columns = Vec::from_iter((0..cells.grid.width).filter(has_numbers).take(MAX_COLUMNS));
        let mut all = Vec::new();
        for &column in columns.iter().rev() {
            for (at, &one) in columns.iter().enumerate() {
                all.extend(columns[at + 1..].iter().map(|&other| Self { column, factors: [one, other] }));
            }
        }
        all.into_iter()
            .find(|product| !product.factors.contains(&product.column) && product.mostly_holds(cells))
    }

    fn mostly_holds(self, cells: Cells<'_>) -> bool {
        let holds = Vec::from_iter(rows(cells).filter_map(|row| self.holds(cells, row)));
        holds.iter().filter(|holds| **holds).count() * 2 > holds.len()
    }

    /// `None` if the row shows nothing. With a factor of 1 or 0, either of the other two could be the product.
    fn holds(self, cells: Cells<'_>, row: usize) -> Option<bool> {
        let product = cells.figures.size(row, self.column)?;
        let factor = |column| cells.figures.size(row, column).filter(|size| *size != 0.0 && *size != 1.0);
        let computed = factor(self.factors[0])? * factor(self.factors[1])?;
        Some((product - computed).abs() <= product.abs() * TOLERANCE)
    }
}

fn rows(cells: Cells<'_>) -> impl Iterator<Item = usize> {
    (1..cells.grid.rows.len()).take(MAX_ROWS)
}
