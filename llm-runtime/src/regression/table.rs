use super::report::Report;
use llm_core::__private::cell;
use llm_evidence::percent;
use std::fmt::{self, Display, Formatter};

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let share = |part: usize, all: usize| {
            format!("{:.1}% ({part} of {all})", 100.0 * part as f64 / all.max(1) as f64)
        };
        let each = |total: u64| total as f64 / self.samples.max(1) as f64;
        writeln!(f, "| Measure | Value |\n|---|---|")?;
        writeln!(f, "| Failure rate | {} |", share(self.failures, self.samples))?;
        writeln!(f, "| First-try rate | {} |", share(self.first_try, self.samples))?;
        if self.scored > 0 {
            writeln!(f, "| Wholly right | {} |", share(self.wholly_right, self.scored))?;
        }
        writeln!(f, "| Calls a sample | {:.2} |", each(self.calls as u64))?;
        writeln!(
            f,
            "| Tokens a sample | {:.0} in, {:.0} out |",
            each(self.usage.input_tokens),
            each(self.usage.output_tokens)
        )?;
        writeln!(
            f,
            "| Latency P50, P95, P99 | {:.2?}, {:.2?}, {:.2?} |",
            self.latency(50),
            self.latency(95),
            self.latency(99)
        )?;
        writeln!(
            f,
            "| Failed attempts | {} |",
            counts(self.errors.iter().map(|(kind, count)| (*kind, count)))
        )?;
        writeln!(
            f,
            "| Repairs | {} |",
            counts(self.repairs.iter().map(|(kind, count)| (kind.as_str(), count)))
        )?;
        if !self.fields.is_empty() {
            writeln!(
                f,
                "\n| Field | Faults | Accuracy | Right | Wrong | Missing | Invented |\n|---|---|---|---|---|---|---|"
            )?;
        }
        for (path, field) in &self.fields {
            let accuracy = percent(field.accuracy());
            writeln!(
                f,
                "| {} | {} | {accuracy} | {} | {} | {} | {} |",
                cell(if path.is_empty() { "(root)" } else { path }),
                field.faults,
                field.right,
                field.wrong,
                field.missing,
                field.invented
            )?;
        }
        Ok(())
    }
}

fn counts<'a>(counts: impl Iterator<Item = (&'a str, &'a usize)>) -> String {
    counts
        .map(|(kind, count)| format!("{kind} {count}"))
        .reduce(|all, next| format!("{all}, {next}"))
        .unwrap_or("none".into())
}
