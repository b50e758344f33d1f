//! Inputs that are worked on while more are still being read, so that another program can keep the command open.

use super::{Arguments, Input};
use anyhow::{Result, anyhow};
use futures_util::{Stream, stream};
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use tokio::sync::watch;

/// How many inputs are written, or why no more will be.
type Progress = Result<u64, String>;

/// Reads on a thread of its own, into a temporary file. A program that writes all its rows before it reads any result
/// would wait for ever on a bounded queue, and would fill the memory of one with no bound.
pub fn read(arguments: Arguments) -> Result<impl Stream<Item = Result<Input>>> {
    let file = tempfile::NamedTempFile::new()?;
    let written = BufReader::new(file.reopen()?);
    let file = file.into_file();
    let (sender, progress) = watch::channel(Ok(0));
    std::thread::spawn(move || write(&arguments, file, &sender));
    let waiting = Waiting { written, progress, count: 0 };
    Ok(stream::try_unfold(waiting, async |mut waiting| {
        Ok(waiting.next().await?.map(|input| (input, waiting)))
    }))
}

fn write(arguments: &Arguments, mut file: File, progress: &watch::Sender<Progress>) {
    let mut append =
        |input: &Input| anyhow::Ok(file.write_all((serde_json::to_string(input)? + "\n").as_bytes())?);
    let read = arguments.each(&[], &mut |input| {
        let appended =
            append(&input).map_err(|error| format!("cannot keep the inputs in a temporary file: {error}"));
        progress.send_modify(|count| *count = count.clone().and_then(|count| appended.map(|()| count + 1)));
    });
    if let Err(error) = read {
        progress.send_modify(|count| *count = Err(format!("{error:#}")));
    }
}

struct Waiting {
    written: BufReader<File>,
    progress: watch::Receiver<Progress>,
    /// How many inputs were taken.
    count: u64,
}

impl Waiting {
    async fn next(&mut self) -> Result<Option<Input>> {
        let has_news = |progress: &Progress| *progress != Ok(self.count);
        let Ok(progress) = self.progress.wait_for(has_news).await.map(|progress| progress.clone()) else {
            return Ok(None);
        };
        progress.map_err(|reason| anyhow!(reason))?;
        self.count += 1;
        let mut line = String::new();
        self.written.read_line(&mut line)?;
        Ok(Some(serde_json::from_str(&line)?))
    }
}
