//! The whole way on the bookstore: record, make sessions, reduce, and replay on another server.

mod cookbook;
mod flows;
mod secrets;
mod state;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use bookstore::Bookstore;

use crate::shell::{Ran, Shell};

/// A scratch folder with `capture`, its `sessions`, and the visitors' `secrets`.
struct Recording {
    shell: Shell,
    /// What the recorded traffic ordered.
    orders: Vec<String>,
}

/// Ends the recorder even if a test fails.
struct Recorder(Child);

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Recording {
    /// Records what `traffic` sends to a URL. That shop is then stopped, and its logins with it.
    fn of(traffic: impl FnOnce(&str) -> anyhow::Result<()>) -> Self {
        let shell = Shell::new();
        let shop = Bookstore::start(&shell.path("recorded")).unwrap();
        let upstream = shop.url();
        let script =
            format!("exec suite-record --listen 127.0.0.1:0 --upstream {upstream} > capture");
        let started = shell.command(&script).stderr(Stdio::piped()).spawn();
        let mut recorder = Recorder(started.unwrap());
        let mut messages = BufReader::new(recorder.0.stderr.take().unwrap()).lines();
        let greeting = messages.next().unwrap().unwrap();
        let url = greeting
            .split([' ', ','])
            .find(|word| word.starts_with("http://"));

        traffic(url.expect(&greeting)).unwrap();

        let terminate = format!("kill {}", recorder.0.id());
        assert!(
            Command::new("sh")
                .args(["-c", &terminate])
                .status()
                .unwrap()
                .success()
        );
        assert!(recorder.0.wait().unwrap().success());
        shell.write("secrets", bookstore::secrets());
        shell.ok("log2sess capture > sessions");
        let orders = shop.new_orders().unwrap();
        Self { shell, orders }
    }

    /// A shop that has seen nothing, with its data in the folder `name`.
    fn fresh_shop(&self, name: &str) -> Bookstore {
        Bookstore::start(&self.shell.path(name)).unwrap()
    }

    fn replay(&self, shop: &Bookstore, arguments: &str) -> Ran {
        let target = shop.url();
        let script = format!("suite-replay --target {target} --secrets secrets {arguments}");
        self.shell.run(&script)
    }

    #[track_caller]
    fn replay_as_recorded(&self, shop: &Bookstore, arguments: &str) -> Ran {
        let ran = self.replay(shop, arguments);
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        ran
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.shell.path(name)).unwrap()
    }
}

/// The body of the last response to a method and the start of a target, such as `GET /orders/`.
#[track_caller]
fn last_page(replay: &Ran, request: &str) -> String {
    let (method, prefix) = request.split_once(' ').unwrap();
    let exchanges = replay.records("exchange");
    let found = exchanges.iter().rfind(|exchange| {
        exchange["method"] == method && exchange["target"].as_str().unwrap().starts_with(prefix)
    });
    let body = &found.expect(request)["response"]["body"];
    body["text"].as_str().unwrap().to_owned()
}
