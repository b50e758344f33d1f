//! Takes the ruled lines out of a scan. Tesseract reads them as letters, and misreads the digits beside them.

use image::{GrayImage, Luma};

const DARK: u8 = 160;
/// A line is longer than this share of the page's longer side, and than any letter at a usual resolution.
const MIN_LENGTH: (u32, u32) = (25, 120);
/// Its thickness is at most this share of that side, so a dark banner with white words stays.
const MAX_THICKNESS: u32 = 400;

pub fn erased(page: &GrayImage) -> GrayImage {
    let mut erased = page.clone();
    erase(page, &mut erased, |along, across| (along, across));
    erase(page, &mut erased, |along, across| (across, along));
    erased
}

/// Erases the lines of one direction. `place` turns a position along and across them into `x` and `y`, and back.
fn erase(page: &GrayImage, erased: &mut GrayImage, place: fn(u32, u32) -> (u32, u32)) {
    let (length, breadth) = place(page.width(), page.height());
    let side = length.max(breadth);
    let min_length = (side / MIN_LENGTH.0).max(MIN_LENGTH.1);
    let thickness = side / MAX_THICKNESS + 1;
    let is_dark = |along, across| {
        let (x, y) = place(along, across);
        page.get_pixel_checked(x, y).is_some_and(|pixel| pixel.0[0] < DARK)
    };
    for across in 0..breadth {
        let mut start = 0;
        for end in (0..=length).filter(|along| !is_dark(*along, across)) {
            let is_thin = |along: &u32| {
                !is_dark(*along, across + thickness) && !is_dark(*along, across.wrapping_sub(thickness))
            };
            // It is thicker where letters and other lines meet it.
            if end - start >= min_length && (start..end).filter(is_thin).count() * 3 > (start..end).len() * 2
            {
                for along in start..end {
                    // Its edges are grey.
                    for across in across.saturating_sub(1)..breadth.min(across + 2) {
                        let (x, y) = place(along, across);
                        erased.put_pixel(x, y, Luma([u8::MAX]));
                    }
                }
            }
            start = end + 1;
        }
    }
}
