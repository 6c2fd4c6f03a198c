//! A program's man page, from its command line.

use std::io;

use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::Program;

/// For a program whose help names none.
const EXIT_STATUS: &str = "0 when done, 2 on an error.";

pub(crate) fn page(program: &Program, all: &[Program]) -> io::Result<Vec<u8>> {
    let name = program.command.get_name();
    let man = Man::new(program.command.clone().disable_help_subcommand(true))
        .title(name.to_uppercase())
        // An empty date would shift the fields after it.
        .date(concat!("version ", env!("CARGO_PKG_VERSION")))
        .source("session-suite");
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    if let Some(short_name) = program.short_name {
        Roff::new()
            .control("PP", [])
            .text([
                roman("It is also installed as "),
                bold(short_name),
                roman("."),
            ])
            .to_writer(&mut page)?;
    }
    man.render_options_section(&mut page)?;

    let mut end = Roff::new();
    if program.command.has_subcommands() {
        end.control("SH", ["COMMANDS"]);
    }
    for command in program.command.get_subcommands() {
        let about = command.get_long_about().or(command.get_about());
        let usage = command
            .clone()
            .bin_name(format!("{name} {}", command.get_name()))
            .render_usage();
        end.control("SS", [usage.to_string().trim_start_matches("Usage: ")]);
        end.text([roman(about.unwrap_or_default().to_string())]);
    }
    let after_help = program
        .command
        .get_after_help()
        .unwrap_or_default()
        .to_string();
    let (sections, exit_status) = after_help
        .split_once("Exit status: ")
        .unwrap_or((&after_help, EXIT_STATUS));
    for line in sections.trim_end().lines() {
        match line.strip_suffix(':').filter(|_| !line.starts_with(' ')) {
            // Commands and tables keep their line ends.
            Some(heading) => end
                .control("SH", [&*heading.to_uppercase()])
                .control("nf", []),
            None => end.text([roman(line.strip_prefix("  ").unwrap_or(line))]),
        };
    }
    end.control("fi", []);
    end.control("SH", ["EXIT STATUS"])
        .text([roman(exit_status)]);
    let others = all.iter().map(|other| other.command.get_name());
    let others = others
        .filter(|other| *other != name)
        .map(|other| format!("{other}(1)"));
    end.control("SH", ["SEE ALSO"])
        .control("nh", [])
        .control("ad", ["l"]);
    end.text([roman(Vec::from_iter(others).join(", "))]);
    end.to_writer(&mut page)?;
    Ok(page)
}
