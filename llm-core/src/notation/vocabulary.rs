//! The words that numbers, dates and times are made of.

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// Zero to nineteen, and the tens.
    Cardinal(u8),
    Ordinal(u8),
    /// A power of ten: 2 for `hundred`.
    Scale(u8),
    Dozen,
    Month(u8),
    /// Can start a mention without being a number, as `half` and `noon` do.
    Opener,
    Other,
}

/// The lengths of the words that have a meaning, in bytes.
const SHORTEST: usize = 3;
const LONGEST: usize = 16;

pub fn meaning(word: &str) -> Meaning {
    if !(SHORTEST..=LONGEST).contains(&word.len()) {
        let is_era_initial = matches!(word, "R" | "H" | "S");
        return if is_era_initial { Meaning::Opener } else { Meaning::Other };
    }
    let look_up =
        |lower: &str| english(lower).or_else(|| month(lower).map(Meaning::Month)).unwrap_or(Meaning::Other);
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return look_up(word);
    }
    if !word.is_ascii() {
        return look_up(&word.to_lowercase());
    }
    let mut buffer = [0; LONGEST];
    let lower = &mut buffer[..word.len()];
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    look_up(str::from_utf8(lower).unwrap_or_default())
}

/// Whether a character that is neither a letter nor a digit can start a mention. Few can, so this keeps
/// the readers away from most of a Chinese text.
#[rustfmt::skip]
pub fn is_opener(char: char) -> bool {
    matches!(
        char,
        // Numerals, and their forms for cheques.
        '零' | '〇' | '○' | '一' | '二' | '两' | '兩' | '俩' | '三' | '仨' | '四' | '五' | '六' | '七' | '八' | '九' | '十'
        | '壹' | '贰' | '貳' | '叁' | '參' | '肆' | '伍' | '陆' | '陸' | '柒' | '捌' | '玖' | '拾'
        // Fractions.
        | '半' | '¼'..='¾' | '⅓'..='⅞'
        // Eras.
        | '令' | '平' | '昭' | '大' | '明' | '民' | '中'
        // Parts of the day.
        | '上' | '早' | '凌' | '清' | '午' | '下' | '傍' | '晚' | '今' | '昨' | '夜'
    )
}

/// The English name of a day of the week, or its first three letters. Sunday is 0.
pub fn weekday(word: &str) -> Option<usize> {
    const DAYS: [&str; 7] = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
    DAYS.iter().position(|day| word.eq_ignore_ascii_case(day) || word.eq_ignore_ascii_case(&day[..3]))
}

#[rustfmt::skip]
fn english(word: &str) -> Option<Meaning> {
    use Meaning::{Cardinal, Dozen, Opener, Ordinal, Scale};
    Some(match word {
        "zero" | "nought" => Cardinal(0),
        "one" => Cardinal(1), "first" => Ordinal(1),
        "two" => Cardinal(2), "second" => Ordinal(2),
        "three" => Cardinal(3), "third" => Ordinal(3),
        "four" => Cardinal(4), "fourth" => Ordinal(4),
        "five" => Cardinal(5), "fifth" => Ordinal(5),
        "six" => Cardinal(6), "sixth" => Ordinal(6),
        "seven" => Cardinal(7), "seventh" => Ordinal(7),
        "eight" => Cardinal(8), "eighth" => Ordinal(8),
        "nine" => Cardinal(9), "ninth" => Ordinal(9),
        "ten" => Cardinal(10), "tenth" => Ordinal(10),
        "eleven" => Cardinal(11), "eleventh" => Ordinal(11),
        "twelve" => Cardinal(12), "twelfth" => Ordinal(12),
        "thirteen" => Cardinal(13), "thirteenth" => Ordinal(13),
        "fourteen" => Cardinal(14), "fourteenth" => Ordinal(14),
        "fifteen" => Cardinal(15), "fifteenth" => Ordinal(15),
        "sixteen" => Cardinal(16), "sixteenth" => Ordinal(16),
        "seventeen" => Cardinal(17), "seventeenth" => Ordinal(17),
        "eighteen" => Cardinal(18), "eighteenth" => Ordinal(18),
        "nineteen" => Cardinal(19), "nineteenth" => Ordinal(19),
        "twenty" => Cardinal(20), "twentieth" => Ordinal(20),
        "thirty" => Cardinal(30), "thirtieth" => Ordinal(30),
        "forty" => Cardinal(40), "fortieth" => Ordinal(40),
        "fifty" => Cardinal(50), "fiftieth" => Ordinal(50),
        "sixty" => Cardinal(60), "sixtieth" => Ordinal(60),
        "seventy" => Cardinal(70), "seventieth" => Ordinal(70),
        "eighty" => Cardinal(80), "eightieth" => Ordinal(80),
        "ninety" => Cardinal(90), "ninetieth" => Ordinal(90),
        "hundred" => Scale(2), "thousand" => Scale(3), "lakh" | "lakhs" => Scale(5), "million" => Scale(6),
        "crore" | "crores" => Scale(7), "billion" => Scale(9), "trillion" => Scale(12),
        "dozen" => Dozen,
        "half" | "quarter" | "noon" | "midday" | "midnight" => Opener,
        _ => return None,
    })
}

/// The month that a word in lower case names, in English, German, French, Spanish, Italian, Portuguese, Dutch and Russian.
#[rustfmt::skip]
pub fn month(word: &str) -> Option<u8> {
    Some(match word {
        "jan" | "january" | "januar" | "jänner" | "janvier" | "janv" | "enero" | "ene" | "gennaio"
        | "janeiro" | "januari" | "января" => 1,
        "feb" | "february" | "februar" | "février" | "fevrier" | "févr" | "febrero" | "febbraio"
        | "fevereiro" | "februari" | "февраля" => 2,
        "mar" | "march" | "märz" | "mär" | "mrz" | "mars" | "marzo" | "março" | "maart" | "марта" => 3,
        "apr" | "april" | "avril" | "avr" | "abril" | "abr" | "aprile" | "апреля" => 4,
        "may" | "mai" | "mayo" | "maggio" | "maio" | "mei" | "мая" => 5,
        "jun" | "june" | "juni" | "juin" | "junio" | "giugno" | "junho" | "июня" => 6,
        "jul" | "july" | "juli" | "juillet" | "juil" | "julio" | "luglio" | "julho" | "июля" => 7,
        "aug" | "august" | "août" | "aout" | "agosto" | "augustus" | "августа" => 8,
        "sep" | "sept" | "september" | "septembre" | "septiembre" | "settembre" | "setembro"
        | "сентября" => 9,
        "oct" | "october" | "okt" | "oktober" | "octobre" | "octubre" | "ottobre" | "outubro"
        | "октября" => 10,
        "nov" | "november" | "novembre" | "noviembre" | "novembro" | "ноября" => 11,
        "dec" | "december" | "dez" | "dezember" | "décembre" | "decembre" | "déc" | "diciembre" | "dic"
        | "dicembre" | "dezembro" | "декабря" => 12,
        _ => return None,
    })
}
