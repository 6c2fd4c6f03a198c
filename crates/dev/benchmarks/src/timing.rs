use std::fmt;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use wait4::Wait4;

/// What one run of a command cost. It displays as its wall time.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub wall: f64,
    /// User and system seconds of all its processes.
    pub cpu: f64,
    /// The peak resident memory of its largest process.
    pub peak_mib: f64,
}

impl Timing {
    pub(crate) fn of(command: &mut Command) -> Result<Self> {
        let start = Instant::now();
        let used = command.spawn()?.wait4()?;
        let wall = start.elapsed().as_secs_f64();
        ensure!(used.status.success(), "failed: {}", used.status);
        Ok(Self {
            wall,
            cpu: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
            peak_mib: used.rusage.maxrss as f64 / f64::from(1 << 20),
        })
    }

    pub fn peak(&self) -> String {
        format!("{:.0} MiB", self.peak_mib)
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = if self.wall < 1.0 { 3 } else { 2 };
        write!(f, "{:.decimals$} s", self.wall)
    }
}
