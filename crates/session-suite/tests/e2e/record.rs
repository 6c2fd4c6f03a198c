//! `suite-record` before servers and outputs that misbehave.

use std::fs;
use std::io::{self, BufRead, Read, Write};
use std::net::{Shutdown, TcpListener};
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::thread;

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::Value;

use crate::mock::{Message, Mock, Recorder, message, response};
use crate::shell::Shell;

fn plain_server() -> Mock {
    Mock::answering(|_| response(200, &[], "ok"))
}

fn captured(shell: &Shell) -> Vec<Value> {
    shell.ok("cat capture").records("capture")
}

#[test]
fn traffic_passes_unchanged() {
    let answer = response(
        418,
        &["X-oDD: 1", "Set-Cookie: a=1", "Set-Cookie: b=2"],
        b"\xFF\x00",
    );
    let sent = answer.clone();
    let (shell, mock) = (Shell::new(), Mock::answering(move |_| sent.clone()));
    let recorder = Recorder::start(&shell, &mock.url, "> capture");
    let got = recorder.send("PUT //a/../b?password=x%zz", &["x-Mine: 2"], b"\xFE");
    assert_eq!([got.head.as_bytes(), &got.body].concat(), answer);
    let seen = &mock.seen()[0];
    let asked = message(
        "PUT //a/../b?password=x%zz HTTP/1.1",
        &["Host: shop.test", "x-Mine: 2"],
        b"\xFE",
    );
    let head = seen.head.replace("connection: keep-alive\r\n", "");
    assert_eq!([head.as_bytes(), &seen.body].concat(), asked);
    assert_eq!(
        fs::metadata(shell.path("capture"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
}

#[test]
fn an_absolute_url_goes_to_the_upstream_all_the_same() {
    let (shell, mock, other) = (Shell::new(), plain_server(), plain_server());
    let recorder = Recorder::start(&shell, &mock.url, "-o capture");
    recorder.send(&format!("GET {}/x", other.url), &[], "");
    assert_eq!((mock.seen()[0].target(), other.seen().len()), ("/x", 0));
}

#[test]
fn a_kill_loses_no_finished_request_and_a_restart_appends() {
    let (shell, mock) = (Shell::new(), plain_server());
    for signal in ["KILL", "TERM"] {
        let recorder = Recorder::start(&shell, &mock.url, "-o capture");
        for page in 0..20 {
            recorder.send(&format!("GET /{page}"), &[], "");
        }
        recorder.stop(signal);
    }
    let entries = captured(&shell);
    assert_eq!(entries.len(), 40);
    assert_eq!(entries[0]["visitor"], entries[39]["visitor"]);
}

#[test]
fn a_body_streams_before_it_ends() {
    let mock = Mock::driving(|_, stream| {
        stream
            .write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nfirst\n")
            .unwrap()
    });
    let shell = Shell::new();
    let recorder = Recorder::start(&shell, &mock.url, "-o capture");
    let mut stream = recorder.connect();
    stream
        .get_mut()
        .write_all(b"GET / HTTP/1.1\r\nHost: a\r\n\r\n")
        .unwrap();
    assert!(stream.lines().any(|line| line.unwrap() == "first"));
}

#[test]
fn an_upgrade_becomes_a_tunnel() {
    let mock = Mock::driving(|_, stream| {
        stream
            .write_all(b"HTTP/1.1 101 OK\r\nUpgrade: echo\r\nConnection: upgrade\r\n\r\n")
            .unwrap();
        let _ = io::copy(&mut stream.try_clone().unwrap(), stream);
    });
    let shell = Shell::new();
    let recorder = Recorder::start(&shell, &mock.url, "-o capture");
    let mut stream = recorder.connect();
    stream
        .get_mut()
        .write_all(b"GET /ws HTTP/1.1\r\nHost: a\r\nUpgrade: echo\r\nConnection: upgrade\r\n\r\n")
        .unwrap();
    assert_eq!(Message::read(&mut stream).unwrap().target(), "101");
    stream.get_mut().write_all(b"ping").unwrap();
    let mut echo = [0; 4];
    stream.read_exact(&mut echo).unwrap();
    assert_eq!(&echo, b"ping");
    assert_eq!(captured(&shell)[0]["request"]["status"], 101);
}

#[test]
fn a_closed_pipe_is_reported_and_traffic_goes_on() {
    let (shell, mock) = (Shell::new(), plain_server());
    let mut recorder = Recorder::start(&shell, &mock.url, "");
    drop(recorder.process.stdout.take());
    for _ in 0..3 {
        assert_eq!(recorder.send("GET /", &[], "").text(), "ok");
    }
    let (status, said) = recorder.stop("TERM");
    assert!(
        said.contains("traffic still passes") && said.contains("3 could not be written"),
        "{said}"
    );
    assert_eq!(status, Some(0));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_counted_and_shows_in_the_exit_status() {
    let (shell, mock) = (Shell::new(), plain_server());
    let recorder = Recorder::start(&shell, &mock.url, "-o /dev/full");
    assert_eq!(recorder.send("GET /", &[], "").text(), "ok");
    let (status, said) = recorder.stop("INT");
    assert!(said.contains("1 could not be written"), "{said}");
    assert_eq!(status, Some(2));
}

#[test]
fn an_output_that_nobody_reads_holds_nothing_up() {
    let (shell, mock) = (Shell::new(), plain_server());
    let recorder = Recorder::start(&shell, &mock.url, "");
    for _ in 0..30 {
        assert_eq!(recorder.send("POST /", &[], [0; 100_000]).text(), "ok");
    }
    let (_, said) = recorder.stop("TERM");
    assert!(
        said.contains("dropped because the output was too slow"),
        "{said}"
    );
}

#[test]
fn an_application_that_hangs_up_gives_502_and_is_counted() {
    let mock = Mock::driving(|_, stream| stream.shutdown(Shutdown::Both).unwrap());
    let shell = Shell::new();
    let recorder = Recorder::start(&shell, &mock.url, "-o capture");
    assert_eq!(recorder.send("GET /", &[], "").target(), "502");
    assert!(recorder.stop("TERM").1.contains("1 got no response"));
}

#[test]
fn a_failed_start_leaves_the_capture_as_it_was() {
    let shell = Shell::new();
    shell.write("capture", "earlier\n");
    for (flags, cause) in [
        (
            "--listen nonsense --upstream http://127.0.0.1:1",
            "cannot listen",
        ),
        ("--no-such-flag", "--no-such-flag"),
    ] {
        shell.fails(&format!("suite-record {flags} >> capture"), cause);
        assert_eq!(fs::read(shell.path("capture")).unwrap(), b"earlier\n");
    }
}

#[test]
#[cfg(feature = "log-to-sessions")]
fn a_failed_start_is_refused_alone_and_passed_over_among_requests() {
    let (shell, mock) = (Shell::new(), plain_server());
    let failed = "suite-record --listen nonsense --upstream http://127.0.0.1:1 | tee -a capture";
    shell.fails(failed, "cannot listen");
    shell.fails("log2sess capture", "suite-record failed: cannot listen");
    Recorder::start(&shell, &mock.url, "-o capture").send("GET /", &[], "");
    shell.fails(failed, "cannot listen");
    assert_eq!(shell.ok("log2sess capture").records("session").len(), 1);
}

#[test]
fn a_limit_on_the_file_s_size_stops_no_traffic() {
    let (shell, mock) = (Shell::new(), plain_server());
    let recorder = Recorder::start_after("ulimit -f 1", &shell, &mock.url, "-o capture");
    for _ in 0..20 {
        assert_eq!(recorder.send("GET /", &[], "").text(), "ok");
    }
    let (status, said) = recorder.stop("INT");
    assert!(said.contains("could not be written"), "{said}");
    assert_eq!(status, Some(2));
}

#[test]
fn an_application_or_a_visitor_that_stands_still_is_given_up() {
    let (shell, mock) = (Shell::new(), Mock::driving(|_, _| ()));
    let recorder = Recorder::start(&shell, &mock.url, "-o capture --timeout 200ms");
    assert_eq!(recorder.send("GET /", &[], "").target(), "504");
    let mut stream = recorder.connect();
    let unfinished = b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nx";
    stream.get_mut().write_all(unfinished).unwrap();
    assert_eq!(Message::read(&mut stream).unwrap().target(), "408");
    let (status, said) = recorder.stop("INT");
    for words in ["within 200ms", "stood still", "2 got no response"] {
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(status, Some(0));
}

#[test]
fn a_response_that_an_interrupt_cuts_is_recorded() {
    let start = b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nfirst\n";
    let (shell, mock) = (Shell::new(), Mock::answering(|_| start.to_vec()));
    let recorder = Recorder::start(&shell, &mock.url, "-o capture");
    let mut stream = recorder.connect();
    stream
        .get_mut()
        .write_all(b"GET /endless HTTP/1.1\r\nHost: a\r\n\r\n")
        .unwrap();
    stream.read_line(&mut String::new()).unwrap();
    // The second signal spares the wait for open requests.
    shell.ok(&format!("kill -INT {}", recorder.process.id()));
    assert_eq!(recorder.stop("TERM").0, Some(0));
    assert_eq!(captured(&shell)[0]["request"]["target"], "/endless");
}

/// Its URL and its certificate.
fn https_server() -> (String, String) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = made.signing_key.serialize_der().try_into().unwrap();
    #[allow(deprecated, reason = "the recorder is built with ring alone")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key);
    let (config, listener) = (
        Arc::new(config.unwrap()),
        TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let url = format!("https://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let connection = ServerConnection::new(config.clone()).unwrap();
            let mut stream = io::BufReader::new(StreamOwned::new(connection, socket));
            if Message::read(&mut stream).is_some() {
                let _ = stream.get_mut().write_all(&response(200, &[], "secure"));
            }
        }
    });
    (url, made.cert.pem())
}

#[test]
fn an_https_upstream_must_have_a_trusted_certificate() {
    let (shell, (url, certificate)) = (Shell::new(), https_server());
    shell
        .write("own.pem", certificate)
        .write("other.pem", https_server().1);
    let trusting = Recorder::start(&shell, &url, "-o capture --ca-cert own.pem");
    assert_eq!(trusting.send("GET /", &[], "").text(), "secure");
    let doubting = Recorder::start(&shell, &url, "-o capture --ca-cert other.pem");
    assert_eq!(doubting.send("GET /", &[], "").target(), "502");
    assert!(doubting.stop("TERM").1.contains("certificate"));
    assert_eq!(captured(&shell).len(), 1);
}
