//! Text to formula.
//!
//! ```text
//! terms   = ["-"] factors {("+" | "-") factors}
//! factors = operand {"*" operand}
//! operand = "-" operand | number | name {"." name} | "(" terms ")" | "sum(" terms ")"
//! ```

use super::decimal::Decimal;
use super::formula::{FieldPath, Formula, Sign, Step, is_name_char};

const MAX_NESTING: usize = 16;
/// Names and numbers together.
const MAX_WORDS: usize = 256;

type Result<T> = std::result::Result<T, String>;

pub fn formula(text: &str) -> Result<Formula> {
    let mut parser = Parser { rest: text.trim(), words: 0 };
    let formula = parser.terms(0)?;
    if parser.rest.is_empty() { Ok(formula) } else { Err(parser.expected("`+`, `-` or `*`")) }
}

struct Parser<'t> {
    /// It never starts with a space.
    rest: &'t str,
    words: usize,
}

impl<'t> Parser<'t> {
    fn terms(&mut self, nesting: usize) -> Result<Formula> {
        let first = if self.take('-') { Sign::Minus } else { Sign::Plus };
        let mut terms = vec![(first, self.factors(nesting)?)];
        while let Some(sign) = self.sign() {
            terms.push((sign, self.factors(nesting)?));
        }
        Ok(if terms.len() == 1 && first == Sign::Plus { terms.remove(0).1 } else { Formula::Terms(terms) })
    }

    fn sign(&mut self) -> Option<Sign> {
        if self.take('+') { Some(Sign::Plus) } else { self.take('-').then_some(Sign::Minus) }
    }

    fn factors(&mut self, nesting: usize) -> Result<Formula> {
        let mut factors = vec![self.operand(nesting)?];
        while self.take('*') {
            factors.push(self.operand(nesting)?);
        }
        Ok(if factors.len() == 1 { factors.remove(0) } else { Formula::Factors(factors) })
    }

    fn operand(&mut self, nesting: usize) -> Result<Formula> {
        if nesting > MAX_NESTING {
            return Err(format!("it has more than {MAX_NESTING} levels of brackets"));
        }
        if self.take('-') {
            return Ok(Formula::Terms(vec![(Sign::Minus, self.operand(nesting + 1)?)]));
        }
        if self.take('(') {
            return self.bracketed(nesting);
        }
        if self.rest.starts_with(|char: char| char.is_ascii_digit()) {
            return self.number();
        }
        let first = self.step()?;
        if self.take('(') {
            return match first.name.as_str() {
                "sum" => Ok(Formula::Rows(Box::new(self.bracketed(nesting)?))),
                name => Err(format!("the only function is `sum`, not `{name}`")),
            };
        }
        let mut steps = vec![first];
        while self.take('.') {
            steps.push(self.step()?);
        }
        Ok(Formula::Field(FieldPath { steps, row: None }))
    }

    fn bracketed(&mut self, nesting: usize) -> Result<Formula> {
        let inner = self.terms(nesting + 1)?;
        if self.take(')') { Ok(inner) } else { Err(self.expected("`+`, `-`, `*` or `)`")) }
    }

    fn number(&mut self) -> Result<Formula> {
        let text = self.word(self.span(|char| char.is_ascii_digit() || char == '.'))?;
        // `Digits` would take `1.000.000` for a million.
        let number = Decimal::read(text).filter(|_| text.matches('.').count() <= 1);
        number.map(Formula::Number).ok_or_else(|| format!("`{text}` is not a number"))
    }

    fn step(&mut self) -> Result<Step> {
        let name = match self.span(is_name_char) {
            0 if self.rest.starts_with('`') => self.quoted()?,
            0 => return Err(self.expected("a name, a number or `(`")),
            length => self.word(length)?.into(),
        };
        Ok(Step { name, is_optional: false })
    }

    /// A name in backticks, in which two backticks stand for one.
    fn quoted(&mut self) -> Result<String> {
        let mut end = 0;
        while self.rest[end..].starts_with('`') {
            end += 2 + self.rest[end + 1..].find('`').ok_or("a backtick is never closed")?;
        }
        Ok(self.word(end)?[1..end - 1].replace("``", "`"))
    }

    /// How many bytes at the start are characters that `belongs` accepts.
    fn span(&self, belongs: impl Fn(char) -> bool) -> usize {
        self.rest.find(|char| !belongs(char)).unwrap_or(self.rest.len())
    }

    fn word(&mut self, length: usize) -> Result<&'t str> {
        self.words += 1;
        if self.words > MAX_WORDS {
            return Err(format!("it has more than {MAX_WORDS} names and numbers"));
        }
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        Ok(word)
    }

    fn take(&mut self, symbol: char) -> bool {
        let Some(rest) = self.rest.strip_prefix(symbol) else { return false };
        self.rest = rest.trim_start();
        true
    }

    fn expected(&self, wanted: &str) -> String {
        match self.rest.chars().take(20).collect::<String>().as_str() {
            "" => format!("expected {wanted} at the end"),
            found => format!("expected {wanted} at {found:?}"),
        }
    }
}
