//! Where a value stands inside another.

use serde::{Serialize, Serializer};
use std::fmt;
use std::sync::Arc;

/// The way from the root of a value to a part of it. It displays and serialises as `rows[1].qty`,
/// and the root as empty text.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Path(Option<Arc<(Path, Segment)>>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    /// A name from the type.
    Field(String),
    /// A key that the model chose, as in a map. It may be users' text.
    Key(String),
    /// A position in a list.
    Index(usize),
}

impl Path {
    /// The steps, from the root.
    pub fn segments(&self) -> Vec<&Segment> {
        let mut segments: Vec<_> = self.ancestors().filter_map(Self::last).collect();
        segments.reverse();
        segments
    }

    /// The path with nothing of one value left in it: `rows[].qty`, or `prices.*` for the keys of a map.
    pub fn pattern(&self) -> String {
        self.write(true)
    }

    /// Whether `name` spells the path, or the start of it. `[]` stands for any index, and `*` for any key of a map.
    pub fn is_under(&self, name: &str) -> bool {
        let rest = self.segments().into_iter().try_fold(name, |name, segment| {
            let after = |spelling: &str| {
                let rest = name.strip_prefix('.').unwrap_or(name).strip_prefix(spelling);
                rest.filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            match segment {
                _ if name.is_empty() => Some(name),
                Segment::Field(field) => after(field),
                Segment::Key(key) => after(key).or(after("*")),
                Segment::Index(index) => after("[]").or(after(&format!("[{index}]"))),
            }
        });
        rest == Some("")
    }

    /// The path one step further.
    pub fn child(&self, segment: Segment) -> Self {
        Self(Some(Arc::new((self.clone(), segment))))
    }

    /// The last step. The root has none.
    pub fn last(&self) -> Option<&Segment> {
        self.0.as_ref().map(|link| &link.1)
    }

    /// The path itself, and then each shorter one down to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |path| path.0.as_ref().map(|link| &link.0))
    }

    fn write(&self, as_pattern: bool) -> String {
        let mut text = String::new();
        for segment in self.segments() {
            let dot = if text.is_empty() { "" } else { "." };
            text += &match segment {
                Segment::Index(_) if as_pattern => "[]".into(),
                Segment::Key(_) if as_pattern => format!("{dot}*"),
                Segment::Index(index) => format!("[{index}]"),
                Segment::Field(name) | Segment::Key(name) => format!("{dot}{name}"),
            };
        }
        text
    }
}

impl FromIterator<Segment> for Path {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        segments.into_iter().fold(Self::default(), |path, segment| path.child(segment))
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.write(false))
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(false).fmt(f)
    }
}

impl PartialEq<&str> for Path {
    fn eq(&self, text: &&str) -> bool {
        self.write(false) == *text
    }
}

impl Serialize for Path {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
