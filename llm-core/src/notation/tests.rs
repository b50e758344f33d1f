use super::*;

fn show(quantity: &Quantity) -> String {
    match quantity {
        Quantity::Number(number) => {
            let plain = number.plain().unwrap();
            if plain.contains('.') { plain.trim_end_matches('0').trim_end_matches('.').into() } else { plain }
        }
        Quantity::Date(Date { year, month, day }) => {
            format!("{}-{month:02}-{day:02}", year.map_or("?".into(), |year| year.to_string()))
        }
        Quantity::Time(Time { hour, minute, second, offset_minutes }) => {
            let second = if *second > 0 { format!(":{second:02}") } else { String::new() };
            let offset = offset_minutes.map_or(String::new(), |offset| format!("{offset:+}"));
            format!("{hour:02}:{minute:02}{second}{offset}")
        }
    }
}

/// Each row is `text => readings`, and `|` parts the rows of a line.
fn check(table: &str, is_wanted: fn(&Quantity) -> bool) {
    let mut wrong = Vec::new();
    for row in table.lines().flat_map(|line| line.split(" | ")) {
        let (text, expected) = row.split_once("=>").unwrap();
        let found = mentions(&text.trim().replace('⏎', "\r\n"));
        let found: Vec<_> =
            found.iter().map(|found| &found.quantity).filter(|found| is_wanted(found)).map(show).collect();
        if found.join(" ") != expected.trim() {
            wrong.push(format!("{row}, but found {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn numbers(table: &str) {
    check(table, |quantity| matches!(quantity, Quantity::Number(_)));
}

fn dates(table: &str) {
    check(table, |quantity| matches!(quantity, Quantity::Date(_)));
}

fn times(table: &str) {
    check(table, |quantity| matches!(quantity, Quantity::Time(_)));
}

#[test]
fn separators_of_either_convention() {
    numbers(
        "$1,368.82 => 1368.82 | 1.300,55 € => 1300.55 | 1 300,55 => 1300.55 | 12,34,567.5 => 1234567.5
        1'234.50 => 1234.5 | 1.047 => 1.047 1047 | 1,047 => 1047 1.047 | $1,047 => 1047 | 0,125 => 0.125
        1,2,3 => 1 2 3 | 1.5,2.5 => 1.5 2.5 | 12,50 => 12.5 | １２．５ => 12.5 | 100，200 => 100 200
        2 300.00 => 2300 2 300 | 12 000 => 12000 | .5 => 0.5 | No.5 => 5 | 1.5e3 => 1500 | It is 5. => 5
        Ann,30,45 => 30.45 30 45 | 1.234.567 => 1234567",
    );
}

#[test]
fn signs_currencies_and_units() {
    numbers(
        "-45.00 => -45 | -$45 => -45 | $-45 => -45 | −45 => -45 | (45.00) => 45 -45 | 45.00- => 45 -45
        100-150 => 100 150 | A-12 => 12 | - 45 => 45 | $5-$9 => 5 9 | 100元-150元 => 100 150 | 温度-5 => -5
        RM108.50 => 108.5 | USD12 => 12 | RM-0.02 => -0.02 | 5kg => 5 | 4分 => 4 | 6% => 6 | 2x3 => 2 3
        3k => 3000 | 1.5 million => 1500000 | 5m => 5 5000000 | 零下5度 => -5 | 3千克 => 3",
    );
}

#[test]
fn numbers_in_words() {
    numbers(
        "twenty-three => 23 | two hundred and five => 205 | a dozen => 12 | zero => 0 | Twenty-first => 21
        two and a half => 2.5 | half a million => 500000 | minus four => -4 | three point one four => 3.14
        one million two hundred thousand and six => 1200006 | two and three => 2 3 | one two => 1 2
        one hundred and two hundred => 100 200 | 二十八 => 28 | 两万五 => 25000 | 三点五 => 3.5 | 十二 => 12
        1.2万 => 12000 | 壹佰 => 100 | 负五 => -5 | 一百零五 => 105 | 一百五 => 150 | 3万5千 => 35000
        一亿二千万 => 120000000 | 三万亿 => 3000000000000 | 三四个 => 3 4 | 二〇二七 => 2027 | 百分之五 => 5
        两万零五 => 20005 | 一百一十 => 110 | 十万 => 100000 | 一点五万 => 15000",
    );
}

#[test]
fn part_of_a_word_is_no_number_but_part_of_a_date_is() {
    numbers(
        "someone => | T0395 => | B2B => | 4F2A => | v1.2 => | 10.0.0.1 => | 04.02.2025 => 4 2 2025
        2027-03-15T14:30 => 2027 3 15 14 30 | Mar 15,2027 => 15 2027",
    );
}

#[test]
fn dates_in_many_spellings() {
    dates(
        "2027-03-15 => 2027-03-15 | 03/14/2025 => 2025-03-14 | 04.02.2025 => 2025-02-04 2025-04-02
        17-02-18 => 2018-02-17 1918-02-17 2017-02-18 1917-02-18 | 20180217 => 2018-02-17 | Mar 15, 2027 => 2027-03-15
        15th of March 2027 => 2027-03-15 | the 27th day of January, 2011 => 2011-01-27 | 3/14 => ?-03-14
        15-MAR-27 => 2027-03-15 1927-03-15 | March third => ?-03-03 | 2027年3月15日 => 2027-03-15 | 3月15号 => ?-03-15
        二〇二七年三月十五日 => 2027-03-15 | March⏎15,⏎2027 => 2027-03-15 | 15. März 2027 => 2027-03-15
        15 de marzo de 2027 => 2027-03-15 | 2027-02-29 => | March 2027 => | 1.2.3 => | 05/05/2020 => 2020-05-05
        March twenty-first => ?-03-21 | 15 March 10:30 => ?-03-15 | 十二月二十五日 => ?-12-25",
    );
}

#[test]
fn times_in_many_spellings() {
    times(
        "14:30 => 14:30 | 07:44PM => 19:44 | 3 pm => 15:00 | noon => 12:00 | 12 a.m. => 00:00 | 25:00 =>
        half past three => 03:30 15:30 | eight o'clock => 08:00 20:00 | quarter to one pm => 12:45
        下午三点半 => 15:30 | 15时30分 => 15:30 | 14h30 => 14:30 | 3:30 => 03:30 15:30 | 三点 => 03:00 15:00
        2027-03-15T10:00:05.5Z => 10:00:05+0 | 2027-03-15T10:00-05:00 => 10:00-300 | 09:00-17:00 => 09:00 17:00
        2027-03-03 10:00 => 10:00 | 10:00 GMT+8 => 10:00+480 | 三点五 => | 晚上8:30 => 20:30 | 3.30 =>
        seven thirty pm => 19:30 | 6 in the evening => 18:00 | 3月15日下午3点 => 15:00",
    );
}

#[test]
fn short_years_and_eras() {
    dates(
        "17 Aug 54. => 2054-08-17 1954-08-17 | 17 Aug 54 => 2054-08-17 1954-08-17 ?-08-17
        23.11.61 => 2061-11-23 1961-11-23 | 54年8月17日 => 2054-08-17 1954-08-17 | 29/02/00 => 2000-02-29
        Aug 17, '54 => 2054-08-17 1954-08-17 | Aug 17, 54 => 2054-08-17 1954-08-17 ?-08-17
        March 3, 10 guests => ?-03-03 | 15 March 10 am => ?-03-15 | 15 March⏎20 guests => ?-03-15
        平成28年4月18日 => 2016-04-18 | 令和元年5月1日 => 2019-05-01 | 昭和六十四年一月七日 => 1989-01-07
        大正12年9月1日 => 1923-09-01 | H28.4.18 => 2016-04-18 | 平成28年(2016年)4月18日 => 2016-04-18
        中華民國113年5月20日 => 2024-05-20 | 民国76年3月14日 => 1987-03-14 | 民國一一三年五月二十日 => 2024-05-20
        113年5月20日 => 2024-05-20 | 113/05/20 => 2024-05-20 | 民國76.03.14 => 1987-03-14
        令和６年１０月２５日 => 2024-10-25 | 2016年(平成28年)4月18日 => 2016-04-18",
    );
}

#[test]
fn ranges_of_days_share_their_month_and_year() {
    dates(
        "3-5 March 2027 => 2027-03-03 2027-03-05 | March 3–5, 2027 => 2027-03-03 2027-03-05
        3 to 5 March => ?-03-03 ?-03-05 | 28 Feb – 2 March 2027 => 2027-02-28 2027-03-02
        3.–5. März 2027 => 2027-03-03 2027-03-05 | vom 3. bis zum 5. März => ?-03-03 ?-03-05
        2027年6月14日至18日 => 2027-06-14 2027-06-18 | 6月28日至7月2日 => ?-06-28 ?-07-02
        2027年6月14-18日 => 2027-06-14 2027-06-18 | 6月14日(周一)至18日 => ?-06-14 ?-06-18
        2027年12月28日至1月2日 => 2027-12-28 2028-01-02 | 28 Dec-02 Jan 2027 => 2026-12-28 2027-01-02
        Dec 28 - Jan 2, 2027 => 2026-12-28 2027-01-02 | March 15-17 => ?-03-15 ?-03-17
        March 15th-17th => ?-03-15 ?-03-17 | Mon 3 – Wed 5 March => ?-03-03 ?-03-05
        3, 4 and 5 March => ?-03-03 ?-03-04 ?-03-05 | March 3, 10 and 17 => ?-03-03 ?-03-10 ?-03-17
        13.-15.03.2027 => 2027-03-13 2027-03-15 | 28.02.-02.03.2027 => 2027-02-28 2027-03-02
        2027.6.28-7.2 => 2027-06-28 2027-07-02 | 2027/6/4-6/8 => 2027-06-04 2027-06-08
        平成28年4月1日から29年3月31日 => 2016-04-01 2017-03-31 | du 3 au 5 mars => ?-03-03 ?-03-05
        from 5 June to 3 May 2027 => 2027-06-05 2026-06-05 2027-05-03 | am 15.03. => ?-03-15
        Room 3, 5 March => ?-03-05 | March 3 - 20 guests => ?-03-03 | March 3 to 5pm => ?-03-03
        3⏎- 5 March => ?-03-05 | 6月14日至18人 => ?-06-14 | It costs 12.05. =>",
    );
}

#[test]
fn other_dates_settle_the_order() {
    dates(
        "25/03/2027 06/04/2027 => 2027-03-25 2027-04-06 | 06/04/2027 03/25/2027 => 2027-06-04 2027-03-25
        25/03/2027 03/25/2027 06/04/2027 => 2027-03-25 2027-03-25 2027-04-06 2027-06-04
        25.03.2027 06/04/2027 => 2027-03-25 2027-04-06 2027-06-04 | 25/03/2027 6/4 => 2027-03-25 ?-04-06
        24/7 06/04/2027 => ?-07-24 2027-04-06 2027-06-04 | 25-03-2027 2027-03-08 => 2027-03-25 2027-03-08
        17-02-18 17-02-45 => 2018-02-17 1918-02-17 2045-02-17 1945-02-17
        17-02-18 45-02-17 => 2017-02-18 1917-02-18 2045-02-17 1945-02-17",
    );
}

#[test]
fn ranges_of_times_share_their_half_of_the_day() {
    times(
        "2-4pm => 14:00 16:00 | 11-1pm => 11:00 13:00 | 2:30 to 4 p.m. => 14:30 16:00 | 10-2am => 22:00 02:00
        下午2点到4点 => 14:00 16:00 | 下午2-4点 => 14:00 16:00 | 晚上10点至2点 => 22:00 02:00
        9am-5:30 => 09:00 17:30 | between 2 and 4pm => 14:00 16:00 | 9.30-17 Uhr => 09:30 17:00
        8:00-21:00 => 08:00 20:00 21:00 | from 4 to 2pm => 04:00 16:00 14:00 | for 2 and 4pm => 16:00
        8 Uhr abends => 20:00 | 晚7点 => 19:00 | 2-4 =>",
    );
}

#[test]
fn cells_of_a_row() {
    check(
        "Cafe,2.50,2026-01-05 => 2.5 2026-01-05 2026 1 5 | 2026-01-05,2.50 => 2026-01-05 2026 1 5 2.5
        7,03/14/2025,14:30 => 7 2025-03-14 3 14 2025 14:30 14 30 | 7,14:30 => 7 14:30 14 30
        7,15 March 2027,3 => 7 2027-03-15 15 2027 3 | 2.50,20260105 => 2.5 2026-01-05 20260105
        7,14.03.2025,-3 => 7 2025-03-14 14 3 2025 -3 | 3,5/10 => 3.5 10",
        |_| true,
    );
}

#[test]
fn currencies_beside_a_number() {
    let has = |text| has_currency(text, mentions(text)[0].span.clone());
    for text in ["$5", "-$5", "5 €", "RM108.50", "USD 12", "12 EUR", "100元", "五美元", "ten dollars"] {
        assert!(has(text), "{text}");
    }
    for text in ["5", "5 kg", "FORM 5", "5\n$"] {
        assert!(!has(text), "{text}");
    }
}

#[test]
fn numbers_are_equal_by_value() {
    let set: std::collections::HashSet<_> =
        ["12.50", "12.5", "1.25e1", "0", "-0.0", "125"].map(Digits::of).into();
    assert_eq!(set.len(), 3);
}

#[test]
fn a_planted_amount_is_found_whole_and_never_in_part() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2_000 {
        let whole = random.u64(1_000..10_000_000_000).to_string();
        let cents = random.u8(..100);
        let (group, point) =
            random.choice([(",", '.'), (".", ','), (" ", ','), ("'", '.'), ("", '.')]).unwrap();
        let groups: Vec<_> =
            whole.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap()).collect();
        let sign = random.choice(["", "-"]).unwrap();
        let (before, after) =
            random.choice([("Total: ", "."), ("共计", "元"), ("é ", " €"), ("$", "\n")]).unwrap();
        let amount = format!("{sign}{}{point}{cents:02}", groups.join(group));
        let expected = Digits::of(&format!("{sign}{whole}.{cents:02}")).unwrap();
        let span = before.len()..before.len() + amount.len();
        assert_eq!(
            mentions(&format!("{before}{amount}{after}")),
            [Mention::number(span, expected)],
            "{amount}"
        );
    }
}

#[test]
fn spans_are_in_order_and_slice_any_text() {
    let pieces: Vec<_> = "1|12|2027|000|999999999|.|,|-|/|:| |\n|$|(|)|e|T|Z|+|h|pm|March|twenty|one|hundred|million|and|half|past|point|二|十|万|亿|零|点|年|月|下午|负|５|é|\u{301}|\u{a0}".split('|').collect();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..30_000 {
        let text: String = (0..random.usize(1..14)).map(|_| *random.choice(&pieces).unwrap()).collect();
        let found = mentions(&text);
        assert!(found.is_sorted_by_key(|mention| mention.span.start), "{text}");
        for Mention { span, .. } in found {
            assert!(text.get(span.clone()).is_some_and(|words| !words.is_empty()), "{text}");
            has_currency(&text, span);
        }
    }
}
