//! The kinds of file, and how each is known.

use std::path::Path;

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Plain text or Markdown.
    Text,
    /// HTML or XHTML.
    Html,
    /// A mail message, with its attachments.
    Mail,
    /// Word, Excel, PowerPoint, OpenDocument, RTF or EPUB. The content says which.
    Office,
    /// PDF, which may be a scan.
    Pdf,
    /// PNG, JPEG or TIFF.
    Picture,
}

impl Format {
    /// The format that the extension of a path names, in any case.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "txt" | "text" | "md" | "markdown" => Some(Self::Text),
            "html" | "htm" | "xhtml" => Some(Self::Html),
            "eml" => Some(Self::Mail),
            "docx" | "docm" | "doc" | "odt" | "rtf" | "epub" => Some(Self::Office),
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Some(Self::Office),
            "pptx" | "pptm" | "ppsx" | "ppt" | "odp" => Some(Self::Office),
            "pdf" => Some(Self::Pdf),
            "png" | "jpg" | "jpeg" | "tif" | "tiff" => Some(Self::Picture),
            _ => None,
        }
    }

    /// The format that the first bytes of a file show. Text, HTML and mail have no such signature.
    pub fn from_signature(bytes: &[u8]) -> Option<Self> {
        let has = |signatures: &[&[u8]]| signatures.iter().any(|signature| bytes.starts_with(signature));
        if has(&[b"%PDF-"]) {
            Some(Self::Pdf)
        } else if has(&[b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*"]) {
            Some(Self::Picture)
        } else if has(&[b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf"]) {
            Some(Self::Office)
        } else {
            None
        }
    }
}
