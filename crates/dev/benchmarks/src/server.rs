//! Servers on loopback.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::Bench;

/// A server that is stopped when this is dropped.
pub struct Server(Child);

impl Server {
    /// nginx, answering every path with [`page`] and a cookie, and its port.
    pub fn application(bench: &Bench) -> Result<(Self, u16)> {
        install(bench, "nginx")?;
        let port = free_port()?;
        let answer = format!(
            "add_header Set-Cookie 'sid=$connection-0123456789abcdef; Path=/'; return 200 '{}';",
            page()
        );
        Ok((Self::nginx(bench, port, "", &answer)?, port))
    }

    pub fn start(bench: &Bench, command: &str, port: u16) -> Result<Self> {
        let script = format!("PATH=$PATH:/usr/sbin:replay-peers/bin; exec {command}");
        let server = Self(bench.command(&script)?.stdout(Stdio::null()).spawn()?);
        for _ in 0..200 {
            if TcpStream::connect(("127.0.0.1", port)).is_ok() {
                return Ok(server);
            }
            sleep(Duration::from_millis(50));
        }
        bail!("`{command}` did not start")
    }

    /// One process, with no workers to outlive it.
    pub fn nginx(bench: &Bench, port: u16, http: &str, location: &str) -> Result<Self> {
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path replay-nginx;"))
            .concat();
        let config = format!(
            "daemon off; master_process off; pid replay-nginx.pid; events {{}}
            http {{ {temporary} access_log off; keepalive_requests 1000000; default_type text/html; client_max_body_size 0; {http}
            server {{ listen 127.0.0.1:{port}; location /small {{ return 200 ok; }}
            location /replay-large.html {{ root .; }} location / {{ {location} }} }} }}"
        );
        fs::write(bench.path("replay-nginx.conf"), config)?;
        Self::start(
            bench,
            "nginx -p \"$PWD\" -e stderr -c replay-nginx.conf",
            port,
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

/// From conda-forge, unless it is on `PATH`.
pub fn install(bench: &Bench, program: &str) -> Result<()> {
    let script = format!(
        "PATH=$PATH:/usr/sbin:replay-peers/bin
        command -v {program} || micromamba $([ -d replay-peers ] && echo install || echo create) -q -y -p ./replay-peers -c conda-forge {program}"
    );
    bench.output(&script).map(drop)
}

/// About 3.5 kB, with 30 links and a token that is new every time.
pub fn page() -> String {
    let entry = |book| {
        format!(
            r#"<li class="book"><a href="/books/{book}">A book with a title</a> by an author, <span>in stock</span></li>"#
        )
    };
    let list: String = (0..30).map(entry).collect();
    let form = r#"<form action="/cart" method="post"><input type="hidden" name="seal" value="$request_id"><button>Buy</button></form>"#;
    format!(
        "<!doctype html><html><head><title>Shop</title></head><body><ul>{list}</ul>{form}</body></html>"
    )
}
