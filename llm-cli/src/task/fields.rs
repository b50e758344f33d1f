//! `--fields "vendor, total: number, tags: [text], state: paid | open"` as a JSON Schema.

use anyhow::{Result, bail, ensure};
use serde_json::{Map, Value, json};

pub fn schema(list: &str) -> Result<Value> {
    let mut properties = Map::new();
    // A Chinese keyboard types the wide forms.
    for field in list.split([',', ';', '\n', '，', '；', '、']).filter(|field| !field.trim().is_empty()) {
        let (name, ty) = field.split_once([':', '：']).unwrap_or((field, "text"));
        let name = name.trim();
        ensure!(!name.is_empty(), "`{}` has no name", field.trim());
        ensure!(properties.insert(name.into(), type_of(ty.trim())?).is_none(), "`{name}` is named twice");
    }
    ensure!(!properties.is_empty(), "it names no field");
    Ok(json!({"type": "object", "properties": properties}))
}

fn type_of(ty: &str) -> Result<Value> {
    match ty.strip_prefix('[').and_then(|ty| ty.strip_suffix(']')) {
        Some(item) => Ok(json!({"type": "array", "items": scalar(item.trim())?})),
        None => scalar(ty),
    }
}

fn scalar(ty: &str) -> Result<Value> {
    Ok(match ty.to_lowercase().as_str() {
        "text" | "string" => json!({"type": "string"}),
        ty @ ("number" | "integer" | "boolean") => json!({"type": ty}),
        format @ ("date" | "time" | "email") => json!({"type": "string", "format": format}),
        _ if ty.contains(['|', '｜']) => {
            let labels: Vec<_> = ty.split(['|', '｜']).map(str::trim).collect();
            ensure!(!labels.contains(&""), "`{ty}` has an empty label");
            json!({"type": "string", "enum": labels})
        }
        _ => bail!(
            "`{ty}` is not a type: write text, number, integer, boolean, date, time or email, \
             labels such as `paid | open`, or a list such as `[text]`"
        ),
    })
}
