//! Fonts that draw a symbol in the place of a letter. In Symbol, `m` is `μ`.

/// Word adds this to the code of a symbol, which puts it among Unicode's private characters.
const PRIVATE_OFFSET: u32 = 0xf000;

/// What `font` shows for a character. A symbol that is not known is `�`, so that it leaves a trace.
pub fn shown(font: &str, char: char) -> char {
    let code = u32::from(char);
    let Ok(code) = u8::try_from(code.checked_sub(PRIVATE_OFFSET).unwrap_or(code)) else { return char };
    let symbol = match (font, code) {
        (_, b' ') => Some(' '),
        ("Symbol", _) => pdf_encoding::SYMBOL.get(code),
        ("ZapfDingbats" | "Zapf Dingbats", _) => pdf_encoding::ZDINGBAT.get(code),
        ("Wingdings", 0xfe) | ("Wingdings 2", 0x52) => Some('☑'),
        ("Wingdings", 0x78 | 0xfd) | ("Wingdings 2", 0x51 | 0x53 | 0x54) => Some('☒'),
        ("Wingdings", 0x6f..=0x72 | 0xa8) | ("Wingdings 2", 0x2a | 0xa3) | ("Webdings", 0x63) => Some('☐'),
        ("Wingdings", 0xfc) | ("Wingdings 2", 0x50) | ("Webdings", 0x61) => Some('✓'),
        ("Wingdings", 0xfb) | ("Wingdings 2", 0x4f) | ("Webdings", 0x72) => Some('✗'),
        ("Wingdings", 0x6c | 0x9f | 0xa7) => Some('•'),
        ("Wingdings", 0x6e) => Some('■'),
        ("Wingdings", 0xa1) => Some('○'),
        ("Wingdings", 0xa4) => Some('◉'),
        ("Wingdings", 0xe0 | 0xe8) => Some('→'),
        ("Wingdings" | "Wingdings 2" | "Wingdings 3" | "Webdings", _) => None,
        _ => Some(char),
    };
    symbol.unwrap_or(char::REPLACEMENT_CHARACTER)
}
