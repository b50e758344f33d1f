//! A mail message: its main headers, its body, and then each attachment under a heading.

use crate::block::{Block, ReadInner, plain_text};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::limits::{self, Limit, Quota};
use mail_parser::{Address, Message, MessageParser, MessagePart, MimeHeaders, PartType};

/// A smaller picture that the body shows is a logo or an icon.
const MAX_LOGO_BYTES: usize = 16 << 10;
/// The parser nests without limit, and dropping what it gives takes stack for each level.
const MESSAGES: Limit = Limit::new(500, "messages inside it");

pub fn read(bytes: &[u8], read_inner: ReadInner) -> Result<Vec<Block>> {
    let count = |word: &[u8]| bytes.windows(word.len()).filter(|one| one.eq_ignore_ascii_case(word)).count();
    MESSAGES.check(count(b"message/") + count(b"/digest"))?;
    let message = MessageParser::default().parse(bytes).unwrap_or_default();
    let headers = headers(&message);
    if headers.is_empty() && message.parts.first().and_then(MimeHeaders::content_type).is_none() {
        return Err(Error::damaged("it has none of the headers of a mail"));
    }
    if message.parts.iter().any(|part| part.is_encoding_problem) {
        return Err(Error::damaged("a part of it is cut short or wrongly encoded"));
    }
    if message.is_content_type("multipart", "encrypted")
        || message.is_content_type("application", "pkcs7-mime")
    {
        return Err(Error::Locked);
    }
    let mut blocks = vec![Block::Paragraph(headers)];
    let text = Quota::new(limits::TEXT);
    // Of the two forms of a body, a mail program shows the HTML.
    for part in message.html_bodies().filter(|part| part.is_text()) {
        let format = if part.is_text_html() { Format::Html } else { Format::Text };
        blocks.extend(read_inner(part.contents(), format)?);
    }
    for part in message.attachments().filter(|part| !is_decoration(part)) {
        let name = part.attachment_name().unwrap_or("unnamed");
        let content = attachment(part, read_inner)
            .map_err(|cause| Error::Attachment { name: name.into(), cause: cause.into() })?;
        text.spend(plain_text(&content).len())?;
        blocks.push(Block::Heading(1, format!("Attachment: {name}")));
        blocks.extend(content);
    }
    Ok(blocks)
}

fn headers(message: &Message) -> String {
    let values = [
        ("From", message.from().map(addresses)),
        ("To", message.to().map(addresses)),
        ("Cc", message.cc().map(addresses)),
        ("Date", message.date().map(|date| date.to_rfc822())),
        ("Subject", message.subject().map(String::from)),
    ];
    values.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}\n", value?))).collect()
}

fn addresses(list: &Address) -> String {
    let each = list.iter().map(|one| match (one.name(), one.address()) {
        (Some(name), Some(address)) => format!("{name} <{address}>"),
        (name, address) => name.or(address).unwrap_or_default().into(),
    });
    each.collect::<Vec<_>>().join(", ")
}

fn is_decoration(part: &MessagePart) -> bool {
    part.content_id().is_some()
        && !part.content_disposition().is_some_and(|disposition| disposition.is_attachment())
        && Format::from_signature(part.contents()) == Some(Format::Picture)
        && part.len() < MAX_LOGO_BYTES
}

fn attachment(part: &MessagePart, read_inner: ReadInner) -> Result<Vec<Block>> {
    let note = |words: &str| Ok(vec![Block::Paragraph(words.into())]);
    let name = part.attachment_name().unwrap_or_default();
    let format = match &part.body {
        PartType::Message(_) => Some(Format::Mail),
        PartType::Html(_) => Some(Format::Html),
        PartType::Text(_) => Format::from_path(name).or(Some(Format::Text)),
        _ if name.to_lowercase().ends_with(".csv") => Some(Format::Text),
        // Any archive has the signature of an Office file, so only a name tells those.
        _ => Format::from_path(name)
            .or(Format::from_signature(part.contents()).filter(|format| *format != Format::Office)),
    };
    let Some(format) = format else { return note("[It is of a kind that is not read.]") };
    match read_inner(part.contents(), format) {
        Err(Error::Illegible) if format == Format::Picture => note("[It is a picture with no legible text.]"),
        result => result,
    }
}
