//! The numbers in a text.

pub struct Figure {
    pub value: f64,
    decimals: i32,
}

/// Reads `126,800` and `12.5`, without their signs. What it cannot read is equal to nothing.
pub fn figures(text: &str) -> impl Iterator<Item = Figure> {
    let runs = text.split(|char: char| !char.is_ascii_digit() && !matches!(char, ',' | '.'));
    runs.map(|run| run.trim_matches([',', '.'])).filter(|run| !run.is_empty()).map(|run| Figure {
        value: run.replace(',', "").parse().unwrap_or(f64::NAN),
        decimals: run.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32),
    })
}

impl Figure {
    /// Whether it is that value, as far as it is written out.
    pub fn states(&self, value: f64) -> bool {
        (self.value - value).abs() <= 0.5 * 10_f64.powi(-self.decimals)
    }

    /// Averages and percentages need these, and no tool gives them.
    pub fn is_constant(&self) -> bool {
        self.decimals == 0 && (self.value <= 12.0 || self.value == 100.0)
    }
}
