//! Chinese, Japanese and Korean dates: `2027年3月15日`, `令和6年10月25日` and `民國113/05/20`.

use super::era;
use super::written::{Order, Written, Year};
use crate::notation::chinese;
use crate::notation::token::Cursor;

pub const DAY_UNITS: &str = "日号號일";

/// `era` is that of an earlier date, for the end of a range that does not name it again.
pub fn read(start: Cursor<'_>, era: Option<u32>) -> Option<Written<'_>> {
    let named = era::read(start);
    if let Some(date) = named.and_then(|(base, from)| in_digits(start, base, from)) {
        return Some(date);
    }
    let era = named.map(|(base, _)| base).or(era);
    let from = named.map_or(start, |(_, from)| from);
    let (year, from) = year(from, era).unwrap_or((Year::Absent, start));
    let (month, after) = chinese::small(from)?;
    let (day, end) = chinese::small(after.mark("月월")?)?;
    Written::new(start, end.skip_mark(DAY_UNITS)).with(Order::Year, year, month, day).if_real()
}

fn year(start: Cursor<'_>, era: Option<u32>) -> Option<(Year, Cursor<'_>)> {
    let (count, after) = (start.figures(1, 4))
        .or_else(|| start.mark("元").map(|after| (1, after)))
        .or_else(|| {
            let (count, after) = chinese::spelled(start).filter(|(_, after)| after.char() == Some('年'))?;
            Some((u32::try_from(count).ok()?, after))
        })
        .or_else(|| chinese::small(start).filter(|_| era.is_some()))?;
    let end = after.mark("年년")?;
    let width = if start.is_figures() { start.width() } else { after.at - start.at };
    let year = match (era, width) {
        (Some(base), _) if count < 200 => Year::OfEra { base, count },
        (_, 4) => Year::Full(count),
        (_, 3) => era::unnamed(count)?,
        (_, 2) => Year::Short(count),
        _ => return None,
    };
    // The year of the other calendar may follow: `平成28年(2016年)`.
    let has_era = era.is_some() || era::read(end.next()).is_some();
    Some((year, if has_era { end.skip_aside() } else { end }))
}

/// `28.4.18` at `from`, after the name of an era at `start`.
fn in_digits<'t>(start: Cursor<'t>, base: u32, from: Cursor<'t>) -> Option<Written<'t>> {
    let (count, after) = from.figures(1, 3)?;
    let (month, after) = after.linked("./-")?.figures(1, 2)?;
    let (day, end) = after.linked("./-")?.figures(1, 2).filter(|(_, end)| end.linked(".").is_none())?;
    Written::new(start, end).with(Order::Year, Year::OfEra { base, count }, month, day).if_real()
}
