use std::io::Write;
use std::process::{Command, Stdio};

const SMALL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const TEXT: &str =
    "Maria Lopez, 34, lives at 12 Oak Street in Denver and likes chess. Her email is maria@example.com.";

fn quick_start(command: &mut Command) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(TEXT.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.starts_with(b"Profile {"));
    assert!(String::from_utf8(output.stdout).unwrap().contains(r#"name: Quoted from "Maria Lopez""#));
}

#[test]
#[ignore = "downloads a model"]
fn the_quick_start_runs_in_process() {
    quick_start(Command::new(env!("CARGO_BIN_EXE_local-model")).args(["--weights", SMALL]));
}

#[test]
#[ignore = "needs Ollama"]
fn the_quick_start_runs_on_a_server() {
    quick_start(
        Command::new(env!("CARGO_BIN_EXE_local-model"))
            .args(["--model", "ollama:smollm2-135m"])
            .env("OLLAMA_HOST", test_support::server("TEST_OLLAMA_URL")),
    );
}
