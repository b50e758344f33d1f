use std::fmt::{self, Display};

/// Why a type's `Deserialize` refused a value, and where.
#[derive(Debug)]
pub struct ReadError(Box<Refusal>);

#[derive(Debug)]
struct Refusal {
    path: String,
    message: String,
}

impl ReadError {
    /// Puts a step in front of the path, as the error leaves a list or an object.
    #[cold]
    pub(super) fn inside(mut self, step: fmt::Arguments<'_>) -> Self {
        self.0.path.insert_str(0, &step.to_string());
        self
    }

    pub(crate) fn path(&self) -> &str {
        self.0.path.trim_start_matches('.')
    }
}

impl Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for ReadError {}

impl serde::de::Error for ReadError {
    fn custom<T: Display>(message: T) -> Self {
        Self(Box::new(Refusal { path: String::new(), message: message.to_string() }))
    }
}
