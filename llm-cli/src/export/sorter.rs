//! An external merge sort: more items than should be in memory at once.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

/// How many items are sorted in memory at a time.
const RUN_LENGTH: usize = 8_192;

pub struct Sorter<T> {
    unsorted: Vec<T>,
    /// Temporary files, each sorted, with an item a line.
    runs: Vec<BufReader<File>>,
}

impl<T: Ord + Serialize + DeserializeOwned> Sorter<T> {
    pub fn new() -> Self {
        Self { unsorted: Vec::new(), runs: Vec::new() }
    }

    pub fn push(&mut self, item: T) -> io::Result<()> {
        self.unsorted.push(item);
        if self.unsorted.len() == RUN_LENGTH { self.write_run() } else { Ok(()) }
    }

    pub fn sorted(self) -> io::Result<impl Iterator<Item = io::Result<T>>> {
        let Self { unsorted, mut runs } = self;
        // The next item of each run, with the run's position, and all those that are in no run.
        let mut heads: BinaryHeap<_> = unsorted.into_iter().map(|item| Reverse((item, None))).collect();
        for (position, run) in runs.iter_mut().enumerate() {
            heads.extend(read(run)?.map(|item| Reverse((item, Some(position)))));
        }
        let mut next = move || {
            let Some(Reverse((least, run))) = heads.pop() else { return Ok(None) };
            if let Some(position) = run {
                heads.extend(read(&mut runs[position])?.map(|item| Reverse((item, run))));
            }
            Ok(Some(least))
        };
        Ok(std::iter::from_fn(move || next().transpose()))
    }

    fn write_run(&mut self) -> io::Result<()> {
        self.unsorted.sort_unstable();
        let mut writer = BufWriter::new(tempfile::tempfile()?);
        for item in self.unsorted.drain(..) {
            serde_json::to_writer(&mut writer, &item)?;
            writer.write_all(b"\n")?;
        }
        let mut file = writer.into_inner()?;
        file.rewind()?;
        self.runs.push(BufReader::new(file));
        Ok(())
    }
}

fn read<T: DeserializeOwned>(run: &mut BufReader<File>) -> io::Result<Option<T>> {
    run.lines().next().map(|line| Ok(serde_json::from_str(&line?)?)).transpose()
}
