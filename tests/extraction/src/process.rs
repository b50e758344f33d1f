//! What Linux counts for a process.

use anyhow::{Context, Result};
use std::fs;

/// `/proc` counts time in these on every common architecture.
const TICKS_PER_SECOND: f64 = 100.0;

/// With that of its children, since Ollama computes in one. It may end that one and start another.
pub fn cpu_seconds(id: u32) -> Result<f64> {
    let mut ticks = None;
    let id = id.to_string();
    for entry in fs::read_dir("/proc")? {
        let path = entry?.path();
        let Ok(stat) = fs::read_to_string(path.join("stat")) else { continue };
        let fields: Vec<_> = stat.rsplit(')').next().unwrap_or_default().split_whitespace().collect();
        if let Some([_, parent, rest @ ..]) = fields.get(..15)
            && !path.is_symlink()
            && (path.ends_with(&id) || *parent == id)
        {
            // User and system time: its own, and that of the children that have ended.
            let times = rest[9..].iter().map(|time| time.parse::<f64>());
            *ticks.get_or_insert(0.0) += times.sum::<Result<f64, _>>()?;
        }
    }
    Ok(ticks.with_context(|| format!("there is no process {id}"))? / TICKS_PER_SECOND)
}

/// That of this process's children that have ended and been waited for.
pub fn cpu_seconds_of_ended_children() -> Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let times = stat.rsplit(')').next().unwrap_or_default().split_whitespace().skip(13).take(2);
    Ok(times.map(str::parse::<f64>).sum::<Result<f64, _>>()? / TICKS_PER_SECOND)
}

/// The most memory that a running process has had resident.
pub fn peak_megabytes(id: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{id}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM in /proc")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}
