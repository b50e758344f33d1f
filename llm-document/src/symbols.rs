//! Fonts of symbols have no place in Unicode, so Office keeps their characters among its private ones.

/// The symbol that a private character nearly always is, in Wingdings or in Symbol. One that is not known is `�`, so
/// that it leaves a trace. Any other character stays as it is.
pub fn of_unknown_font(char: char) -> char {
    match char {
        '\u{f020}' => ' ',
        '\u{f06d}' => 'µ',
        '\u{f0b0}' => '°',
        '\u{f0b1}' => '±',
        '\u{f0b3}' => '≥',
        '\u{f0b4}' => '×',
        '\u{f0b7}' | '\u{f0a7}' => '•',
        '\u{f0a8}' | '\u{f06f}' => '☐',
        '\u{f0fc}' => '✓',
        '\u{f0fd}' => '☒',
        '\u{f0fe}' => '☑',
        '\u{e000}'..='\u{f8ff}' => char::REPLACEMENT_CHARACTER,
        other => other,
    }
}
