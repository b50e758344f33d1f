//! Images and PDFs in a request.

use base64::prelude::{BASE64_STANDARD, Engine};
use std::sync::Arc;

/// An image or a PDF to show a model.
#[derive(Clone, PartialEq)]
pub struct Media {
    media_type: String,
    base64: Arc<str>,
}

impl Media {
    /// An image, with a media type such as `image/png`.
    pub fn image(media_type: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        Self { media_type: media_type.into(), base64: BASE64_STANDARD.encode(bytes).into() }
    }

    /// A PDF.
    pub fn pdf(bytes: impl AsRef<[u8]>) -> Self {
        Self::image("application/pdf", bytes)
    }

    /// The media type, such as `image/png`.
    pub fn media_type(&self) -> &str {
        &self.media_type
    }

    /// The content, in Base64.
    pub fn base64(&self) -> &str {
        &self.base64
    }

    pub(super) fn is_pdf(&self) -> bool {
        self.media_type == "application/pdf"
    }

    pub(super) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64)
    }
}

impl serde::Serialize for Media {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.media_type(), self.base64()).serialize(serializer)
    }
}

impl std::fmt::Debug for Media {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Media({}, {} bytes of Base64)", self.media_type, self.base64.len())
    }
}
