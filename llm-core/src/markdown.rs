/// Text for a table's cell, which Markdown shows as it is.
pub fn cell(text: &str) -> String {
    let mut cell = String::new();
    for char in text.replace(['\n', '\r'], " ").replace("](", "] (").chars() {
        cell.extend("\\|`*<&~".contains(char).then_some('\\'));
        cell.push(char);
    }
    cell
}
