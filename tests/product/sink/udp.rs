//! `udp://`, to sockets of the test's own on loopback.

use std::net::UdpSocket;
use std::time::Duration;

use rangekeeper_tests::steady::{self, OUTAGE_CYCLES, Steady};
use rangekeeper_tests::tap::Tap;
use rangekeeper_tests::{Report, scenario};
use tempfile::NamedTempFile;

use super::{OUT, assert_awkward_hosts, run_awkward_hosts};

/// The report of what arrives while `send` runs. It is given the port.
fn received(socket: UdpSocket, send: impl FnOnce(u16)) -> Report {
    let (copy, port) = (NamedTempFile::new().unwrap(), socket.local_addr().unwrap().port());
    let tap = Tap::of_socket(copy.path(), socket);
    send(port);
    drop(tap);
    Report::read(&[copy.path()])
}

fn loopback() -> UdpSocket {
    UdpSocket::bind("127.0.0.1:0").unwrap()
}

fn send_little(out: String) {
    assert_eq!(scenario("sink.c", "little").env(OUT, out).succeed().files(), [""; 0]);
}

#[test]
fn every_spelling_of_an_address_delivers_the_run() {
    let report = received(loopback(), |port| {
        for out in ["udp://127.0.0.1:P1", "UDP://LocalHost:P1", " udp://localhost:P1/ "] {
            send_little(out.replace("P1", &port.to_string()));
        }
    });
    report.assert_clean_ranges(&[(":work", 30)]);
}

#[test]
fn an_ipv6_address_stands_in_brackets() {
    // Containers often have no ::1. A mapped address takes the same way through the library.
    let (socket, host) = UdpSocket::bind("[::1]:0")
        .map_or_else(|_| (loopback(), "::ffff:127.0.0.1"), |socket| (socket, "::1"));
    let report = received(socket, |port| send_little(format!("udp://[{host}]:{port}")));
    report.assert_ranges(&[(":work", 10)]);
}

#[test]
fn a_host_may_fork_and_take_the_socket() {
    let run = |port| run_awkward_hosts(format!("udp://127.0.0.1:{port}"));
    assert_awkward_hosts(&received(loopback(), run));
}

#[test]
fn a_receiver_that_restarts_gets_the_count_of_dropped_frames_and_whole_totals() {
    let (socket, copy) = (loopback(), NamedTempFile::new().unwrap());
    let address = socket.local_addr().unwrap();
    let program = Steady::start(steady::launch().env(OUT, format!("udp://{address}")));
    socket.set_read_timeout(Some(Duration::from_secs(400))).unwrap();
    let (_, sender) = socket.peek_from(&mut []).unwrap();
    let tap = Tap::of_socket(copy.path(), socket.try_clone().unwrap());
    program.wait_for_news(copy.path());
    // Connected to itself, the socket refuses others as a closed port does, and the port stays ours.
    socket.connect(address).unwrap();
    program.run_for(OUTAGE_CYCLES);
    program.idle_odd_rows();
    socket.connect(sender).unwrap();
    program.wait_for_news(copy.path());
    let outcome = program.stop(1);
    drop(tap);
    assert!(outcome.stderr.contains(&format!("udp://{address}: Connection refused")));
    let report = steady::assert_exact_as_far_as_written(copy.path());
    assert!(report.health["frames_dropped"] > 0);
    steady::assert_whole(&report, &outcome);
}
