use super::class::{Class, same};

/// Totals over a type and all that it contains.
///
/// The size is an upper bound on the bytes of the compact JSON Schema: each constant below is the
/// most that the keywords of that piece can take.
#[derive(Clone, Copy)]
pub struct Facts {
    pub(super) size: usize,
    /// Levels of objects.
    pub(super) depth: usize,
    pub(super) properties: usize,
    pub(super) labels: usize,
    /// Properties that may be left out.
    pub(super) optional: usize,
    /// Other places where a schema needs `anyOf`.
    pub(super) unions: usize,
    /// The first thing without a description.
    pub(super) undocumented: Option<&'static str>,
    /// Set if the type contains itself, to a field on the way; empty until one is known.
    pub(super) recursive: Option<&'static str>,
    /// Likewise, if it contains a type that implements `LlmOutput` by hand.
    pub(super) opaque: Option<&'static str>,
    /// Named types passed since the fuel ran out, with no field between them.
    pub(super) without_field: Option<usize>,
    pub(super) outline: Outline,
    /// The number of object forms that flattening multiplies.
    forms: usize,
    is_option: bool,
}

/// A type behind any `Option`s and wrappers.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    /// How many lists are around the core.
    pub lists: usize,
    pub core: Core,
}

#[derive(Clone, Copy)]
pub(super) enum Core {
    Number,
    Record(&'static [Member]),
    /// It cannot be seen into, so its names are looked up when the type is first used.
    Unknown,
    Other,
}

/// A field of a derived type.
pub struct Member {
    /// In Rust.
    pub name: &'static str,
    /// With the name of its type, for messages.
    pub path: &'static str,
    pub documented: bool,
    pub default: bool,
    pub flatten: bool,
    pub facts: Facts,
}

impl Core {
    pub const fn of(class: Class) -> Self {
        if matches!(class, Class::Integer(..) | Class::Float(_)) { Self::Number } else { Self::Other }
    }

    pub const fn member(self, name: &str) -> Option<Outline> {
        let Self::Record(mut members) = self else { return None };
        while let [member, rest @ ..] = members {
            if same(member.name, name) {
                return Some(member.facts.outline);
            }
            members = rest;
        }
        None
    }
}

impl Facts {
    pub const fn is_recursive(self) -> bool {
        self.recursive.is_some()
    }

    pub const SCALAR: Self = Self::sized(24);
    pub const OBJECT: Self = Self { depth: 1, ..Self::sized(96) };
    pub const CHOICE: Self = Self { forms: 0, ..Self::sized(64) };
    pub(super) const RECURSIVE: Self =
        Self { recursive: Some(""), without_field: Some(0), ..Self::SCALAR.around(Core::Unknown) };
    pub(super) const OPAQUE: Self = Self { opaque: Some(""), ..Self::SCALAR.around(Core::Unknown) };
    /// What a `rename` may add to a name in a formula.
    const RENAMED: usize = 64;
    /// So many named types with no field between them can only be a cycle.
    pub(super) const CYCLE: usize = 8;

    pub(crate) const fn sized(size: usize) -> Self {
        Self {
            size,
            depth: 0,
            properties: 0,
            labels: 0,
            optional: 0,
            unions: 0,
            undocumented: None,
            recursive: None,
            opaque: None,
            without_field: None,
            outline: Outline { lists: 0, core: Core::Other },
            forms: 1,
            is_option: false,
        }
    }

    /// A type with nothing inside it.
    pub(crate) const fn scalar(size: usize, class: Class) -> Self {
        Self::sized(size).around(Core::of(class))
    }

    /// Flattened members must come last, because they multiply all that is before them.
    pub const fn record(mut members: &'static [Member]) -> Self {
        let mut record = Self::OBJECT.around(Core::Record(members));
        while let [member, rest @ ..] = members {
            record = match member.flatten {
                true => record.flatten(member.facts),
                false => record.field(member.path, member.documented, member.default, member.facts),
            };
            members = rest;
        }
        record
    }

    const fn around(self, core: Core) -> Self {
        Self { outline: Outline { lists: 0, core }, ..self }
    }

    /// An object with the tag of an enum.
    pub const fn tag(key: &'static str) -> Self {
        Self::OBJECT.field(key, true, false, Self { labels: 1, ..Self::sized(48) })
    }

    pub const fn text(mut self, text: &str) -> Self {
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            self.size = self.size.saturating_add(match *byte {
                b'"' | b'\\' | b'\n' => 2,
                ..b' ' => 6,
                _ => 1,
            });
            bytes = rest;
        }
        self.grown(24)
    }

    pub const fn basis(self) -> Self {
        self.grown(72)
    }

    /// The schema has a formula with the names of JSON, which may be longer than those in `text`.
    pub const fn formula(self, names: usize, text: &str) -> Self {
        self.text(text).grown(names * Self::RENAMED)
    }

    pub const fn bounds(self) -> Self {
        self.grown(128)
    }

    pub(crate) const fn option(self) -> Self {
        let unions = self.unions.saturating_add(!self.is_option as usize);
        Self { unions, forms: self.forms.saturating_add(1), is_option: true, ..self.grown(32) }
    }

    pub(crate) const fn list(self) -> Self {
        let outline = Outline { lists: self.outline.lists + 1, ..self.outline };
        Self { outline, forms: 1, is_option: false, ..self.grown(48) }
    }

    /// Adds a value that has no name.
    pub const fn element(self, mut value: Self) -> Self {
        value.depth += 1;
        self.with(value)
    }

    pub const fn field(
        mut self,
        path: &'static str,
        documented: bool,
        default: bool,
        mut value: Self,
    ) -> Self {
        self.properties = self.properties.saturating_add(1);
        self.optional = self.optional.saturating_add((default || value.is_option) as usize);
        value.unions -= (value.is_option && !default) as usize;
        if matches!(value.without_field, Some(..Self::CYCLE)) {
            value.without_field = None;
        }
        self.documented(path, documented).text(path).text(path).element(value.at(path))
    }

    pub const fn flatten(self, part: Self) -> Self {
        let size = self
            .size
            .saturating_mul(part.forms)
            .saturating_add(part.size.saturating_mul(2).saturating_mul(self.forms));
        Self { size, forms: self.forms.saturating_mul(part.forms), ..self.with(part) }
    }

    pub const fn label(mut self, path: &'static str, description: &str) -> Self {
        self.labels = self.labels.saturating_add(1);
        self.forms = self.forms.saturating_add(1);
        self.documented(path, !description.is_empty()).text(path).text(description)
    }

    pub const fn variant(self, path: &'static str, description: &str, value: Self) -> Self {
        // The label and its description stand in each of the value's forms.
        let text = Self::sized(0).text(path).text(description).size.saturating_mul(value.forms);
        let mut all = self.documented(path, !description.is_empty()).grown(text).with(value.at(path));
        all.unions = all.unions.saturating_add((self.forms == 1) as usize);
        Self { forms: self.forms.saturating_add(value.forms), ..all }
    }

    pub const fn named(mut self, name: &'static str, documented: bool) -> Self {
        if !documented {
            self.undocumented = Some(name);
        }
        if let Some(passed) = &mut self.without_field {
            *passed += 1;
        }
        self.at(name).text(name).text(name)
    }

    const fn grown(self, bytes: usize) -> Self {
        Self { size: self.size.saturating_add(bytes), ..self }
    }

    const fn documented(self, path: &'static str, documented: bool) -> Self {
        Self { undocumented: first(self.undocumented, if documented { None } else { Some(path) }), ..self }
    }

    /// Names the place of what has no place yet.
    const fn at(mut self, path: &'static str) -> Self {
        if matches!(self.recursive, Some(at) if at.is_empty()) {
            self.recursive = Some(path);
        }
        if matches!(self.opaque, Some(at) if at.is_empty()) {
            self.opaque = Some(path);
        }
        self
    }

    const fn with(self, other: Self) -> Self {
        Self {
            size: self.size.saturating_add(other.size),
            depth: if self.depth > other.depth { self.depth } else { other.depth },
            properties: self.properties.saturating_add(other.properties),
            labels: self.labels.saturating_add(other.labels),
            optional: self.optional.saturating_add(other.optional),
            unions: self.unions.saturating_add(other.unions),
            undocumented: first(self.undocumented, other.undocumented),
            recursive: first(self.recursive, other.recursive),
            opaque: first(self.opaque, other.opaque),
            without_field: match (self.without_field, other.without_field) {
                (Some(own), Some(others)) if own < others => Some(others),
                (own, others) => first(own, others),
            },
            ..self
        }
    }
}

const fn first<T: Copy>(one: Option<T>, other: Option<T>) -> Option<T> {
    if one.is_some() { one } else { other }
}
