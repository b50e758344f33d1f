//! Words that make an amount negative.

use super::lexicon::Lexicon;
use llm_core::__private::{Haystack, WordKind};
use std::ops::Range;
use std::sync::LazyLock;

/// How many words before a number, and after it, may give its sign.
const REACH: [usize; 2] = [6, 3];

static LESS: LazyLock<Lexicon<()>> = LazyLock::new(|| {
    Lexicon::new(&[
        (
            "loss|losses|lost|deficit|shortfall|in the red|overdrawn|overdraft|owes|owed|debit|debited|DR|CR|credit",
            (),
        ),
        (
            "down|fell|fall|fallen|drop|dropped|decline|declined|decrease|decreased|shrank|lower|less|below",
            (),
        ),
        (
            "cut|reduced|reduction|discount|rebate|refund|refunded|deducted|withdrawal|withdrew|off|south|west",
            (),
        ),
        ("Verlust|Fehlbetrag|Rückgang|gesunken|sank|Rabatt|Gutschrift|Lastschrift|Soll|abzüglich", ()),
        ("perte|baisse|remise|pérdida|caída|descuento", ()),
        ("下降|降低|降|减少|減少|减|下跌|跌|下滑|亏|虧|赤字|损失|損失|透支|欠|支出|扣|退款|优惠|地下", ()),
    ])
});

/// Whether such a word stands near a number, with no other number or line break between.
pub fn is_negative_in_words(input: &Haystack, number: &Range<usize>) -> bool {
    let words = input.words();
    let own = words.touching(number.clone());
    let is_near = |at: &usize| {
        let word = &words.all[*at];
        let between = word.bytes.end.min(number.end)..word.bytes.start.max(number.start);
        word.kind != WordKind::Digits && !input.text()[between].contains(['\n', '。', ';', '；'])
    };
    let before = (0..own.start).rev().take(REACH[0]).take_while(is_near);
    let after = (own.end..words.all.len()).take(REACH[1]).take_while(is_near);
    before.chain(after).any(|at| LESS.at(words, at).is_some())
}
