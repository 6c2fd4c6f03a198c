//! The shop on a port.

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Mutex;

use crate::Fault;
use crate::database::Database;
use crate::http::Request;
use crate::shop::Shop;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The folder of the database; a missing one is made, with books and a few accounts
    #[arg(long, value_name = "DIR")]
    pub data: PathBuf,

    /// The port on 127.0.0.1; 0 takes a free one
    #[arg(long, default_value_t = 0)]
    pub port: u16,

    /// Plant a fault
    #[arg(long)]
    pub fault: Option<Fault>,

    /// Set the shop's clock ahead
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub hours_ahead: u16,
}

/// A running shop, on a thread of its own. It stops when dropped.
pub struct Bookstore {
    url: String,
    data: PathBuf,
    _runtime: Runtime,
}

impl Bookstore {
    /// A shop without faults, on a free port.
    pub fn start(data: &Path) -> Result<Self> {
        Self::start_with(Options {
            data: data.to_owned(),
            ..Options::default()
        })
    }

    pub fn start_with(options: Options) -> Result<Self> {
        Database::create_if_missing(&options.data)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port))
            .with_context(|| format!("cannot listen on port {}", options.port))?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}", listener.local_addr()?);
        let data = options.data.clone();

        let mut builder = Builder::new_multi_thread();
        let runtime = builder.worker_threads(1).enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let shop = Arc::new(Mutex::new(Shop::new(options)));
        let router = axum::Router::new().fallback(answer).with_state(shop);
        runtime.spawn(axum::serve(listener, router).into_future());
        Ok(Self {
            url,
            data,
            _runtime: runtime,
        })
    }

    /// Such as `http://127.0.0.1:41234`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// A line for each order in the database, but for the delivered ones that it starts with.
    pub fn new_orders(&self) -> Result<Vec<String>> {
        let mut orders = Database::open(&self.data)?.orders()?;
        orders.retain(|order| order.status != "delivered");
        Ok(orders.iter().map(ToString::to_string).collect())
    }

    /// A line for each thing that visitors wrote, sorted, without ids, times or e-mail addresses:
    /// `account`, `order`, `cancellation`, `like`, `upload`, `list` and `suggestion`. Equal writes
    /// give equal lines, and no write takes a line away.
    pub fn writes(&self) -> Result<Vec<String>> {
        self.select(include_str!("writes.sql"))
    }

    /// The rows of a query for one column of text, such as `SELECT name FROM accounts`.
    pub fn select(&self, query: &str) -> Result<Vec<String>> {
        Database::open(&self.data)?.rows(query, [], |row| row.get(0))
    }
}

async fn answer(
    State(shop): State<Arc<Mutex<Shop>>>,
    incoming: axum::extract::Request,
) -> Response {
    let answered = match Request::read(incoming).await {
        Ok(request) => shop.lock().await.answer(&request),
        Err(error) => return (StatusCode::BAD_REQUEST, error.to_string()).into_response(),
    };
    answered.unwrap_or_else(|error| {
        (StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}")).into_response()
    })
}
