//! Decodes PNG, JPEG and TIFF. Tesseract gets only plain pixels, since it takes a file that it does not know for a list
//! of other files to read.

use crate::error::{Error, Result};
use crate::limits;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Rgb, RgbImage};
use std::io::Cursor;

const END_OF_JPEG: [u8; 2] = [0xff, 0xd9];

/// A file of one picture, or a TIFF of several.
pub struct Pictures {
    bytes: Vec<u8>,
    /// Where each page of a TIFF is described. It is empty for other files.
    directories: Vec<u32>,
}

impl Pictures {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let is_tiff = bytes.starts_with(b"II*\0") || bytes.starts_with(b"MM\0*");
        let directories = if is_tiff { directories(&bytes)? } else { Vec::new() };
        Ok(Self { bytes, directories })
    }

    pub fn count(&self) -> usize {
        self.directories.len().max(1)
    }

    /// One page, counted from 0, turned as its metadata says.
    pub fn page(&self, index: usize) -> Result<DynamicImage> {
        let Some(offset) = self.directories.get(index) else { return decode(&self.bytes) };
        // `image` reads only the page that the header points to, so the header of a copy is pointed to this one.
        let mut copy = self.bytes.clone();
        let offset = if copy[0] == b'I' { offset.to_le_bytes() } else { offset.to_be_bytes() };
        copy[4..8].copy_from_slice(&offset);
        decode(&copy)
    }
}

fn directories(tiff: &[u8]) -> Result<Vec<u32>> {
    let mut decoder = tiff::decoder::Decoder::new(Cursor::new(tiff)).map_err(Error::damaged)?;
    let mut offsets = Vec::new();
    while let Some(pointer) = decoder.ifd_pointer() {
        offsets.push(u32::try_from(pointer.0).map_err(Error::damaged)?);
        limits::SCANS.check(offsets.len())?;
        if !decoder.more_images() {
            break;
        }
        decoder.next_image().map_err(Error::damaged)?;
    }
    Ok(offsets)
}

fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    if reader.format().is_none() {
        return Err(Error::damaged("it is not a picture"));
    }
    // The decoder would paint the missing part of a JPEG grey.
    if bytes.starts_with(b"\xff\xd8") && !bytes.array_windows().any(|marker| *marker == END_OF_JPEG) {
        return Err(Error::damaged("its end is missing"));
    }
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    limits::PIXELS.check(u64::from(width) * u64::from(height))?;
    let orientation = decoder.orientation().map_err(explain)?;
    let mut picture = on_white(DynamicImage::from_decoder(decoder).map_err(explain)?);
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// What is transparent shows the paper.
fn on_white(picture: DynamicImage) -> DynamicImage {
    if !picture.color().has_alpha() {
        return picture;
    }
    let picture = picture.into_rgba8();
    let opaque = RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0.map(u16::from);
        Rgb([red, green, blue].map(|part| (255 - (255 - part) * alpha / 255) as u8))
    });
    opaque.into()
}

fn explain(error: ImageError) -> Error {
    match error {
        ImageError::Unsupported(cause) => Error::Unsupported(format!("{cause}: save it as PNG")),
        ImageError::Limits(_) => limits::PIXELS.error(),
        other => Error::damaged(other),
    }
}
