//! Opening a room, passing its invite on, and looking after it.

use std::path::Path;

use gildehall::Secret;
use gildehall::link::directory::Visit;
use gildehall::link::{Command, Failure, Invite, Notice, StateFolder};
use gildehall::protocol::{Cause, Visibility};
use gildehall::wire::{Frame, FrameType};

use super::House;
use crate::recovery::play_alone;
use crate::support::{Client, TestLink, eventually, run};

fn open_as(owner: &Path, house: &House, name: &str, visibility: Visibility) -> Invite {
    let (state, password) = (StateFolder::open(owner.to_owned()).unwrap(), Secret("open sesame".to_owned()));
    let visit =
        Visit { server: &house.invite(), state: &state, password: Some(&password), ticket_file: None };
    visit.open(name, visibility).unwrap().0
}

fn enter_as(owner: &Path, house: &House, room: &Invite) -> TestLink {
    TestLink::in_lobby(house.address(), |options| {
        (options.server, options.state) = (room.clone(), StateFolder::open(owner.to_owned()).unwrap());
    })
}

#[track_caller]
fn ask(link: &TestLink, line: &str, answer: &str) {
    link.handle().commands().give(Command::Chat(line.to_owned()));
    link.wait_for(|notice| matches!(notice, Notice::FromServer(line) if line.contains(answer)));
}

#[track_caller]
fn refusal(link: TestLink) -> Cause {
    let Failure::Refused(reason) = link.failure() else { panic!("the link was not refused") };
    reason.cause
}

#[test]
fn a_private_room_needs_no_password_and_shows_to_nobody_outside() {
    let house = House::new(&["Server.Password=open sesame", "Server.Players=2"]);
    let [owner, outsider] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let private = open_as(owner.path(), &house, "Hideout", Visibility::Private);
    let listed = open_as(owner.path(), &house, "Tavern", Visibility::Listed);
    let links = [&private, &listed].map(|room| house.enter(room));
    let _players = [Client::join(links[0].address(), "Secret"), Client::join(links[1].address(), "Public")];
    assert_eq!(refusal(house.dial(&house.invite())), Cause::NeedsPassword);

    let list = |state: &Path, password: &str| {
        let (invite, state) = (house.invite().to_string(), state.to_str().unwrap());
        run(&["link", &invite, "--rooms", "--state-dir", state, "--password", password])
    };
    let (code, _, errors) = list(outsider.path(), "guess");
    assert!(code != 0 && errors.contains("The password is wrong"), "{errors}");
    let (_, seen, _) = list(outsider.path(), "open sesame");
    assert!(
        seen.contains("Tavern: no town yet, 1 of 2 seats, in the lobby")
            && seen.contains(&listed.to_string()),
        "{seen}"
    );
    let (_, own, _) = list(owner.path(), "open sesame");
    assert!(own.contains("Hideout (private)") && own.contains(&private.to_string()), "{own}");

    let (queries, address) =
        (a2s::A2SClient::new().unwrap(), house.program.address_after("Steam queries on "));
    let rules = eventually("the totals", || {
        let rules =
            queries.rules(address).ok()?.into_iter().map(|rule| format!("{}={} ", rule.name, rule.value));
        Some(rules.collect::<String>()).filter(|rules| rules.contains("rooms_players=2"))
    });
    assert!(
        rules.contains("rooms=3 rooms_max=100 rooms_playing=0")
            && queries.players(address).unwrap().is_empty()
    );
    let (json, metrics) = (house.get("/status.json"), house.get("/metrics"));
    assert!(json.contains("Tavern") && metrics.contains("\ngildehall_rooms_players 2\n"), "{json}{metrics}");
    let codes = [&private, &listed].map(|room| room.room.unwrap().to_string());
    for view in [&seen, &rules, &json, &metrics, &house.run("status"), &house.run("players")] {
        assert!(["Hideout", "Secret", &codes[0]].iter().all(|secret| !view.contains(secret)), "{view}");
    }
    assert!(!json.contains(&codes[1]), "a listed room's invite would open a locked server");
    house.program.line_after("[room 1 Hideout] Secret (player 1) connected");
    assert!(!house.program.log().contains(&codes[0]));
}

#[test]
fn a_new_invite_shuts_out_the_old_one_and_costs_no_seat_even_after_a_kill() {
    let (mut house, owner) = (House::new(&[]), tempfile::tempdir().unwrap());
    let old = open_as(owner.path(), &house, "Ours", Visibility::Private);
    let (own, friend, lurker) = (enter_as(owner.path(), &house, &old), house.enter(&old), house.enter(&old));
    let mut game = play_alone(friend.address());
    ask(&friend, "/invite new", "Only the room's owner");
    ask(&friend, "/invite", "that you have joined with");

    own.handle().commands().give(Command::Chat("/invite new".to_owned()));
    let Notice::Invite(new) = own.wait_for(|notice| matches!(notice, Notice::Invite(_))) else {
        unreachable!()
    };
    assert_eq!(refusal(lurker), Cause::NoSuchRoom);
    assert!(house.run("in Ours status").contains(&new.to_string()));
    house.kill();
    house.start();
    assert_eq!(game.ask(Frame::new(FrameType::CHAT)).frame_type(), FrameType::CHAT);
    assert_eq!(refusal(house.dial(&old)), Cause::NoSuchRoom);
    house
        .dial(&new)
        .wait_for(|notice| matches!(notice, Notice::Welcome { server_name } if server_name == "Ours"));
    own.wait_for(|notice| matches!(notice, Notice::Welcome { .. }));
    ask(&own, "/room", "This is the private room Ours. If nobody comes here until 2");
}

#[test]
fn a_rooms_owner_and_bans_are_its_own_and_outlive_a_kill() {
    let mut house = House::new(&["Server.Players=2"]);
    let [owner, troll] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (ours, other) = (open_as(owner.path(), &house, "Ours", Visibility::Listed), house.open("Other"));
    let link = enter_as(troll.path(), &house, &ours);
    let _troll = Client::join(link.address(), "Troll");
    ask(&enter_as(owner.path(), &house, &ours), "/ban Troll", "banned Troll");
    eventually("the ban's file", || house.folder_of(&ours).join("bans.json").exists().then_some(()));
    drop(link);
    house.kill();
    house.start();

    let again = |room: &Invite| {
        TestLink::start(house.address(), |options| {
            (options.server, options.state) =
                (room.clone(), StateFolder::open(troll.path().to_owned()).unwrap());
        })
    };
    assert_eq!(refusal(again(&ours)), Cause::Banned);
    for room in [&other, &house.invite()] {
        again(room).wait_for(|notice| matches!(notice, Notice::Lobby(_)));
    }
    assert_eq!([house.run("bans"), house.run("in Other bans")], ["no bans"; 2]);
    ask(&enter_as(owner.path(), &house, &other), "/ban Troll", "Only the owner");

    let own = enter_as(owner.path(), &house, &ours);
    ask(&own, "/room close", "type /room close Ours");
    own.handle().commands().give(Command::Chat("/room close ours".to_owned()));
    assert_eq!(refusal(own), Cause::NoSuchRoom);
    eventually("the folder to go", || (!house.folder_of(&ours).exists()).then_some(()));
}

#[test]
fn the_operator_opens_lists_enters_and_closes_rooms() {
    let mut house = House::new(&["Rooms.PlayersMayOpen=false"]);
    let state = tempfile::tempdir().unwrap();
    let (invite, state) = (house.invite().to_string(), state.path().to_str().unwrap());
    let (code, _, errors) = run(&["link", &invite, "--open-room", "Ours", "--state-dir", state]);
    assert!(code != 0 && errors.contains("Players cannot open rooms"), "{errors}");

    let room = house.open("Late Night");
    house.kill();
    house.start();
    let link = house.enter(&room);
    let _game = play_alone(link.address());
    for (command, answer) in [
        ("in \"Late Night\" pause", "the game is paused"),
        ("in late night status", "waiting for the operator to unpause"),
        ("in 1 players", "Ann"),
        ("players", "no players"),
        ("room listed 1", "the room is listed"),
        ("rooms", "1  Late Night: playing, 1 of 1 seats, Lindenfurt, listed, kept until"),
        ("room open late  night", "error: there is a room"),
        ("in Nowhere status", "error: there is no room \"Nowhere\""),
        ("in 1 stop", "error: that command is for the whole server"),
        ("in 1 sing", "unknown command"),
        ("room close main", "error: the main room stays"),
        ("room close Late Night", "the room is closed"),
    ] {
        let reply = house.run(command);
        assert!(reply.contains(answer), "{command}: {reply}");
    }
    eventually("the folder to go", || (!house.folder_of(&room).exists()).then_some(()));
    assert_eq!(house.run("rooms").lines().count(), 1);
}
