use llm_runtime::{LlmOutput, Tool};
use serde::Deserialize;

pub const NAME: &str = "calculate";

#[derive(Deserialize, LlmOutput)]
struct Sum {
    /// Numbers without separators, + - * / and parentheses.
    #[llm(length(min = 1, max = 200), pattern = r"^[0-9.+*/() -]+$")]
    expression: String,
}

/// The constraints leave only arithmetic, and too little of it to be slow.
pub fn tool() -> Tool {
    Tool::new(NAME, "Works out an arithmetic expression.", async |Sum { expression }| calculate(&expression))
}

fn calculate(expression: &str) -> Result<f64, String> {
    let result: f64 =
        exmex::eval_str(expression).map_err(|error| format!("that is not an expression: {error}"))?;
    // Fifteen digits hide the noise of binary fractions, as in 0.1 + 0.2.
    format!("{result:.14e}")
        .parse()
        .ok()
        .filter(|result: &f64| result.is_finite())
        .ok_or("that divides by zero, or is too large".into())
}

#[cfg(test)]
mod tests {
    use super::calculate;

    #[test]
    fn follows_the_rules_of_arithmetic() {
        for (expression, result) in [
            ("0.1 + 0.2", 0.3),
            ("10 - 4 + 3", 9.0),
            ("10 - 4 - 3", 3.0),
            ("8 / 4 * 2", 4.0),
            ("8 / 4 / 2", 1.0),
            ("2 + 3 * -4", -10.0),
            ("(2 + 3) * 4", 20.0),
        ] {
            assert_eq!(calculate(expression), Ok(result), "{expression}");
        }
    }

    #[test]
    fn refuses_what_has_no_value() {
        for expression in
            ["1 / 0", "0 / 0", "1 +", "(1", ")(", "()", "1 2", "1..2", ".", " ", "2 ** 3", "2(3)"]
        {
            assert!(calculate(expression).is_err(), "{expression}");
        }
    }
}
