//! The bookstore as a program: `cargo run -p bookstore --example bookstore -- --help`.

use anyhow::Result;
use bookstore::{Bookstore, Options, secrets, send_visitors};
use clap::Parser;

/// A small web shop to record, replay and break.
#[derive(Parser)]
enum Cli {
    /// Run the shop until killed; its URL is printed once it listens
    Serve(Options),
    /// Send generated visitors to a running shop, or to a recorder in front of it
    Visit {
        url: String,
        #[arg(long, value_name = "N", default_value_t = 100)]
        visitors: u32,
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
    },
    /// Print the visitors' secrets, for `suite-replay --secrets`
    Secrets,
}

fn main() -> Result<()> {
    match Cli::parse() {
        Cli::Serve(options) => {
            let shop = Bookstore::start_with(options)?;
            println!("{}", shop.url());
            loop {
                std::thread::park();
            }
        }
        Cli::Visit {
            url,
            visitors,
            seed,
        } => send_visitors(&url, visitors, seed),
        Cli::Secrets => {
            print!("{}", secrets());
            Ok(())
        }
    }
}
