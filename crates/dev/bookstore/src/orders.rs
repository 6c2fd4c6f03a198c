//! Orders, as the pages and the API share them.

use std::fmt;

use anyhow::Result;
use rusqlite::{Params, params};
use serde::Serialize;

use crate::Fault;
use crate::database::{Book, Database};
use crate::shop::Context;

pub const SHIPPING_CENTS: i64 = 395;
pub const MOST_COPIES: i64 = 20;

/// Books with their quantities.
pub type Lines = Vec<(Book, i64)>;

#[derive(Serialize)]
pub struct Order {
    pub id: i64,
    pub account: String,
    pub street: String,
    pub contents: String,
    pub cents: i64,
    pub placed: String,
    pub status: String,
}

impl fmt::Display for Order {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (account, contents, status) = (&self.account, &self.contents, &self.status);
        write!(
            out,
            "{account}: {contents}, {}, {status}",
            price(self.cents)
        )
    }
}

pub fn price(cents: i64) -> String {
    format!("${}.{:02}", cents / 100, cents % 100)
}

impl Database {
    pub fn orders(&self) -> Result<Vec<Order>> {
        self.orders_where("true", [])
    }

    pub fn orders_of(&self, account: &str) -> Result<Vec<Order>> {
        self.orders_where("account = ?", [account])
    }

    fn orders_where(&self, condition: &str, values: impl Params) -> Result<Vec<Order>> {
        let query = format!(
            "
            SELECT orders.id, account, street, group_concat(quantity || ' x ' || title, ' + '),
                   orders.cents, placed, status
            FROM orders JOIN order_lines ON order_id = orders.id JOIN books ON books.id = book
            WHERE {condition} GROUP BY orders.id ORDER BY orders.id"
        );
        self.rows(&query, values, |row| {
            Ok(Order {
                id: row.get(0)?,
                account: row.get(1)?,
                street: row.get(2)?,
                contents: row.get(3)?,
                cents: row.get(4)?,
                placed: row.get(5)?,
                status: row.get(6)?,
            })
        })
    }

    /// An order is seen by its owner alone.
    pub fn order(&self, account: &str, id: &str) -> Result<Option<Order>> {
        let Ok(id) = id.parse::<i64>() else {
            return Ok(None);
        };
        let found = self.orders_where("account = ? AND orders.id = ?", params![account, id]);
        Ok(found?.pop())
    }

    pub fn cancel(&self, order: &Order) -> Result<()> {
        let update = "UPDATE orders SET status = 'cancelled' WHERE id = ? AND status = 'placed'";
        self.0.execute(update, [order.id])?;
        Ok(())
    }
}

impl Context<'_> {
    pub fn total_cents(&self, lines: &Lines) -> i64 {
        let books: i64 = lines.iter().map(|(book, copies)| book.cents * copies).sum();
        match self.fault {
            Some(Fault::Logic) => books,
            _ => books + SHIPPING_CENTS,
        }
    }

    /// Gives the new order's id.
    pub fn place_order(&self, account: &str, street: &str, lines: &Lines) -> Result<i64> {
        let change = self.database.0.unchecked_transaction()?;
        change.execute(
            "INSERT INTO orders (account, street, cents, placed) VALUES (?, ?, ?, ?)",
            params![account, street, self.total_cents(lines), self.minute()],
        )?;
        let id = change.last_insert_rowid();
        for (book, copies) in lines {
            let insert = "INSERT INTO order_lines VALUES (?, ?, ?)";
            change.execute(insert, [id, book.id, *copies])?;
            let update = "UPDATE books SET stock = stock - ? WHERE id = ?";
            change.execute(update, [*copies, book.id])?;
        }
        change.commit()?;
        Ok(id)
    }
}
