//! Precision against recall. Each extractor is a dot, and one with confidence has a line for higher minimums.

use crate::report::Results;
use anyhow::Result;
use plotters::prelude::*;
use std::ops::Range;
use std::path::Path;

/// A precision over fewer values is mostly noise.
const LEAST_VALUES: usize = 20;

pub fn draw(path: &Path, all: &[Results]) -> Result<()> {
    let area = SVGBackend::new(path, (720, 480)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(16)
        .set_left_and_bottom_label_area_size(48)
        .build_cartesian_2d(0.0..100.0, 0.0..100.0)?;
    let font = ("sans-serif", 16);
    let whole = |figure: &f64| format!("{figure:.0}");
    let mut mesh = chart.configure_mesh();
    mesh.x_desc("Recall, %").y_desc("Precision, %").max_light_lines(0).label_style(font);
    mesh.x_label_formatter(&whole).y_label_formatter(&whole).draw()?;
    let place = |one: &Results| chart.backend_coord(&(one.score().recall(), one.score().precision()));
    let dots: Vec<_> = all.iter().map(place).collect();
    let mut taken: Vec<Area> = dots.iter().map(|(x, y)| [x - 4..x + 4, y - 4..y + 4]).collect();
    for (one, at) in all.iter().zip(dots) {
        let score = one.score();
        let line = line(one);
        let colour = if line.is_empty() { RGBColor(90, 90, 90) } else { RGBColor(0, 100, 200) };
        chart.draw_series(LineSeries::new(line, colour.mix(0.5).stroke_width(2)))?;
        let offset = free_side(at, 8 * one.name.len() as i32, &mut taken);
        let dot =
            EmptyElement::at((score.recall(), score.precision())) + Circle::new((0, 0), 4, colour.filled());
        chart.draw_series([dot + Text::new(one.name.clone(), offset, font.into_font().color(&colour))])?;
    }
    Ok(area.present()?)
}

/// Pixels across, and down.
type Area = [Range<i32>; 2];

/// Where a dot's label covers nothing else: to its right, to its left, above it or below it.
fn free_side((x, y): (i32, i32), width: i32, taken: &mut Vec<Area>) -> (i32, i32) {
    let area = |(across, down)| [x + across..x + across + width, y + down..y + down + 14];
    let meet =
        |one: &Area, other: &Area| one.iter().zip(other).all(|(a, b)| a.start < b.end && b.start < a.end);
    let sides = [(8, -6), (-8 - width, -6), (-width / 2, -24), (-width / 2, 10)];
    let is_free = |side: &(i32, i32)| !taken.iter().any(|other| meet(&area(*side), other));
    let side = sides.into_iter().find(is_free).unwrap_or(sides[0]);
    taken.push(area(side));
    side
}

fn line(results: &Results) -> Vec<(f64, f64)> {
    let mut values: Vec<_> = results.outcomes().flat_map(|outcome| outcome.returned.clone()).collect();
    values.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut right = 0.0;
    let expected = results.score().expected();
    let point = |(given, (_, is_right)): (u32, (f32, bool))| {
        right += f64::from(is_right);
        (100.0 * right / expected, 100.0 * right / f64::from(given))
    };
    (1..).zip(values).map(point).skip(LEAST_VALUES).collect()
}
