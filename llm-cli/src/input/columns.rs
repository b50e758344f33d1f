//! Which columns of a table, or keys of an object, a row is made of.

use std::fmt;

#[derive(clap::Args)]
#[group(skip)]
pub struct Columns {
    /// The column of a table that has the text, in any case. Give it again for several [default: text]
    #[arg(long = "text-column", value_name = "NAME")]
    text_columns: Vec<String>,
    /// The column that has each row's id [default: id, if there is one]
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// A column to carry into the results and the export. The model is not sent it. Give it again for several.
    #[arg(long = "keep-column", value_name = "NAME")]
    kept_columns: Vec<String>,
}

/// The table lacks a column that the user has to name.
#[derive(Debug)]
pub struct NoColumn(pub String);

impl fmt::Display for NoColumn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Columns {
    /// Whether the user has named any, and so expects rows.
    pub fn are_named(&self) -> bool {
        !self.text_columns.is_empty() || self.id_column.is_some() || !self.kept_columns.is_empty()
    }

    /// There is at least one.
    pub fn texts(&self) -> Vec<&str> {
        match &self.text_columns[..] {
            [] => vec!["text"],
            names => names.iter().map(String::as_str).collect(),
        }
    }

    pub fn kept(&self) -> &[String] {
        &self.kept_columns
    }

    pub fn find_id(&self, names: &[String]) -> Result<Option<usize>, String> {
        match &self.id_column {
            Some(name) => require(names, name).map(Some),
            None => find(names, "id"),
        }
    }

    /// A row's text, from its cell in each text column. Several are told apart by their names.
    pub fn text(&self, mut cells: Vec<String>) -> Result<String, String> {
        let names = self.texts();
        if cells.iter().all(|cell| cell.trim().is_empty()) {
            let verb = if names.len() == 1 { "is" } else { "are" };
            return Err(format!("`{}` {verb} empty", names.join("` and `")));
        }
        if let [cell] = &mut cells[..] {
            return Ok(std::mem::take(cell));
        }
        let filled = names.iter().zip(&cells).filter(|(_, cell)| !cell.trim().is_empty());
        Ok(filled.map(|(name, cell)| format!("{name}: {cell}")).collect::<Vec<_>>().join("\n"))
    }
}

/// The place of a name: as it is written, or else apart from case and the space around it.
pub fn find(names: &[String], wanted: &str) -> Result<Option<usize>, String> {
    let plain = wanted.trim().to_lowercase();
    let is_exact = names.iter().any(|name| name == wanted);
    let fits = |name: &String| if is_exact { name == wanted } else { name.trim().to_lowercase() == plain };
    let mut places = (0..names.len()).filter(|at| fits(&names[*at]));
    match (places.next(), places.next()) {
        (first, None) => Ok(first),
        _ => Err(format!("it has `{wanted}` twice")),
    }
}

pub fn require(names: &[String], wanted: &str) -> Result<usize, String> {
    find(names, wanted)?.ok_or_else(|| format!("it has no `{wanted}`"))
}
