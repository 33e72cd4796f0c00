//! Starting, stopping, addresses and the beacon.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;

use gildehall::wire::beacon::Description;
use gildehall::{PlayerEventKind, Server, StartError};
use nix::sys::signal::Signal;

use crate::support::{self, Client, PATIENCE, Program};

#[test]
fn sigterm_and_sigint_close_the_connections_and_exit_0() {
    for signal in [Signal::SIGTERM, Signal::SIGINT] {
        let state = tempfile::tempdir().unwrap();
        let mut server = Program::serve(state.path(), &[]);
        let mut client = Client::join(server.game_addr(), "Ann");
        server.signal(signal);
        assert!(server.exit_status().success());
        while client.receive().is_some() {}
        assert!(server.log().contains("using the demo catalog"));
    }
}

#[test]
fn one_port_serves_ipv4_and_ipv6() {
    // Not every machine has IPv6, even on loopback.
    let has_ipv6 = TcpListener::bind((Ipv6Addr::LOCALHOST, 0)).is_ok();
    let (_state, server) = support::start(|settings| settings.bind = None);
    let port = server.game_addr().port();
    let _first = Client::join((Ipv4Addr::LOCALHOST, port).into(), "Ann");
    let second: SocketAddr =
        if has_ipv6 { (Ipv6Addr::LOCALHOST, port).into() } else { (Ipv4Addr::LOCALHOST, port).into() };
    let _second = Client::join(second, "Bob");
    let addresses: Vec<_> =
        server.status().unwrap().players.iter().map(|player| player.address.unwrap()).collect();
    assert_eq!(addresses, [Ipv4Addr::LOCALHOST.into(), second.ip()]);
}

#[test]
fn the_library_reports_who_comes_and_goes() {
    let (_state, server) = support::start(|_| {});
    drop(Client::join(server.game_addr(), "Jörg"));
    let events = [(); 2].map(|()| server.next_event(PATIENCE).unwrap());
    assert_eq!(
        events.each_ref().map(|event| event.kind),
        [PlayerEventKind::Connected, PlayerEventKind::PermanentlyDisconnected]
    );
    assert_eq!(events[0].to_string(), "Jörg (player 1) connected");
    server.stop().unwrap();
}

#[test]
fn the_beacon_announces_the_lobby_up_to_its_end() {
    let listener = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    listener.set_read_timeout(Some(PATIENCE)).unwrap();
    let (_state, server) = support::start(|settings| {
        (settings.beacon, settings.players, settings.town) =
            (listener.local_addr().ok(), 1, Some("demo".to_owned()));
    });
    let next = || {
        let mut beacon = [0; 200];
        let length = listener.recv(&mut beacon).unwrap();
        assert_eq!((length, &beacon[0x28..0x2A]), (0x6A, &server.game_addr().port().to_le_bytes()[..]));
        Description::from_beacon(&beacon).unwrap()
    };
    assert_eq!(next(), Description { town: "demo".to_owned(), seats: 1, joined: 0, saved: None });
    let mut client = Client::join(server.game_addr(), "Ann");
    client.get_ready();
    assert!(std::iter::repeat_with(next).take(100).any(|lobby| lobby.joined == 1));
}

#[test]
fn a_state_folder_is_private_keeps_its_key_and_serves_one_daemon() {
    let parent = tempfile::tempdir().unwrap();
    let state = parent.path().join("state");
    let fingerprint = |server: &Server| server.invite().split_once('#').unwrap().1.to_owned();
    let first = Server::start(support::settings(&state)).unwrap();
    let refusal = Server::start(support::settings(&state)).unwrap_err();
    assert!(
        matches!(&refusal, StartError::StateFolder(message) if message.contains("another gildehall")),
        "{refusal}"
    );
    let mode = |path: &str| state.join(path).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(""), mode("server.key")], [0o700, 0o600]);

    let before = fingerprint(&first);
    first.stop().unwrap();
    assert_eq!(fingerprint(&Server::start(support::settings(&state)).unwrap()), before);
}

#[test]
fn a_game_folder_without_the_catalog_stops_the_start() {
    let [state, empty] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut settings = support::settings(state.path());
    settings.game_path = Some(empty.path().to_owned());
    let error = Server::start(settings.clone()).unwrap_err().to_string();
    assert!(error.contains("A_Geb.dat"), "{error}");

    (settings.game_path, settings.town) = (Some(support::fixtures()), Some("Atlantis".to_owned()));
    let error = Server::start(settings).unwrap_err().to_string();
    assert!(error.contains("Game.Town") && error.contains("Atlantis"), "{error}");
}

#[test]
fn a_taken_port_is_named_in_one_line() {
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let output = support::gildehall()
        .args(["--bind", "127.0.0.1", "--query-port", "0", "--port", &port])
        .output()
        .unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count()), (Some(4), 1));
    assert!(message.contains(&port) && message.contains("--port"), "{message}");
}
