use anyhow::Result;
use extraction_bench::{Counts, Outcome, Score, Set, auroc, lines};
use std::path::Path;

/// One extractor's outcomes, for each set in turn.
pub struct Results {
    pub name: String,
    pub sets: Vec<(Score, Vec<Outcome>)>,
}

/// Those of each extractor that has had all the records.
pub fn read(folder: &Path, sets: &[Set]) -> Result<Vec<Results>> {
    let mut all = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        let of_set = |set: &Set| {
            let path = entry.path().join(&set.name).with_extension("jsonl");
            let mut stored: Vec<Outcome> = if path.exists() { lines(&path)? } else { Vec::new() };
            let outcomes = set.records.iter().map(|record| {
                let outcome = stored.swap_remove(stored.iter().position(|outcome| outcome.id == record.id)?);
                Some((Counts::of(&record.value, &outcome), outcome))
            });
            Ok(outcomes
                .collect::<Option<(Vec<_>, Vec<_>)>>()
                .map(|(counts, outcomes)| (Score(counts), outcomes)))
        };
        let sets: Option<Vec<_>> = sets.iter().map(of_set).collect::<Result<_>>()?;
        all.extend(sets.map(|sets| Results { name: entry.file_name().to_string_lossy().into(), sets }));
    }
    all.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(all)
}

impl Results {
    pub fn score(&self) -> Score {
        Score(self.sets.iter().flat_map(|(score, _)| score.0.clone()).collect())
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.sets.iter().flat_map(|(_, outcomes)| outcomes)
    }
}

pub fn print(sets: &[Set], all: &[Results]) {
    println!("{}---|", Score::HEADER.replacen('\n', " Seconds |\n", 1));
    for (at, set) in sets.iter().enumerate() {
        all.iter().for_each(|one| print_row(&set.name, &one.name, &one.sets[at].0, one.sets[at].1.iter()));
    }
    all.iter().for_each(|one| print_row("all", &one.name, &one.score(), one.outcomes()));
    for one in all {
        let returned: Vec<_> = one.outcomes().flat_map(|outcome| outcome.returned.clone()).collect();
        let withheld: Vec<_> = one.outcomes().flat_map(|outcome| outcome.withheld.clone()).collect();
        if !returned.is_empty() {
            println!(
                "\n{}: an AUROC of {:.2} on {} returned values, and {:.2} with the {} withheld, of which {} were right",
                one.name,
                auroc(&returned),
                returned.len(),
                auroc(&[&returned[..], &withheld].concat()),
                withheld.len(),
                withheld.iter().filter(|(_, is_right)| *is_right).count()
            );
        }
    }
}

fn print_row<'o>(set: &str, name: &str, score: &Score, outcomes: impl Iterator<Item = &'o Outcome>) {
    let seconds: Vec<f64> = outcomes.filter_map(|outcome| outcome.seconds).collect();
    // The few requests that a replay lacked are no fair sample.
    let mean =
        (2 * seconds.len() > score.0.len()).then(|| seconds.iter().sum::<f64>() / seconds.len() as f64);
    println!(
        "| {set} | {name} | {} | {} |",
        score.cells(),
        mean.map_or(String::new(), |mean| format!("{mean:.1}"))
    );
}
