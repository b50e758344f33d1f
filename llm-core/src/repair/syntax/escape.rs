//! Backslashes: escapes, or the text of a path, a regex or a formula.

use super::Halt;

#[derive(Clone, Copy, PartialEq)]
pub enum Backslashes {
    /// All are JSON's escapes.
    Escapes,
    /// All are escapes, some of them Python's or JavaScript's.
    Foreign,
    SomeAreText,
}

const UNCLEAR: Halt = Halt::Ambiguous(&"each backslash that is text written twice, as \\\\");

/// LaTeX commands that are valid JSON by accident. Nobody means a tab followed by `imes`.
const COMMANDS: &str = "beta begin binom boxed boldsymbol bullet bigcup bigcap frac forall nabla notin neq rho \
    rangle right rightarrow rfloor rceil tfrac theta tilde times textbf textit triangle";

enum Escape {
    Json(char),
    Foreign(char),
    /// No escape at all.
    Text,
}

/// With `is_text` unset the string is a key or a label, where a kept backslash does no harm.
pub fn decode(content: &str, is_text: bool) -> Result<(String, Backslashes), Halt> {
    let mut decoded = String::with_capacity(content.len());
    let mut found = Backslashes::Escapes;
    let mut rest = content;
    let mut has_command = false;
    // Escapes come too close together for `memchr` to pay.
    while let Some(at) = rest.bytes().position(|byte| byte == b'\\') {
        let after = &rest[at + 1..];
        decoded.push_str(&rest[..at]);
        has_command |= is_command(after);
        let (escape, len) = escape(after)?;
        match escape {
            Escape::Json(char) => decoded.push(char),
            Escape::Foreign(char) => {
                decoded.push(char);
                found = Backslashes::Foreign;
            }
            Escape::Text => return Ok((with_text_backslashes(content, is_text)?, Backslashes::SomeAreText)),
        }
        rest = &after[len..];
    }
    if has_command {
        return Err(UNCLEAR);
    }
    Ok((decoded + rest, found))
}

/// The escape that follows a backslash, and its length.
#[inline]
fn escape(after: &str) -> Result<(Escape, usize), Halt> {
    let hex = |from: usize, len: usize| {
        let digits = after.get(from..from + len).filter(|digits| !digits.starts_with('+'))?;
        u32::from_str_radix(digits, 16).ok()
    };
    let braced = || {
        after.bytes().skip(2).take(7).position(|byte| byte == b'}').and_then(|len| Some((len, hex(2, len)?)))
    };
    let scalar =
        |code| char::from_u32(code).ok_or(Halt::Broken(&"a whole character, not half of a surrogate pair"));
    Ok(match after.as_bytes() {
        [byte @ (b'"' | b'\\' | b'/'), ..] => (Escape::Json(char::from(*byte)), 1),
        [b'n', ..] => (Escape::Json('\n'), 1),
        [b't', ..] => (Escape::Json('\t'), 1),
        [b'r', ..] => (Escape::Json('\r'), 1),
        [b'b', ..] => (Escape::Json('\u{8}'), 1),
        [b'f', ..] => (Escape::Json('\u{c}'), 1),
        [b'u', _, _, _, _, b'\\', b'u', ..]
            if let (Some(high @ 0xd800..0xdc00), Some(low @ 0xdc00..0xe000)) = (hex(1, 4), hex(7, 4)) =>
        {
            (Escape::Json(scalar(0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00))?), 11)
        }
        [b'u', ..] if let Some(code) = hex(1, 4) => (Escape::Json(scalar(code)?), 5),
        [b'U', b'0', b'0', ..] if let Some(code) = hex(1, 8) => (Escape::Foreign(scalar(code)?), 9),
        [b'u', b'{', ..] if let Some((len, code)) = braced() => (Escape::Foreign(scalar(code)?), len + 3),
        _ if let Some(quote) = after.chars().next().filter(|char| "'`‘’“”„«»「」".contains(*char)) => {
            (Escape::Foreign(quote), quote.len_utf8())
        }
        _ => (Escape::Text, 0),
    })
}

#[inline]
fn is_command(after: &str) -> bool {
    if !matches!(after.as_bytes(), [b'b' | b'f' | b'n' | b'r' | b't', b'a'..=b'z', ..]) {
        return false;
    }
    let len = after.bytes().take(12).take_while(u8::is_ascii_alphabetic).count();
    len >= 3
        && (COMMANDS.split(' ').any(|command| command == &after[..len])
            || ["text{", "bar{", "bf{"].iter().any(|command| after.starts_with(command)))
}

/// Decodes a string whose writer did not escape backslashes, so that even `\t` may be text.
fn with_text_backslashes(content: &str, is_text: bool) -> Result<String, Halt> {
    let is_unc = content.starts_with("\\\\") && !content[2..].contains("\\\\");
    let is_relative = content.starts_with(".\\") || content.starts_with("..\\");
    let is_path = is_unc || is_relative || content.get(..3).is_some_and(has_drive);
    let is_letter = |char: char| char.is_alphabetic() && !"ntru".contains(char);
    let has_letter_escape = content.split('\\').skip(1).any(|after| after.starts_with(is_letter));
    let mut decoded = String::with_capacity(content.len());
    let mut rest = content;
    let mut in_path = is_path;
    while let Some((before, after)) = rest.split_once('\\') {
        decoded.push_str(before);
        in_path &= is_path || !before.contains(char::is_whitespace);
        in_path |= has_drive(&rest[..=before.len()]);
        let (escape, len) = escape(after)?;
        let is_kept = match (&escape, after.as_bytes()) {
            (_, [b'"', ..]) => false,
            (_, [b'\\', ..]) => is_unc && rest.len() == content.len(),
            _ if in_path || is_command(after) => true,
            (_, [b'b' | b'f', ..]) => true,
            (_, [b'n' | b't' | b'r', b'a'..=b'z', ..]) => return Err(UNCLEAR),
            // A byte, a short `\u`, a line continuation, or Markdown's way to protect a symbol.
            (Escape::Text, [b'x' | b'u', a, b, ..]) if a.is_ascii_hexdigit() && b.is_ascii_hexdigit() => {
                return Err(UNCLEAR);
            }
            (Escape::Text, [b'\n' | b'\r', ..]) => return Err(UNCLEAR),
            (Escape::Text, [symbol, ..]) if b"_*$&%#!~".contains(symbol) && is_text && !has_letter_escape => {
                return Err(UNCLEAR);
            }
            (escape, _) => matches!(escape, Escape::Text),
        };
        let (char, len) = match escape {
            Escape::Json(char) | Escape::Foreign(char) if !is_kept => (char, len),
            _ => ('\\', 0),
        };
        decoded.push(char);
        rest = &after[len..];
    }
    Ok(decoded + rest)
}

/// Whether text ends like `C:\`.
fn has_drive(text: &str) -> bool {
    let Some([before @ .., letter]) = text.as_bytes().strip_suffix(b":\\") else { return false };
    letter.is_ascii_alphabetic() && !before.last().is_some_and(u8::is_ascii_alphanumeric)
}
