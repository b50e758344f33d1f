//! Walks two standard schemas side by side.

use super::Change;
use super::Impact::{self, Breaking, Compatible, Wording};
use crate::shape::Sum;
use serde_json::Value;
use std::collections::HashSet;

const LOWER_BOUNDS: [&str; 5] = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS: [&str; 5] = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
const CONDITIONS: [&str; 6] = ["pattern", "allOf", "format", "uniqueItems", "not", "multipleOf"];

pub fn changes(old: &Value, new: &Value) -> Vec<Change> {
    let mut comparison =
        Comparison { roots: [old, new], seen: HashSet::new(), noted: HashSet::new(), changes: Vec::new() };
    comparison.schemas(old, new, "");
    comparison.changes
}

struct Comparison<'a> {
    roots: [&'a Value; 2],
    /// Pairs already compared, by address, which ends recursion.
    seen: HashSet<(*const Value, *const Value)>,
    noted: HashSet<(String, String)>,
    changes: Vec<Change>,
}

/// One of the kinds of value that a schema allows.
struct Alternative<'a> {
    /// What pairs it with its other version: the JSON type, and the tag of a variant.
    name: String,
    /// With any `$ref` followed.
    keywords: &'a Value,
}

impl<'a> Comparison<'a> {
    fn note(&mut self, path: &str, impact: Impact, what: String) {
        let change = Change { path: path.trim_start_matches('.').into(), impact, what };
        if self.noted.insert((change.path.clone(), change.what.clone())) {
            self.changes.push(change);
        }
    }

    fn schemas(&mut self, old: &'a Value, new: &'a Value, path: &str) {
        if !self.seen.insert((old, new)) {
            return;
        }
        let (olds, old_words) = spread(old, self.roots[0]);
        let (mut news, new_words) = spread(new, self.roots[1]);
        if old.get("default") != new.get("default") {
            self.note(path, Compatible, "default changed".into());
        }
        self.formulas([old, new].map(formulas), path);
        if old_words != new_words {
            self.note(path, Wording, "description or examples changed".into());
        }
        let takes_anything = news.iter().any(|new| new.name == "any value");
        for old in olds {
            let twin = |new: &Alternative<'_>| {
                new.name == old.name || (old.name == "integer" && new.name == "number")
            };
            let same_keys = |new: &Alternative<'_>| {
                twin(new) && new.keywords.get("required") == old.keywords.get("required")
            };
            match news
                .iter()
                .position(same_keys)
                .or_else(|| news.iter().position(twin))
                .map(|at| news.remove(at))
            {
                Some(new) => self.alternatives(&old, &new, path),
                None if takes_anything => {}
                None => self.note(path, Breaking, format!("no longer takes {}", old.name)),
            }
        }
        for new in news {
            self.note(path, Compatible, format!("now takes {}", new.name));
        }
    }

    fn alternatives(&mut self, old: &Alternative<'a>, new: &Alternative<'a>, path: &str) {
        if old.name != new.name {
            self.note(path, Compatible, format!("{} widened to {}", old.name, new.name));
        }
        let both = |key: &str| [old.keywords.get(key), new.keywords.get(key)];
        for key in LOWER_BOUNDS.into_iter().chain(UPPER_BOUNDS).chain(CONDITIONS) {
            match both(key) {
                [Some(old), None] => self.note(path, Compatible, format!("{key} {old} removed")),
                [None, Some(new)] => self.note(path, Breaking, format!("{key} {new} added")),
                [Some(old), Some(new)]
                    if old != new && (old.as_f64() != new.as_f64() || !old.is_number()) =>
                {
                    let looser = if LOWER_BOUNDS.contains(&key) {
                        new.as_f64() < old.as_f64()
                    } else {
                        UPPER_BOUNDS.contains(&key) && new.as_f64() > old.as_f64()
                    };
                    self.note(
                        path,
                        if looser { Compatible } else { Breaking },
                        format!("{key} changed from {old} to {new}"),
                    );
                }
                _ => {}
            }
        }
        match old.name.split(' ').next() {
            Some("string" | "integer" | "number" | "boolean") => self.labels(both("enum"), path),
            Some("array") => {
                self.optional_schemas(both("items"), &format!("{path}[]"));
                let [olds, news] = both("prefixItems").map(items);
                for (at, (old, new)) in olds.iter().zip(news).enumerate() {
                    self.schemas(old, new, &format!("{path}[{at}]"));
                }
            }
            Some("object") => {
                self.properties(both("properties"), both("required"), path);
                self.optional_schemas(both("propertyNames"), &format!("{path} (keys)"));
                self.optional_schemas(both("additionalProperties"), &format!("{path}.*"));
            }
            _ => {}
        }
    }

    fn formulas(&mut self, [old, new]: [Vec<&str>; 2], path: &str) {
        for added in new.iter().filter(|formula| !old.contains(formula)) {
            self.note(path, Breaking, format!("must now equal {added}"));
        }
        for removed in old.iter().filter(|formula| !new.contains(formula)) {
            self.note(path, Compatible, format!("need no longer equal {removed}"));
        }
    }

    /// Where an absent schema allows anything.
    fn optional_schemas(&mut self, [old, new]: [Option<&'a Value>; 2], path: &str) {
        static ANYTHING: Value = Value::Bool(true);
        self.schemas(old.unwrap_or(&ANYTHING), new.unwrap_or(&ANYTHING), path);
    }

    fn labels(&mut self, labels: [Option<&Value>; 2], path: &str) {
        match labels {
            [None, Some(_)] => self.note(path, Breaking, "free text became a fixed set of labels".into()),
            [Some(_), None] => self.note(path, Compatible, "labels became free text".into()),
            _ => {
                let [old, new] = labels.map(items);
                for (these, others, impact, verb) in
                    [(old, new, Breaking, "removed"), (new, old, Compatible, "added")]
                {
                    let others: HashSet<&Value> = others.iter().collect();
                    for label in these.iter().filter(|label| !label.is_null() && !others.contains(label)) {
                        self.note(path, impact, format!("label {label} {verb}"));
                    }
                }
            }
        }
    }

    fn properties(&mut self, properties: [Option<&'a Value>; 2], required: [Option<&Value>; 2], path: &str) {
        let objects = properties.iter().flatten().filter_map(|all| all.as_object());
        let mut names: Vec<String> = objects.flat_map(|all| all.keys().cloned()).collect();
        names.sort();
        names.dedup();
        for name in &names {
            let path = format!("{path}.{name}");
            let [was_required, is_required] =
                required.map(|required| items(required).iter().any(|key| key == name));
            let (impact, what) = match properties.map(|properties| properties.and_then(|all| all.get(name))) {
                [Some(old), Some(new)] => {
                    self.schemas(old, new, &path);
                    match (was_required, is_required) {
                        (false, true) => (Breaking, "became required"),
                        (true, false) => (Compatible, "became optional"),
                        _ => continue,
                    }
                }
                [Some(_), None] => (Breaking, "field removed"),
                _ if is_required => (Breaking, "required field added"),
                _ => (Compatible, "optional field added"),
            };
            self.note(&path, impact, what.into());
        }
    }
}

/// What a property must equal.
fn formulas(schema: &Value) -> Vec<&str> {
    let schemas = [schema].into_iter().chain(items(schema.get("allOf")));
    schemas.filter_map(|schema| schema[Sum::KEYWORD].as_str()).collect()
}

fn items(list: Option<&Value>) -> &[Value] {
    list.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The alternatives of a schema, and its wording.
fn spread<'a>(schema: &'a Value, root: &'a Value) -> (Vec<Alternative<'a>>, HashSet<String>) {
    let mut found = Vec::new();
    let mut words = HashSet::new();
    alternatives(schema, root, &mut Vec::new(), &mut found, &mut words);
    (found, words)
}

/// Spreads `$ref`, `anyOf` and lists of types, and gathers the wording on the way.
fn alternatives<'a>(
    schema: &'a Value,
    root: &'a Value,
    followed: &mut Vec<&'a str>,
    found: &mut Vec<Alternative<'a>>,
    words: &mut HashSet<String>,
) {
    words.extend(schema["description"].as_str().into_iter().flat_map(str::lines).map(String::from));
    words.extend(items(schema.get("examples")).iter().map(Value::to_string));
    if let Some(reference) = schema["$ref"].as_str() {
        if let Some(target) =
            root.pointer(reference.trim_start_matches('#')).filter(|_| !followed.contains(&reference))
        {
            followed.push(reference);
            alternatives(target, root, followed, found, words);
        }
    } else if let Some(choices) = schema["anyOf"].as_array() {
        choices.iter().for_each(|choice| alternatives(choice, root, followed, found, words));
    } else if *schema != false {
        let types = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
        for ty in types.iter().map(|ty| ty.as_str().unwrap_or("any value")) {
            let keywords = if ty == "null" { &Value::Null } else { schema };
            found.push(Alternative {
                name: format!("{ty}{}", if ty == "object" { tag(schema) } else { String::new() }),
                keywords,
            });
        }
    }
}

/// The label of the variant that an object stands for, if it is one.
fn tag(schema: &Value) -> String {
    let required = items(schema.get("required")).iter().filter_map(Value::as_str);
    let tags = required.filter_map(|key| match items(schema["properties"][key].get("enum")) {
        [label] => Some(format!(" with {key} {label}")),
        _ => None,
    });
    tags.collect()
}
