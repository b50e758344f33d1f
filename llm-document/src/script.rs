//! Keeps raised and lowered text apart from the number beside it, so that `10²` never reads as `102`.

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Script {
    #[default]
    Normal,
    Super,
    Sub,
}

/// Follows a line of text, piece by piece.
#[derive(Default)]
pub struct Scripts {
    script: Script,
    last: Option<char>,
}

impl Scripts {
    /// What to write before the next piece.
    pub fn separator(&mut self, text: &str, script: Script) -> &'static str {
        let Some(first) = text.chars().next() else { return "" };
        let before = std::mem::replace(self, Self { script, last: text.chars().next_back() });
        let Some(last) = before.last.filter(|last| !last.is_whitespace() && before.script != script) else {
            return "";
        };
        match script {
            Script::Super if first.is_numeric() => "^",
            Script::Super if last.is_numeric() && "+-−–".contains(first) => "^",
            Script::Sub if last.is_numeric() && first.is_numeric() => "_",
            Script::Normal if last.is_numeric() && first.is_numeric() => " ",
            _ => "",
        }
    }
}
