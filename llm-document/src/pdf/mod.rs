//! A PDF, page by page. hayro says what a page draws and where, and `layout` puts the text that shows in order.

mod drawing;
mod fields;
mod glyph;
#[cfg(feature = "ocr")]
mod render;
mod runs;
mod streams;
mod strings;
mod visibility;

#[cfg(feature = "ocr")]
pub use render::{picture, recognised};

use crate::block::Block;
use crate::error::{Error, Result};
use crate::layout::{Layout, Rules, Run};
use crate::limits::{self, Budget, Quota};
use glyph::Glyph;
use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use hayro_interpret::kurbo::Rect;
use memchr::memmem;

/// A page is a scan if pictures cover this share of it, and it has no more glyphs than stamps and headers do.
const SCAN_COVER: f64 = 0.25;
const MAX_STAMP_GLYPHS: usize = 600;
/// A page with no text and this many curves may have its letters drawn as shapes.
const MIN_LETTER_CURVES: usize = 50;

/// Recognises the text in a picture of a page, apart from that in the boxes.
pub type Recognise<'r> = &'r dyn for<'p> Fn(&'p Page<'p>, &[Rect]) -> Result<Vec<Run>>;

pub fn read(bytes: &[u8], budget: &Budget, recognise: Recognise) -> Result<Vec<Block>> {
    let pdf = load(bytes, budget)?;
    let cache = InterpreterCache::new();
    let text = Quota::new(limits::TEXT);
    let mut layout = Layout::new(&budget.cells);
    let mut blocks = Vec::new();
    let mut illegible = 0;
    let mut written = 0;
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        if page.page_stream().is_none() && page.raw().contains_key("Contents") {
            return Err(Error::damaged(format!("page {number} cannot be read")));
        }
        let content = content(page, &cache, recognise)?;
        text.spend(content.runs.iter().map(|run| run.text.len()).sum::<usize>())?;
        blocks.push(Block::Page);
        if content.is_illegible {
            illegible += 1;
            blocks.push(Block::illegible_page(number));
        } else if !content.runs.is_empty() {
            written += 1;
        }
        layout.page(content.runs, &content.rules, &mut blocks)?;
    }
    if illegible > written { Err(Error::Illegible) } else { Ok(blocks) }
}

pub fn load(bytes: &[u8], budget: &Budget) -> Result<Pdf> {
    if memmem::find(&bytes[..bytes.len().min(1024)], b"%PDF-").is_none() {
        return Err(Error::damaged("it is not a PDF"));
    }
    // The library makes the best of a damaged file, which would lose text quietly.
    if memmem::rfind(bytes, b"%%EOF") <= memmem::rfind(bytes, b"endobj") {
        return Err(Error::damaged("its end is missing"));
    }
    streams::check(bytes, &budget.unpacked)?;
    Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => Error::Locked,
        LoadPdfError::Decryption(error) => Error::Unsupported(error.to_string()),
        LoadPdfError::Invalid => Error::damaged("its pages cannot be found"),
    })
}

struct Content {
    runs: Vec<Run>,
    rules: Rules,
    /// The page is a picture that cannot be read, with at most a stamp on it.
    is_illegible: bool,
}

fn content<'p>(page: &'p Page<'p>, cache: &InterpreterCache<'p>, recognise: Recognise) -> Result<Content> {
    /// With more glyphs, an illegible picture is more likely a photograph on a slide.
    const MAX_ILLEGIBLE_GLYPHS: usize = 100;
    let mut drawing = drawing::of(page, cache)?;
    let rules = drawing.take_rules();
    let is_pictured = drawing.picture_cover() >= SCAN_COVER;
    let has_drawings = drawing.picture_cover() > 0.0 || drawing.curves >= MIN_LETTER_CURVES;
    let (mut glyphs, invisible) = visibility::split(drawing.glyphs, &drawing.fills);
    fields::add(page, &mut glyphs);
    // A scanner puts the text that it recognised over the picture, and makes it invisible.
    let has_text_layer = is_pictured && invisible.len() > glyphs.len();
    if has_text_layer {
        glyphs.extend(invisible);
    }
    // Some fonts do not say which letters they draw.
    let is_unmapped = glyphs.iter().filter(|glyph| glyph.is_unknown()).count() * 10 > glyphs.len();
    if is_unmapped {
        glyphs.clear();
    }
    let is_scan = match glyphs.iter().filter(|glyph| !glyph.is_blank()).count() {
        0 => has_drawings || is_unmapped,
        count => is_pictured && !has_text_layer && count <= MAX_STAMP_GLYPHS,
    };
    let typed: Vec<Rect> = glyphs.iter().filter(|glyph| !glyph.is_blank()).map(Glyph::bounds).collect();
    let mut runs = runs::of(glyphs, &rules);
    let mut is_illegible = false;
    if is_scan {
        limits::PIXELS.check(drawing.most_pixels)?;
        match recognise(page, &typed) {
            Err(Error::Illegible) => is_illegible = typed.len() <= MAX_ILLEGIBLE_GLYPHS,
            recognised => runs.extend(recognised?),
        }
        is_illegible |= is_unmapped && runs.is_empty();
    }
    Ok(Content { runs, rules, is_illegible })
}
