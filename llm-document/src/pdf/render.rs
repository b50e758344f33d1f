//! Makes a picture of a page.

use super::drawing;
use crate::error::{Error, Result};
use crate::layout::Run;
use crate::limits;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::Rect;
use hayro_interpret::{InterpreterCache, InterpreterSettings, InterpreterWarning};
use image::{GrayImage, Luma, RgbImage};
use std::sync::{Arc, OnceLock};

/// 300 dots an inch, which Tesseract is made for.
const PIXELS_PER_POINT: f64 = 300.0 / 72.0;
/// Some scanners make a point of each pixel, and so a page as large as a door.
const MAX_SIDE: f64 = 5_000.0;

/// The page in colour, with at most `max_side` pixels on its longer side.
pub fn picture<'p>(page: &'p Page<'p>, max_side: u32) -> Result<RgbImage> {
    // The renderer has no limits of its own.
    limits::PIXELS.check(drawing::of(page, &InterpreterCache::new())?.most_pixels)?;
    render(page, scale(page, MAX_SIDE.min(max_side.into())))
}

/// Gives a picture of the page to `recognise`, and brings its runs back to the page's own units.
///
/// The boxes in `typed` hold text that is known exactly. They are blanked, so that it is not read twice.
pub fn recognised<'p>(
    page: &'p Page<'p>,
    typed: &[Rect],
    recognise: impl Fn(&GrayImage) -> Result<Vec<Run>>,
) -> Result<Vec<Run>> {
    let scale = scale(page, MAX_SIDE);
    let mut picture = image::imageops::grayscale(&render(page, scale)?);
    for bounds in typed.iter().map(|bounds| bounds.scale_from_origin(scale).expand()) {
        for y in bounds.y0 as u32..picture.height().min(bounds.y1 as u32) {
            for x in bounds.x0 as u32..picture.width().min(bounds.x1 as u32) {
                picture.put_pixel(x, y, Luma([u8::MAX]));
            }
        }
    }
    Ok(recognise(&picture)?.into_iter().map(|run| run.scaled(1.0 / scale)).collect())
}

fn scale(page: &Page, max_side: f64) -> f64 {
    let (width, height) = page.render_dimensions();
    PIXELS_PER_POINT.min(max_side / f64::from(width.max(height)))
}

fn render<'p>(page: &'p Page<'p>, scale: f64) -> Result<RgbImage> {
    let has_failed = Arc::new(OnceLock::new());
    let failure = has_failed.clone();
    let warning_sink = Arc::new(move |warning| {
        if matches!(warning, InterpreterWarning::ImageDecodeFailure) {
            failure.get_or_init(|| ());
        }
    });
    let settings = InterpreterSettings { warning_sink, ..InterpreterSettings::default() };
    let size = PixmapSettings { x_scale: scale as f32, y_scale: scale as f32, bg_color: WHITE };
    let pixmap = hayro::render(page, &RenderCache::new(), &settings, &RenderSettings::default(), &size);
    let colors = pixmap.data().iter().flat_map(|pixel| [pixel.r, pixel.g, pixel.b]).collect();
    RgbImage::from_raw(pixmap.width().into(), pixmap.height().into(), colors)
        .filter(|_| has_failed.get().is_none())
        .ok_or_else(|| Error::damaged("a picture in it cannot be decoded"))
}
