//! Generated traffic: visitors with browsers, a page's script, and a client of the API.

use anyhow::{Context, Result, ensure};
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::CONTENT_TYPE;
use serde_json::{Value, json};
use toml::{Table, toml};
use visitors::{Model, client_builder};

use crate::{API_KEY, PASSWORD};

const MODEL: &str = include_str!("visitors.toml");

/// Sends `count` visitors to the shop at `site`, one after another. The seed settles what each does.
/// Later ones use the accounts, orders, uploads and reading lists of earlier ones.
pub fn send_visitors(site: &str, count: u32, seed: u64) -> Result<()> {
    MODEL.parse::<Model>()?.visit(site, count, seed).map(drop)
}

/// Sends one visitor, who makes no mistakes, after these aims of `src/visitors.toml`. There are no
/// notes from earlier calls to recall.
pub fn pursue(site: &str, name: &str, password: &str, aims: &[&str]) -> Result<()> {
    let (last, first) = aims.split_last().context("there is no aim")?;
    let (first, last) = (
        first.to_vec(),
        Table::from_iter([((*last).into(), 1.into())]),
    );
    let mut model: Table = MODEL.parse()?;
    model.extend(toml! {
        mistakes = 0.0
        wander = 0.0
        roles = [{ accounts = [{ name = name, password = password }], first = first, aims = last }]
    });
    let summary = model.to_string().parse::<Model>()?.visit(site, 1, 0)?;
    let all_reached = summary
        .aims
        .values()
        .all(|(reached, tried)| reached == tried);
    ensure!(all_reached, "{summary}");
    Ok(())
}

/// Does what the "Like it" button does: its script sends a `<meta>` tag's token in a header.
pub fn like_a_book(site: &str) -> Result<()> {
    let client = client("Mozilla/5.0 (X11; Linux x86_64) generated-visitor/1")?;
    let page = client.get(format!("{site}/books/3")).send()?.text()?;
    let rest = page.split(r#"name="page-seal" content=""#).nth(1);
    let seal = rest.and_then(|rest| rest.split('"').next());
    let like = client.post(format!("{site}/books/3/likes"));
    call(like.header("X-Page-Seal", seal.context("no seal")?)).map(drop)
}

/// Gets a bearer token for `ada`, orders a book with it, reads that order, and reads the stock.
pub fn use_the_api(site: &str) -> Result<()> {
    let client = client("okhttp/4.12.0")?;
    let get = |path: &str| client.get(format!("{site}/api/{path}"));
    let post = |path: &str, body: Value| {
        let request = client.post(format!("{site}/api/{path}"));
        let request = request.header(CONTENT_TYPE, "application/json");
        request.body(body.to_string())
    };
    let login = json!({ "username": "ada", "password": PASSWORD });
    let grant = call(post("tokens", login))?;
    let token = grant["token"].as_str().context("no token")?;
    let listing = call(get("books"))?;
    let wanted = json!({ "book": listing["books"][6]["id"], "quantity": 1 });
    let placed = call(post("orders", wanted).bearer_auth(token))?;
    call(get(&format!("orders/{}", placed["order"]["id"])).bearer_auth(token))?;
    call(get("stock").header("X-Api-Key", API_KEY)).map(drop)
}

fn client(agent: &str) -> Result<Client> {
    Ok(client_builder().user_agent(agent).build()?)
}

fn call(request: RequestBuilder) -> Result<Value> {
    let response = request.send()?.error_for_status()?;
    Ok(serde_json::from_reader(response)?)
}
