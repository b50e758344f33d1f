use crate::trace::kind::Trace;

/// How a quotation bears on the value that it is given for.
pub enum Bearing {
    Traces(Trace),
    /// The value is a slip, and this is what the words say.
    Corrects(String, Trace),
}
