//! What stands between the two ends of a range, or between the items of a list.

use super::token::Cursor;

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// A dash that touches both ends, as in `3-5`.
    Dash,
    /// A dash with a space, which may also just set two things apart.
    SpacedDash,
    /// `to`, which may also tell of a change: `moved from 5 to 3 March`.
    To,
    And,
    Or,
    Comma,
}

impl Link {
    /// The link that starts at `place`, and the place after it.
    pub fn read(place: Cursor<'_>) -> Option<(Self, Cursor<'_>)> {
        match place.char() {
            // At the start of a line, a dash is a bullet.
            Some('-' | '—' | '~' | '〜') if !place.starts_line() => {
                let after = place.next().skip_mark("—");
                let is_tight = place.joined().is_some() && after.joined().is_some();
                Some((if is_tight { Self::Dash } else { Self::SpacedDash }, after))
            }
            Some('至' | '到') => Some((Self::To, place.next())),
            Some('起' | 'か') => Some((Self::To, place.phrase("起至").or(place.phrase("から"))?)),
            Some('&' | '、' | '和' | '及' | '与' | '與') => Some((Self::And, place.next())),
            Some('或') => Some((Self::Or, place.next())),
            // With no space after it, a comma is in a number or between cells.
            Some(',') if place.next().joined().is_none() => {
                Self::in_words(place.next()).or(Some((Self::Comma, place.next())))
            }
            Some(_) => None,
            None => Self::in_words(place),
        }
    }

    /// The link between two ends, of which the first is `start..end`. `and` is one only after `between`.
    pub fn of_range<'t>(start: Cursor<'t>, end: Cursor<'t>) -> Option<(Self, Cursor<'t>)> {
        let follows_between = || {
            let before = start.back();
            before.is_some_and(|before| before.word(&["between", "zwischen", "entre", "tussen"]).is_some())
        };
        Self::read(end).filter(|(link, _)| match link {
            Self::Comma => false,
            Self::And => follows_between() || end.mark("和与與").is_some(),
            _ => true,
        })
    }

    pub fn is_list(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Comma)
    }

    fn in_words(place: Cursor<'_>) -> Option<(Self, Cursor<'_>)> {
        const TO: &[&str] = &["to", "through", "thru", "until", "till", "bis", "au", "al", "à", "tot"];
        let to = place.word(TO).map(|after| (Self::To, after.skip_word(&["zum"])));
        to.or_else(|| Some((Self::And, place.word(&["and", "und", "et"])?)))
            .or_else(|| Some((Self::Or, place.word(&["or", "oder", "ou"])?)))
    }
}
