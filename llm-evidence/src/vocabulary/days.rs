//! Words that name a day by another day.

use super::lexicon::Lexicon;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
pub enum DayWord {
    /// So many days later.
    Offset(i32),
    /// Sunday is 0.
    Weekday(usize),
    EndOfMonth,
    /// A period beside it runs backwards.
    Earlier,
    /// A bare number beside it is in days, as in `net 30`.
    Net,
    /// A period beside it skips weekends.
    WorkingDays,
}

pub static DAY_WORDS: LazyLock<Lexicon<DayWord>> = LazyLock::new(|| {
    use DayWord::{Earlier, EndOfMonth, Net, Offset, Weekday, WorkingDays};
    Lexicon::new(&[
        (
            "today|tonight|this morning|this afternoon|this evening|same day|immediately|on receipt|upon receipt",
            Offset(0),
        ),
        ("heute|sofort|aujourd'hui|hoy|今天|今日|今晚|当天|当日|當天|即日|同日", Offset(0)),
        (
            "tomorrow|next day|next morning|following day|following morning|day after|morgen|Folgetag|demain",
            Offset(1),
        ),
        ("lendemain|mañana|明天|明日|明早|明晚|次日|翌日|第二天|隔天", Offset(1)),
        ("day after tomorrow|übermorgen|après-demain|pasado mañana|后天|後天", Offset(2)),
        ("大后天|大後天", Offset(3)),
        (
            "yesterday|last night|previous day|day before|gestern|Vortag|veille|ayer|昨天|昨日|昨晚|前一天|前一日",
            Offset(-1),
        ),
        ("day before yesterday|vorgestern|avant-hier|anteayer|前天", Offset(-2)),
        ("sunday|sun|Sonntag|dimanche|domingo|周日|周天|星期日|星期天|週日", Weekday(0)),
        ("monday|mon|Montag|lundi|lunes|周一|星期一|週一", Weekday(1)),
        ("tuesday|tue|tues|Dienstag|mardi|martes|周二|星期二|週二", Weekday(2)),
        ("wednesday|wed|Mittwoch|mercredi|miércoles|周三|星期三|週三", Weekday(3)),
        ("thursday|thu|thurs|Donnerstag|jeudi|jueves|周四|星期四|週四", Weekday(4)),
        ("friday|fri|Freitag|vendredi|viernes|周五|星期五|週五", Weekday(5)),
        ("saturday|sat|Samstag|samedi|sábado|周六|星期六|週六", Weekday(6)),
        (
            "end of month|end of the month|end of this month|end of next month|month end|EOM|Monatsende|月底|月末",
            EndOfMonth,
        ),
        (
            "before|prior|earlier|ago|last|previous|advance|vor|vorher|avant|il y a|antes|hace|前|上个月|上周|去年",
            Earlier,
        ),
        ("net|netto|terms|账期", Net),
        ("working|business|Werktage|Werktagen|Arbeitstage|Arbeitstagen|ouvrés|hábiles|工作日", WorkingDays),
    ])
});
