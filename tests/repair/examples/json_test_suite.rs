//! Reads each `.json` file of a folder as we do and as serde_json does, and prints every difference.

use llm_runtime::LlmOutput;
use serde_json::Value;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).ok_or("give the folder of documents")?;
    let mut all = 0;
    let mut same = 0;
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "json") {
            let text = std::fs::read_to_string(&path)?;
            let ours = Value::parse_repair(&text).map(|parsed| parsed.value);
            let theirs = serde_json::from_str::<Value>(&text)?;
            all += 1;
            match ours {
                Ok(ours) if ours == theirs => same += 1,
                ours => println!("{}: {ours:?}, where serde_json reads {theirs}", path.display()),
            }
        }
    }
    println!("{same} of {all} read the same");
    Ok(())
}
