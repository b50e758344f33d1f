use anyhow::{Context, Result, ensure};
use clap::Parser;
use extraction_bench::{Set, lines, process};
use llm_local::LocalModel;
use llm_runtime::Client;
use llm_runtime::lesson::{Adapter, Sample};
use llm_runtime::model::{Info, Message, Model, ModelError, Progress, Reply, Request, Sink};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Instant;

const PYTORCH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../peers/rivals/lora.py");

/// Learns a lesson from a set's samples. PyTorch then trains on the same prompts, and PEFT loads our adapter. Linux only.
#[derive(Parser)]
struct Arguments {
    /// The set's folder.
    set: PathBuf,
    #[arg(long, default_value_t = 2)]
    threads: usize,
    /// A Python that has torch, transformers and peft.
    #[arg(long, default_value = "python3")]
    python: PathBuf,
}

/// A model that keeps the examples and the seconds of its last training, which is the one on all samples.
#[derive(Clone)]
struct Watched {
    model: LocalModel,
    last: Arc<Mutex<(Vec<Value>, f64)>>,
}

impl Model for Watched {
    fn info(&self) -> &Info {
        self.model.info()
    }

    async fn complete(&self, request: &Request, sink: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        self.model.complete(request, sink).await
    }

    async fn train(
        &self,
        examples: Vec<(Request, String)>,
        progress: Progress<'_>,
    ) -> Result<Option<Adapter>, ModelError> {
        let plain = examples.iter().map(|(request, reply)| as_json(request, reply)).collect();
        let start = Instant::now();
        let adapter = self.model.train(examples, progress).await;
        *self.last.lock().expect("nothing has panicked") = (plain, start.elapsed().as_secs_f64());
        adapter
    }
}

fn as_json(request: &Request, reply: &str) -> Value {
    let [Message::User { text, .. }] = request.messages.as_slice() else {
        panic!("a prompt for training has one turn")
    };
    json!({"system": request.system, "user": text, "reply": reply})
}

#[tokio::main]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let set = Set::load(&arguments.set, "learn", usize::MAX)?;
    let samples: Vec<Sample> = lines(&set.folder.join("learn.jsonl"))?;

    let start = Instant::now();
    let model = LocalModel::builder().threads(arguments.threads).load().await?;
    let model = Watched { model, last: Arc::default() };
    let lesson = Client::new(model.clone()).learn_as(&set.ty, samples).await?;
    let peak = process::peak_megabytes(std::process::id())?;
    println!("{lesson}\nAll of it took {:.0} s and {peak:.0} MB.", start.elapsed().as_secs_f64());

    let folder = tempfile::tempdir()?;
    llm_local::save_peft(&lesson, folder.path().join("adapter"))?;
    let (examples, seconds) = model.last.lock().expect("nothing has panicked").clone();
    println!("llm-local trained on {} samples in {seconds:.1} s.", examples.len());
    std::fs::write(folder.path().join("examples.json"), serde_json::to_vec(&examples)?)?;
    let mut python = Command::new(&arguments.python);
    python.arg(PYTORCH).arg(folder.path()).arg(arguments.threads.to_string());
    ensure!(python.status().context("cannot run Python")?.success(), "PyTorch failed");
    Ok(())
}
