//! Generated visitors, with roles and aims, who follow an application's real links and fill its
//! real forms, sometimes wrongly. The model's format is in `docs/visitors.md`.
//!
//! ```
//! let model: visitors::Model = r#"
//!     [[roles]]
//!     aims = { search = 1 }
//!
//!     [aims]
//!     search = [{ submit = "search", fill = { q = "{word}" } }, { browse = [0, 3] }]
//! "#
//! .parse()?;
//! assert!(model.visit("http://shop.example/", 1, 0).is_err(), "visitors stay on loopback");
//! # anyhow::Ok(())
//! ```

mod browser;
mod cli;
mod fill;
mod form;
mod model;
mod page;
mod text;
mod visit;

pub use browser::client_builder;
pub use cli::Cli;
pub use model::Model;
pub use visit::Summary;
