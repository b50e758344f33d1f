//! Tables as cells, above all where a PDF has only positions.

use crate::make::{Statement, at, flush_right, pdf};
use llm_document::Format;

/// The rows of all tables, each with `|` between its cells.
fn rows(bytes: &[u8], format: Format) -> Vec<String> {
    let document = llm_document::from_bytes(bytes, format).unwrap();
    document.tables.iter().flat_map(|table| document.cells(table)).map(|row| row.join("|")).collect()
}

fn rows_of_page(drawn: &[String]) -> Vec<String> {
    rows(&pdf(&[drawn.concat()], ""), Format::Pdf)
}

fn header(y: f64) -> String {
    at(40.0, y, "No.") + &at(80.0, y, "Item") + &at(300.0, y, "Qty") + &at(400.0, y, "Amount")
}

fn amounts(y: f64, count: &str, amount: &str) -> String {
    flush_right(350.0, y, count) + &flush_right(480.0, y, amount)
}

#[test]
fn a_statement_has_the_same_cells_in_every_format() {
    // The last page of the PDF has one row, and so an empty column.
    let statement = Statement::of(150);
    let expected: Vec<String> = statement.0.iter().map(|row| row.join("|")).collect();
    assert_eq!(rows(&statement.html(), Format::Html), expected);
    assert_eq!(rows(&statement.docx(), Format::Office), expected);
    assert_eq!(rows(&statement.pdf(), Format::Pdf), expected);
}

#[test]
fn a_cell_that_wraps_is_one_cell_wherever_its_amounts_stand() {
    let items = [["Oak panels, cut to size and", "Oiled on both sides"], ["Steel bolts with washers", "M8"]];
    // Level with the first line, between the two, and level with the second.
    for drop in [0.0, 6.0, 12.0] {
        let mut drawn = vec![header(700.0)];
        for (number, [first, second]) in (1..).zip(items) {
            let top = 712.0 - 24.0 * f64::from(number);
            drawn.push(at(40.0, top - drop, &number.to_string()));
            drawn.push(at(80.0, top, first) + &at(80.0, top - 12.0, second));
            drawn.push(amounts(top - drop, "4", "120.00"));
        }
        let expected = [
            "No.|Item|Qty|Amount",
            "1|Oak panels, cut to size and Oiled on both sides|4|120.00",
            "2|Steel bolts with washers M8|4|120.00",
        ];
        assert_eq!(rows_of_page(&drawn), expected, "{drop}");
    }
}

#[test]
fn a_header_of_two_lines_is_one_row_and_a_note_does_not_end_the_table() {
    let note = "Delivered on 3 May to the north yard, and signed for by the foreman there";
    let drawn = [
        at(400.0, 712.0, "Net") + &header(700.0),
        at(40.0, 680.0, "1") + &at(80.0, 680.0, "Sand") + &amounts(680.0, "14", "70.00"),
        at(80.0, 668.0, note),
        at(40.0, 648.0, "2") + &at(80.0, 648.0, "Gravel") + &amounts(648.0, "2", "1118.50"),
        at(40.0, 600.0, "Thank you for your order."),
    ];
    let expected =
        ["No.|Item|Qty|Net Amount", "1|Sand|14|70.00", &format!("|{note}||"), "2|Gravel|2|1118.50"];
    assert_eq!(rows_of_page(&drawn), expected);
}

#[test]
fn the_label_of_a_section_is_a_row_of_its_own() {
    let row = |y, label| at(40.0, y, label) + &amounts(y, "10.5", "12.0");
    let drawn = [
        row(700.0, "Cash and other liquid assets"),
        row(688.0, "Stock"),
        at(40.0, 676.0, "Debts"),
        row(664.0, "Loans"),
    ];
    let expected =
        ["Cash and other liquid assets|10.5|12.0", "Stock|10.5|12.0", "Debts||", "Loans|10.5|12.0"];
    assert_eq!(rows_of_page(&drawn), expected);
}

#[test]
fn amounts_on_the_last_line_of_an_entry_stay_with_its_date() {
    let entry = |y: f64, date, payee| {
        at(40.0, y, date)
            + &at(120.0, y, "Card payment")
            + &at(120.0, y - 12.0, payee)
            + &amounts(y - 12.0, "3.50", "90.00")
    };
    let names = at(40.0, 720.0, "Date")
        + &at(120.0, 720.0, "Details")
        + &at(330.0, 720.0, "Out")
        + &at(445.0, 720.0, "Balance");
    let drawn = [names, entry(700.0, "02.03.2026", "Corner Cafe"), entry(676.0, "03.03.2026", "Bakery")];
    let expected = [
        "Date|Details|Out|Balance",
        "02.03.2026|Card payment Corner Cafe|3.50|90.00",
        "03.03.2026|Card payment Bakery|3.50|90.00",
    ];
    assert_eq!(rows_of_page(&drawn), expected);
}

#[test]
fn cells_that_stand_as_close_as_words_are_told_apart_where_spaces_are_drawn() {
    // A browser's default table has a quarter of an em between its cells.
    let row =
        |y, item| at(40.0, y, item) + &flush_right(250.0, y, "604.38") + &flush_right(283.1, y, "970.82");
    let drawn = [row(700.0, "A box of bolts"), row(686.0, "A roll of paper")];
    assert_eq!(rows_of_page(&drawn), ["A box of bolts|604.38|970.82", "A roll of paper|604.38|970.82"]);
}

#[test]
fn a_cell_that_goes_on_over_a_page_is_one_cell() {
    let row = |y, number, item| at(40.0, y, number) + &at(80.0, y, item) + &amounts(y, "4", "120.00");
    let first = header(100.0) + &row(80.0, "1", "Oak panels, cut to size");
    let expected = ["1|Oak panels, cut to size and oiled|4|120.00", "2|Bolts|4|120.00"];
    for top in [String::new(), header(760.0)] {
        let second = top + &at(80.0, 740.0, "and oiled") + &row(720.0, "2", "Bolts");
        let mut rows = rows(&pdf(&[&first, &second], ""), Format::Pdf);
        rows.retain(|row| row != "No.|Item|Qty|Amount");
        assert_eq!(rows, expected);
    }
}

#[test]
fn a_table_that_is_drawn_column_by_column_keeps_its_rows() {
    let column =
        |x, cells: [&str; 3]| (0..3).map(|row| at(x, 700.0 - 12.0 * row as f64, cells[row])).collect();
    let drawn = [column(50.0, ["Name", "Ann", "Li"]), column(200.0, ["Role", "Clerk", "Driver"])];
    assert_eq!(rows_of_page(&drawn), ["Name|Role", "Ann|Clerk", "Li|Driver"]);
}
