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
fn a_sign_reaches_across_a_currency() {
    numbers(
        "-US$420 => -420 | US$-420 => -420 | -HK$5 => -5 | −€5 => -5 | -RMB 35 => -35 | -¥35.50 => -35.5
        minus $5 => -5 | minus US$5 => -5 | -Rs. 500 => -500 | -USD $5 => -5 | －￥３５ => -35 | − 5 => -5
        5 below zero => -5 | ten degrees below zero => -10 | 5 °C unter Null => -5 | 10 − 3 => 10 3
        (US$315.00) => 315 -315 | $(2.7) million => 2700000 -2700000 | (315.00 €) => 315 -315
        ($2.7M) => 2700000 -2700000 | $(2.7)M => 2700000 -2700000 | (5.2%) => 5.2 -5.2 | △45 => 45 -45
        860,50 €- => 860.5 -860.5 | 860,50-€ => 860.5 -860.5 | 240,- Euro => 240 | (6%) => 6 | +/-5 => 5 -5
        5$-9$ => 5 9 | 100美元-150美元 => 100 150 | 5 EUR-9 EUR => 5 9 | 两万-三万 => 20000 30000
        3月气温-5度 => 3 -5 | US$5-US$9 => 5 9 | 零下5到10度 => -5 10 -10",
    );
}

#[test]
fn beside_a_currency_a_letter_is_a_scale() {
    numbers(
        "$1.2M => 1200000 | £5m => 5000000 | $12K => 12000 | $2B => 2000000000 | $2bn => 2000000000
        $5MM => 5000000 | 5M USD => 5000000 | 1,2 Mio. € => 1200000 | 15 Tsd. Euro => 15000 | 5 T€ => 5000
        ¥3w => 30000 | 3W元 => 30000 | $1.2 M => 1200000 | 5 M€ => 5000000 | $-1.2M => -1200000
        ＄１２Ｋ => 12000 | a $5-million loan => 5000000 | 1.8m => 1.8 1800000 | 2700K => 2700 2700000
        5mm => 5 | 5 m => 5 | 2m $20 => 2 2000000 20 | 20 EUR 2m => 20 2 2000000 | $5.00 B => 5 5000000000
        $5 w/ coupon => 5 | 3 hundred thousand => 300000 | 2 dozen => 2 24 | 20多万 => 200000",
    );
}

#[test]
fn a_range_shares_its_scale() {
    numbers(
        "$2-3 million => 2000000 3000000 | 15-20k => 15000 20000 | 2到3万 => 20000 30000
        between 2 and 3 million => 2000000 3000000 | $2-$3M => 2000000 3000000 | $2-3M => 2000000 3000000
        two to three million => 2000000 3000000 | 三百到五百万 => 3000000 5000000 | 两三万 => 20000 30000
        2-3千万 => 20000000 30000000 | 8000-1万 => 8000 10000 | $500 to 2 million => 500 2000000
        5 to 100 million => 5 5000000 100000000 | 2-3m => 2 2000000 3 3000000 | 五到二十 => 5 20
        2 and 3 million => 2 3000000 | (2-3 million) => 2000000 3000000 | 500k-2 million => 500000 2000000",
    );
}

#[test]
fn other_numbers_settle_the_decimal_mark() {
    numbers(
        "1.250; 2.000,00 => 1250 2000 | 1,286 kg; 3,50 € => 1.286 3.5 | 1,286; $3.50 => 1286 3.5
        1.250; 1,150.00 => 1.25 1150 | 1.250,- => 1250 | 1.250; 1.500.000 => 1250 1500000
        1.250; 3,5 => 1.25 1250 3.5 | 1.250; 3,50 €; 2.5 => 1.25 1250 3.5 2.5 | 净重1,286公斤 => 1286
        24.000; 24,000; 1,150.00 => 24 24000 24000 24 1150 | Rp 12.480; $3.50 => 12.48 12480 3.5
        a,1.250,50 => 1250.5 1.25 1250 50 | US$1,250 => 1250 | $15.000 => 15 15000",
    );
}

#[test]
fn chinese_money_and_halves() {
    numbers(
        "壹万贰仟叁佰元伍角整 => 12300.5 | 叁佰元零伍分 => 300.05 | 拾元伍角贰分 => 10.52 | 三块五 => 3.5
        3块5 => 3.5 | 三块五毛二 => 3.52 | 三块五一斤 => 3.5 1 | 五块一斤 => 5 1 | 10元3斤 => 10 3
        十块三个 => 10 10.3 3 | 五毛 => 5 0.5 | 10元5分钟 => 10 5 | 两万三千亿 => 2300000000000
        一个半小时 => 1.5 | 2岁半 => 2.5 | 半 => 0.5 | 一半 => 0.5 | 下半年 => | 半径 => | 三点半 => 3",
    );
}

#[test]
fn fractions() {
    numbers(
        "1/2 => 0.5 1 2 | 1/2 cup => 0.5 | 1 1/2 => 1.5 | 1-1/2 inch => 1.5 | ½ => 0.5 | 1½ => 1.5 | 1 ¾ => 1.75
        1⅓ => | 1/3 cup => | 1/2/2027 => 1 2 2027 | 2 1/2 CHICKEN => 2.5 2 0.5 1 2 | 2½ million => 2500000
        1/4-1/2 cup => 0.25 1 4 0.5 | three quarters => 0.75 3 | three-quarters => 0.75 | two thirds =>
        a quarter of a million => 250000 | the first three quarters => 1 3 | 2 and a half => 2.5
        one and three quarters => 1.75 | a quarter past two => 2 | 四分之三 => 0.75 | 三分之一 =>
        一又二分之一 => 1.5 | 零分之一 => 0 1 | １／２杯 => 0.5",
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
        3.-5.04.2027 => 2027-04-03 2027-04-05 | 28.02.-02.03.2027 => 2027-02-28 2027-03-02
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
fn long_runs_of_links_take_linear_time() {
    for piece in
        ["1-", "1, ", "1,", "1 ", "1/2-", "3 March - ", "1.250; ", "(", "二", "三块", "2 to ", "1 000 "]
    {
        let text = piece.repeat(20_000);
        assert!(mentions(&text).len() <= 2 * text.len(), "{piece}");
    }
}

#[test]
fn spans_are_in_order_and_slice_any_text() {
    let pieces: Vec<_> = "1|12|2027|000|999999999|.|,|-|/|:| |\n|$|(|)|e|T|Z|+|h|pm|March|twenty|one|hundred|million|and|half|past|point|二|十|万|亿|零|点|年|月|下午|负|５|é|½|半|块|角|分之|至|日|令和|to|quarter|a|M|US|€|\u{301}|\u{a0}".split('|').collect();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..30_000 {
        let text: String = (0..random.usize(1..14)).map(|_| *random.choice(&pieces).unwrap()).collect();
        let found = mentions(&text);
        assert!(found.is_sorted_by_key(|mention| mention.span.start), "{text}");
        for Mention { span, .. } in found {
            assert!(text.get(span).is_some_and(|words| !words.is_empty()), "{text}");
        }
    }
}
