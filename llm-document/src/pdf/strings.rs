//! The text strings of a PDF, such as the value of a field.

use hayro_interpret::hayro_syntax::object::Object;

/// PDFDocEncoding from 0x80 to 0xA0. The rest of it is Latin-1.
const SPECIALS: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";

/// `None` for an object that is no string.
pub fn text(object: &Object) -> Option<String> {
    let Object::String(string) = object else { return None };
    let bytes = string.as_bytes();
    let char = |byte: &u8| {
        let special = byte.checked_sub(0x80).and_then(|at| SPECIALS.chars().nth(at.into()));
        special.unwrap_or(char::from(*byte))
    };
    Some(match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode(bytes).0.into(),
        None => bytes.iter().map(char).collect(),
    })
}
