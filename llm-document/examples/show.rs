//! Prints the text that a model would be sent for each file: `cargo run -p llm-document --example show -- FILE...`

fn main() {
    for path in std::env::args().skip(1) {
        match llm_document::open(&path) {
            Ok(document) => println!("{}", document.text),
            Err(error) => eprintln!("{path}: {error}"),
        }
    }
}
