//! Just enough TOML to list the keys of a manifest that Cargo has already accepted. A full parser would be a
//! tenth of what a user of the derive has to build.

/// A value, with every key that leads to it. Each item of a list is an entry under the list's keys.
pub struct Entry {
    /// There is at least one.
    pub keys: Vec<String>,
    /// Without its quotes. Escapes are left as they are, since the name of a package needs none.
    pub value: String,
}

const SYMBOLS: &str = "[]{}=,.\n";
/// The longer ones first.
const QUOTES: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];

#[derive(Clone, Copy, PartialEq)]
enum Token<'t> {
    Symbol(char),
    Text(&'t str),
}

pub fn entries(text: &str) -> Vec<Entry> {
    let mut parser = Parser { rest: text.trim_start_matches('\u{feff}'), entries: Vec::new() };
    let mut table = Vec::new();
    while let Some(token) = parser.token() {
        match token {
            Token::Symbol('[') => table = parser.keys(Vec::new(), ']'),
            Token::Symbol(_) => {}
            Token::Text(key) => parser.pair(&table, key),
        }
    }
    parser.entries
}

struct Parser<'t> {
    rest: &'t str,
    entries: Vec<Entry>,
}

impl<'t> Parser<'t> {
    /// Adds the keys that stand before `end`.
    fn keys(&mut self, mut keys: Vec<String>, end: char) -> Vec<String> {
        while let Some(token) = self.token().filter(|token| *token != Token::Symbol(end)) {
            if let Token::Text(key) = token {
                keys.push(key.into());
            }
        }
        keys
    }

    /// Reads what follows the first key of a `key = value`.
    fn pair(&mut self, table: &[String], first: &str) {
        let keys = self.keys([table, &[first.into()]].concat(), '=');
        if let Some(token) = self.token() {
            self.value(&keys, token);
        }
    }

    fn value(&mut self, keys: &[String], first: Token<'_>) {
        match first {
            Token::Text(value) => {
                self.entries.push(Entry { keys: keys.into(), value: value.into() });
                // The rest of a float or a time must not be taken for a key.
                self.rest = self.rest.trim_start_matches(|char| !"]},#\n".contains(char));
            }
            Token::Symbol('[') => {
                while let Some(item) = self.token().filter(|token| *token != Token::Symbol(']')) {
                    self.value(keys, item);
                }
            }
            Token::Symbol('{') => {
                while let Some(token) = self.token().filter(|token| *token != Token::Symbol('}')) {
                    if let Token::Text(key) = token {
                        self.pair(keys, key);
                    }
                }
            }
            Token::Symbol(_) => {}
        }
    }

    fn token(&mut self) -> Option<Token<'t>> {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
        if self.rest.starts_with('#') {
            self.rest = &self.rest[self.rest.find('\n')?..];
        }
        if let Some(quote) = QUOTES.into_iter().find(|quote| self.rest.starts_with(quote)) {
            return self.string(quote).map(Token::Text);
        }
        let first = self.rest.chars().next()?;
        if SYMBOLS.contains(first) {
            self.rest = &self.rest[1..];
            return Some(Token::Symbol(first));
        }
        let end = self.rest.find(|char| SYMBOLS.contains(char) || " \t\r#".contains(char));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        Some(Token::Text(word))
    }

    fn string(&mut self, quote: &str) -> Option<&'t str> {
        let body = &self.rest[quote.len()..];
        let mut chars = body.chars();
        while !chars.as_str().starts_with(quote) {
            if chars.next()? == '\\' && quote.starts_with('"') {
                chars.next();
            }
        }
        let (text, rest) = body.split_at(body.len() - chars.as_str().len());
        self.rest = &rest[quote.len()..];
        Some(text)
    }
}
