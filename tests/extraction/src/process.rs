//! What Linux counts for a process.

use anyhow::{Context, Result};
use std::fs;

/// `/proc` counts time in these on every common architecture.
const TICKS_PER_SECOND: f64 = 100.0;

/// With that of its children, since Ollama computes in one.
pub fn cpu_seconds(id: u32) -> Result<f64> {
    let (mut ticks, id) = (None, id.to_string());
    for entry in fs::read_dir("/proc")? {
        let path = entry?.path();
        let Ok(stat) = fs::read_to_string(path.join("stat")) else { continue };
        let fields: Vec<_> = stat.rsplit(')').next().unwrap_or_default().split_whitespace().collect();
        if let Some([_, parent, .., user, system]) = fields.get(..13)
            && !path.is_symlink()
            && (path.ends_with(&id) || *parent == id)
        {
            *ticks.get_or_insert(0.0) += user.parse::<f64>()? + system.parse::<f64>()?;
        }
    }
    Ok(ticks.with_context(|| format!("there is no process {id}"))? / TICKS_PER_SECOND)
}

/// The most memory that this process has had resident.
pub fn peak_megabytes() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM in /proc")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}
