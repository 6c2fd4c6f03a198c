//! Every tool, and each option that has a cost, on a small input, a usual one and ten times that.

pub(super) mod coverage;
mod sections;

use std::fs;

use anyhow::Result;
use suite_cli::grouped;

use crate::server::Server;
use crate::{Bench, Table};

/// Commands that share their inputs.
struct Section {
    /// What the sizes count.
    unit: &'static str,
    sizes: [u32; 3],
    /// Writes the inputs of one size into a folder of the work folder.
    generate: fn(&Bench, &str, u32) -> Result<()>,
    /// Derives further inputs there.
    prepare: &'static str,
    /// What stands before a `;` puts the folder right, and is neither timed nor shown.
    commands: &'static [&'static str],
}

pub fn run(bench: &Bench) -> Result<()> {
    let table = Table::new(&[
        "Command",
        "Small",
        "Usual",
        "Ten times",
        "Growth",
        "Its peak memory",
    ]);
    let (_application, port) = Server::application(bench)?;
    for section in sections::ALL {
        let [small, usual, large] = section
            .sizes
            .map(|size| format!("**{}**", grouped(size.into())));
        table.row(&[
            &format!("**{}**", section.unit),
            &small,
            &usual,
            &large,
            &"",
            &"",
        ]);
        section.time(bench, port, &table)?;
    }
    Ok(())
}

impl Section {
    fn time(&self, bench: &Bench, port: u16, table: &Table) -> Result<()> {
        let folders = self.sizes.map(|size| format!("tools/{size}"));
        // What a stopped run left may be of another section.
        bench.output("rm -rf tools")?;
        for (folder, size) in folders.iter().zip(self.sizes) {
            fs::create_dir_all(bench.path(folder))?;
            (self.generate)(bench, folder, size)?;
            bench.output(&format!(
                "cd {folder}; URL=http://127.0.0.1:{port}; {{ {}\n}} 2> said || ! cat said >&2; sync",
                self.prepare
            ))?;
        }
        for command in self.commands {
            let (reset, command) = command.rsplit_once("; ").unwrap_or(("true", command));
            let once = |folder: &String| {
                bench.output(&format!("cd {folder}; {reset}"))?;
                // Status 1 says that there are differences.
                bench.time_once(&format!(
                    "cd {folder}; URL=http://127.0.0.1:{port}; {{ {command}; }} 2> said || (($? == 1)) || ! cat said >&2"
                ))
            };
            // The first run may have to read its input from disk.
            let time = |folder: &String| {
                let [first, second] = [once(folder)?, once(folder)?];
                anyhow::Ok(if first.wall < second.wall {
                    first
                } else {
                    second
                })
            };
            let [small, usual, large] = folders.each_ref().map(time);
            let (small, usual, large) = (small?, usual?, large?);
            let growth = format!("{:.1}×", large.wall / usual.wall);
            table.row(&[
                &format!("`{command}`"),
                &small,
                &usual,
                &large,
                &growth,
                &large.peak(),
            ]);
        }
        Ok(fs::remove_dir_all(bench.path("tools"))?)
    }
}
