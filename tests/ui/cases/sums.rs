use llm_runtime::LlmOutput;
use serde::Deserialize;

#[derive(Deserialize, LlmOutput)]
#[serde(rename_all = "camelCase")]
struct Line {
    name: String,
    unit_price: f64,
    taxes: Vec<f64>,
}

#[derive(Deserialize, LlmOutput)]
struct Names {
    lines: Vec<Line>,
    net: f64,
    #[llm(equals = net + tux)]
    misspelt: f64,
    #[llm(equals = sum(lines.unitPrice))]
    renamed: f64,
    #[llm(equals = net + own)]
    own: f64,
}

#[derive(Deserialize, LlmOutput)]
struct Types {
    lines: Vec<Line>,
    fees: Vec<f64>,
    net: f64,
    note: Option<String>,
    #[llm(equals = net)]
    text: String,
    #[llm(equals = net + note)]
    with_text: f64,
    #[llm(equals = sum(lines.name))]
    with_text_in_rows: f64,
    #[llm(equals = sum(net))]
    no_list: f64,
    #[llm(equals = lines.unit_price)]
    no_sum: f64,
    #[llm(equals = sum(lines.unit_price * fees))]
    two_lists: f64,
    #[llm(equals = sum(lines.taxes))]
    list_in_list: f64,
}

#[derive(Deserialize, LlmOutput)]
struct Syntax {
    fees: Vec<f64>,
    net: f64,
    #[llm(equals = net / 2)]
    divided: f64,
    #[llm(equals = max(fees))]
    function: f64,
    #[llm(equals = "net + 1")]
    quoted: f64,
    #[llm(equals = sum(fees * sum(fees)))]
    nested: f64,
    #[llm(equals = 1 + 2)]
    constant: f64,
}

#[derive(Deserialize, LlmOutput)]
struct Unnamed(f64, #[llm(equals = net)] f64);

fn main() {}
