//! The whole way on the bookstore: record, make sessions, reduce, and replay on another server.

mod cookbook;
mod flows;
mod needs;
mod secrets;
mod state;

use bookstore::Bookstore;

use crate::mock::Recorder;
use crate::shell::{Ran, Shell};

/// A scratch folder with `capture`, its `sessions`, and the visitors' `secrets`.
struct Recording {
    shell: Shell,
    /// What the recorded traffic ordered.
    orders: Vec<String>,
    /// All that it wrote.
    writes: Vec<String>,
}

impl Recording {
    /// Records what `traffic` sends to a URL. That shop is then stopped, and its logins with it.
    fn of(traffic: impl FnOnce(&str) -> anyhow::Result<()>) -> Self {
        let shell = Shell::new();
        let shop = Bookstore::start(&shell.path("recorded")).unwrap();
        let recorder = Recorder::start(&shell, shop.url(), "> capture");
        traffic(&recorder.url()).unwrap();
        assert_eq!(recorder.stop("TERM").0, Some(0));
        shell.write("secrets", bookstore::secrets());
        shell.ok("log2sess capture > sessions");
        let orders = shop.new_orders().unwrap();
        Self {
            shell,
            orders,
            writes: shop.writes().unwrap(),
        }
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
