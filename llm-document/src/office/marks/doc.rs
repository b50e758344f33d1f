//! Word's binary format, as Microsoft's MS-DOC describes it. The properties of runs are changed in place.

use crate::error::{Error, Result};
use std::io::{Cursor, Read, Write};

const PAGE_BYTES: usize = 512;
/// Places in the header of the main stream: its flags, and where the styles and the pages with properties of runs are listed.
const FLAGS: usize = 0x0a;
const STYLES: usize = 0xa2;
const PAGE_LIST: usize = 0xfa;
const USES_SECOND_TABLE: u32 = 1 << 9;
const IS_ENCRYPTED: u32 = 1 << 8;

/// Properties that each have one byte as their value.
const DELETED: u16 = 0x0800;
const ITALIC: u16 = 0x0836;
const STRUCK: u16 = 0x0837;
const OUTLINED: u16 = 0x0838;
const HIDDEN: u16 = 0x083c;
const SCRIPT: u16 = 0x2a48;
const STRUCK_TWICE: u16 = 0x2a53;

pub fn rewrite(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes.to_vec())).map_err(Error::damaged)?;
    let mut stream = |name: &str| {
        let mut bytes = Vec::new();
        file.open_stream(name)
            .and_then(|mut stream| stream.read_to_end(&mut bytes))
            .map_err(Error::damaged)?;
        Ok::<_, Error>(bytes)
    };
    let main = stream("WordDocument")?;
    let flags = number(&main, FLAGS).unwrap_or(0);
    if flags & IS_ENCRYPTED != 0 {
        return Err(Error::Locked);
    }
    let table_name = if flags & USES_SECOND_TABLE == 0 { "0Table" } else { "1Table" };
    let mut table = stream(table_name)?;
    let changed = changed(&main, &table).zip(change_styles(&main, &mut table));
    let (changed, ()) = changed.ok_or_else(|| Error::damaged("its formatting cannot be read"))?;
    file.open_stream(table_name)?.write_all(&table)?;
    file.open_stream("WordDocument")?.write_all(&changed)?;
    file.flush()?;
    Ok(file.into_inner().into_inner())
}

fn number(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn changed(main: &[u8], table: &[u8]) -> Option<Vec<u8>> {
    let start = number(main, PAGE_LIST)? as usize;
    let list = table.get(start..)?.get(..number(main, PAGE_LIST + 4)? as usize)?;
    // The list has one more position in the text than it has pages, and then the number of each page.
    let count = list.len().saturating_sub(4) / 8;
    let mut changed = main.to_vec();
    for index in 0..count {
        let start = (number(list, 4 * (count + 1 + index))? & 0x3f_ffff) as usize * PAGE_BYTES;
        let page = main.get(start..start + PAGE_BYTES)?;
        let runs = usize::from(page[PAGE_BYTES - 1]);
        for &offset in page.get(4 * (runs + 1)..)?.get(..runs)?.iter().filter(|offset| **offset > 0) {
            let at = 2 * usize::from(offset) + 1;
            let properties = page.get(at..at + usize::from(page[at - 1]))?;
            change(properties, &mut changed[start + at..]);
        }
    }
    Some(changed)
}

fn change(properties: &[u8], changed: &mut [u8]) {
    let mut at = 0;
    while let Some(&[low, high, value]) = properties.get(at..).and_then(<[u8]>::first_chunk) {
        let property = u16::from_le_bytes([low, high]);
        changed[at..at + 2].copy_from_slice(&replacement(property, value).to_le_bytes());
        // The highest three bits say how long the value is.
        at += 2 + [1, 1, 2, 4, 2, 2, 1 + usize::from(value), 3][usize::from(property >> 13)];
    }
}

/// The styles are searched and not parsed: their names and numbers do not have these three bytes.
fn change_styles(main: &[u8], table: &mut [u8]) -> Option<()> {
    let styles =
        table.get_mut(number(main, STYLES)? as usize..)?.get_mut(..number(main, STYLES + 4)? as usize)?;
    for at in 0..styles.len().saturating_sub(2) {
        let property = u16::from_le_bytes([styles[at], styles[at + 1]]);
        // The number of `DELETED` is too common, and no style deletes.
        if property != DELETED && matches!(styles[at + 2], 1 | 0x81) {
            let new = replacement(property, styles[at + 2]);
            styles[at..at + 2].copy_from_slice(&new.to_le_bytes());
        }
    }
    Some(())
}

fn replacement(property: u16, value: u8) -> u16 {
    match (property, value) {
        (ITALIC, _) => OUTLINED,
        (SCRIPT, 1) => ITALIC,
        // The second value means the opposite of the style.
        (HIDDEN | DELETED | STRUCK_TWICE, 1 | 0x81) => STRUCK,
        _ => property,
    }
}
