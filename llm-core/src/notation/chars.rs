//! Characters that are written in more than one way.

pub fn is_invisible(char: char) -> bool {
    let is_joiner_or_direction_mark =
        matches!(char, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}');
    // A soft hyphen, and a byte order mark.
    is_joiner_or_direction_mark || matches!(char, '\u{ad}' | '\u{feff}')
}

pub fn is_blank(char: char) -> bool {
    char.is_whitespace() || is_invisible(char)
}

/// The ASCII twin of a full-width character, a dash or an apostrophe.
pub fn plain(char: char) -> char {
    match char {
        '！'..='～' => char::from_u32(u32::from(char) - 0xfee0).unwrap_or(char),
        '−' | '–' | '‐' | '‑' | '﹣' => '-',
        '’' | 'ʼ' => '\'',
        _ => char,
    }
}
