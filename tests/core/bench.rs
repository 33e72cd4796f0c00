//! A server on a bench: virtual time, a journal in memory, and players who are moved by hand.

use std::borrow::BorrowMut;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gildehall::PlayerId;
use gildehall::admin::bans::BanList;
use gildehall::campaign::Campaigns;
use gildehall::game::{CatalogOrigin, Library, Plan, Rules, Stage};
use gildehall::gateway::{Connection, Greeting, Transport};
use gildehall::journal::{self, Found, format};
use gildehall::language::Language;
use gildehall::protocol::{
    self, Channel, FrameCount, Installation, KeyPair, Position, ResumeToken, RoomCode, RoomNumber,
    RoomsToServer, ToLink, ToServer,
};
use gildehall::room::{Order, Outcome, Recording, Store};
use gildehall::server::{Chore, Event, Policy, Registry, RoomFiles, RoomLimits, Server, Setup, Stores};
use gildehall::wire::lobby::{self, Coat, ConnectionId, LobbyCommand, PlayerRecord, Readiness};
use gildehall::wire::start;
use gildehall::wire::system::SystemKind;
use gildehall::wire::{Field, Frame, FrameReader, FrameType, Sequence, hello, text};
use gildehall::world::{Catalog, Offices};

pub const TOWN: &[u8] = include_bytes!("../fixtures/town-1005a.net");
pub const SAVE: &[u8] = include_bytes!("../fixtures/save-1005a.srv");
pub const BUILDING_TYPES: &[u8] = include_bytes!("../fixtures/Data/A_Geb.dat");
pub const OBJECT_TYPES: &[u8] = include_bytes!("../fixtures/Data/A_Obj.dat");
pub const SECOND: Duration = Duration::from_secs(1);
pub const NAMES: [&str; 8] = ["Hedda", "Gero", "Cord", "Dora", "Enno", "Frauke", "Imke", "Jost"];

pub const PLAYER_NAME: Field<Frame, [u8; 16]> = Field::at(0x25);
pub const PARENTS: Field<Frame, [i32; 2]> = Field::at(0x14);

pub fn library() -> Library {
    let catalog = Arc::new(Catalog::parse(BUILDING_TYPES, OBJECT_TYPES).unwrap());
    Library { catalog, origin: CatalogOrigin::GamePath, offices: Offices::default() }
}

pub fn policy(seats: u8) -> Policy {
    Policy { rules: Rules { seats, autosave: false, ..Rules::default() }, ..Policy::default() }
}

pub fn system(kind: SystemKind) -> Frame {
    kind.to_frame(0)
}

pub fn types(frames: &[Frame]) -> Vec<u8> {
    frames.iter().map(|frame| frame.frame_type().0).collect()
}

#[derive(Default)]
pub struct Network {
    bytes: BTreeMap<Connection, Vec<u8>>,
    pub closed: BTreeSet<Connection>,
    /// Connections whose socket is full.
    pub blocked: BTreeSet<Connection>,
    pub silence_limits: BTreeMap<Connection, Duration>,
    pub acknowledged: Vec<Connection>,
    /// Who was written to, in order.
    pub served: Vec<Connection>,
}

impl Transport for Network {
    fn write(&mut self, connection: Connection, bytes: &[u8]) -> usize {
        if self.blocked.contains(&connection) {
            return 0;
        }
        self.served.push(connection);
        self.bytes.entry(connection).or_default().extend(bytes);
        bytes.len()
    }

    fn close(&mut self, connection: Connection) {
        self.closed.insert(connection);
    }

    fn acknowledge(&mut self, connection: Connection) {
        self.acknowledged.push(connection);
    }

    fn limit_silence(&mut self, connection: Connection, limit: Option<Duration>) {
        self.silence_limits.remove(&connection);
        self.silence_limits.extend(limit.map(|limit| (connection, limit)));
    }
}

/// A journal in memory.
pub struct Memory<Bytes> {
    bytes: Bytes,
    is_slow: bool,
}

struct Shelves<'a>(&'a mut dyn Store, &'a mut BTreeMap<RoomNumber, Memory<Vec<u8>>>);

impl Stores for Shelves<'_> {
    fn of(&mut self, room: RoomNumber) -> &mut dyn Store {
        if room == RoomNumber::MAIN { self.0 } else { self.1.get_mut(&room).unwrap() }
    }
}

impl<Bytes: BorrowMut<Vec<u8>>> Store for Memory<Bytes> {
    fn commit(&mut self, recording: &mut Recording<'_>, _: Instant) {
        while format::append_next(recording, self.bytes.borrow_mut()).is_some() {}
        let mark = recording.mark();
        if !self.is_slow {
            recording.release(mark);
        }
    }
}

/// Just enough of a link to hold a seat.
pub struct Link {
    channel: Channel,
    pub key: u8,
    pub room: Option<RoomCode>,
    pub token: ResumeToken,
    pub received: Position,
    pub stored: FrameCount,
    /// Cleared for a game whose window is not active.
    pub is_reading: bool,
    /// Set for a link whose pings the test answers.
    pub unanswered_pings: Option<Vec<u32>>,
    /// What the server said besides frames and pings, as `Debug` prints it.
    pub heard: Vec<String>,
    pub views: Vec<protocol::View>,
}

pub struct Client {
    pub connection: Connection,
    pub link: Option<Link>,
    pub id: ConnectionId,
    sequence: Sequence,
    reader: FrameReader,
    frames: Vec<Frame>,
}

pub struct Bench {
    pub server: Server,
    pub now: Instant,
    pub network: Network,
    pub clients: Vec<Client>,
    pub events: Vec<Event>,
    pub journal: Vec<u8>,
    /// Set to play a journal that has not reached the disk yet.
    pub is_journal_slow: bool,
    /// Takes the place of the journal in memory.
    pub store: Option<Box<dyn Store>>,
    /// Where new connections come from.
    pub address: IpAddr,
    /// What the next restart finds in the bans' file.
    pub bans: BanList,
    /// The room that new links enter.
    pub room: Option<RoomCode>,
    /// The journals of the rooms besides the main one that have been woken. Nothing else of them is kept.
    pub shelves: BTreeMap<RoomNumber, Memory<Vec<u8>>>,
    pub deleted: Vec<RoomNumber>,
    /// What these clients' links name on each connection. The others name none, as released links do.
    pub languages: BTreeMap<usize, Language>,
    policy: Policy,
}

fn server_key() -> KeyPair {
    KeyPair::from_secret([0xEE; 32])
}

impl Bench {
    pub fn new(policy: Policy) -> Self {
        Self::with(policy, library(), Plan::Upload)
    }

    pub fn with(policy: Policy, library: Library, plan: Plan) -> Self {
        let server = Server::new(Setup::new(policy.clone(), server_key(), library, plan, 7));
        let (network, now) = (Network::default(), Instant::now());
        Self {
            server,
            now,
            network,
            clients: vec![],
            events: vec![],
            journal: vec![],
            is_journal_slow: false,
            store: None,
            address: IpAddr::from([127, 0, 0, 1]),
            bans: BanList::default(),
            room: None,
            shelves: BTreeMap::new(),
            deleted: vec![],
            languages: BTreeMap::new(),
            policy,
        }
    }

    pub fn with_rooms(policy: Policy, limits: RoomLimits, registry: Registry) -> Self {
        let setup = Setup::new(policy.clone(), server_key(), library(), Plan::Upload, 7);
        Self { server: Server::new(Setup { limits, registry, ..setup }), ..Self::new(policy) }
    }

    /// A game whose first tick has just been sent, with nothing left unread.
    pub fn playing(policy: Policy, has_links: bool) -> Self {
        let mut bench = Self::new(policy);
        bench.fill_lobby(has_links);
        bench.load(TOWN);
        bench.begin_day();
        bench
    }

    pub fn everybody(&self) -> std::ops::Range<usize> {
        0..self.clients.len()
    }

    /// Seats all players, and waits for the start order.
    pub fn fill_lobby(&mut self, has_links: bool) {
        for _ in 0..self.policy.rules.seats {
            let client = if has_links { self.connect_link(Installation::default()) } else { self.connect() };
            self.join(client);
        }
        self.everybody().for_each(|client| self.ready(client, Readiness::YES));
        self.wait(2 * SECOND);
    }

    pub fn load(&mut self, state: &[u8]) {
        start::transfer(state).for_each(|frame| self.send(0, frame));
        for client in self.everybody() {
            let name = text::encode(NAMES[client]);
            self.send(
                client,
                Frame::new(FrameType::CREATE_PLAYER).with(PARENTS, [0xFFFF; 2]).with(PLAYER_NAME, name),
            );
        }
        assert_eq!(self.server.game().stage(), Stage::Playing);
    }

    pub fn begin_day(&mut self) {
        self.everybody().for_each(|client| self.send(client, system(SystemKind::DAY_READY)));
        self.forget_frames();
    }

    pub fn forget_frames(&mut self) {
        self.everybody().for_each(|client| drop(self.take(client)));
    }

    pub fn accept(&mut self) -> Connection {
        self.server.handle_accept(self.address, self.now)
    }

    /// A plain connection that has sent nothing.
    pub fn connect(&mut self) -> usize {
        let connection = self.accept();
        let (reader, sequence) = (FrameReader::default(), Sequence(0));
        self.clients.push(Client {
            connection,
            link: None,
            id: ConnectionId::NONE,
            sequence,
            reader,
            frames: vec![],
        });
        self.clients.len() - 1
    }

    /// An admitted link whose game has connected.
    pub fn connect_link(&mut self, installation: Installation) -> usize {
        let client = self.admit_link(self.clients.len() as u8 + 1, installation);
        let token = self.link(client).token;
        self.say(client, &ToServer::Open { token });
        client
    }

    /// An admitted link without a game.
    pub fn admit_link(&mut self, key: u8, installation: Installation) -> usize {
        let client = self.dial(key);
        self.say(client, &ToServer::Greet { password: None, ticket: None, installation });
        client
    }

    /// A link that has shaken hands, and named its room if it has one.
    pub fn dial(&mut self, key: u8) -> usize {
        let client = self.connect();
        let token = ResumeToken([client as u8; 16]);
        let (received, stored) = (Position(0), FrameCount(0));
        self.clients[client].link = Some(Link {
            channel: channel(key),
            key,
            room: self.room,
            token,
            received,
            stored,
            is_reading: true,
            unanswered_pings: None,
            heard: vec![],
            views: vec![],
        });
        self.shake_hands(client);
        client
    }

    fn shake_hands(&mut self, client: usize) {
        self.settle();
        self.name_language(client);
        if let Some(room) = self.link(client).room {
            self.say(client, &ToServer::Rooms(RoomsToServer::Enter(room)));
        }
    }

    /// Dials anew and asks for the seat, whatever became of the old connection.
    pub fn resume(&mut self, client: usize) {
        self.clients[client].connection = self.accept();
        let link = self.link(client);
        link.channel = channel(link.key);
        let resume = ToServer::Resume { token: link.token, received: link.received, stored: link.stored };
        self.network.closed.remove(&self.clients[client].connection);
        self.shake_hands(client);
        self.say(client, &resume);
    }

    fn name_language(&mut self, client: usize) {
        if let Some(language) = self.languages.get(&client) {
            self.say(client, &ToServer::Language(language.to_string()));
        }
    }

    pub fn cut(&mut self, client: usize) {
        self.server.handle_closed(self.clients[client].connection, "cut", self.now);
        self.settle();
    }

    pub fn link(&mut self, client: usize) -> &mut Link {
        self.clients[client].link.as_mut().unwrap()
    }

    pub fn has_heard(&mut self, client: usize, words: &str) -> bool {
        self.link(client).heard.iter().any(|message| message.contains(words))
    }

    pub fn is_closed(&self, client: usize) -> bool {
        self.network.closed.contains(&self.clients[client].connection)
    }

    pub fn join(&mut self, client: usize) {
        self.join_with(client, hello::from_game());
    }

    pub fn join_with(&mut self, client: usize, greeting: Frame) {
        self.join_as(client, NAMES[client % 8], greeting);
    }

    pub fn join_as(&mut self, client: usize, name: &str, greeting: Frame) {
        self.send(client, greeting);
        self.clients[client].id = self.take(client)[0].get(hello::CONNECTION);
        let record =
            PlayerRecord::new(self.clients[client].id).with(PlayerRecord::FIRST_NAME, text::encode(name));
        let record = record.with(PlayerRecord::COAT, Coat(client as i32 % 8));
        self.send(client, LobbyCommand::JOIN.to_frame().with(lobby::RECORD, record));
    }

    pub fn ready(&mut self, client: usize, readiness: Readiness) {
        let frame = LobbyCommand::READY.to_frame().with(lobby::SUBJECT, self.clients[client].id);
        self.send(client, frame.with(lobby::READINESS, readiness));
    }

    /// The frame's bytes as the client's next request.
    pub fn request(&mut self, client: usize, frame: Frame) -> Vec<u8> {
        let sequence = &mut self.clients[client].sequence;
        *sequence = sequence.next();
        let mut bytes = Vec::new();
        frame.as_request(*sequence).encode(&mut bytes);
        bytes
    }

    pub fn send(&mut self, client: usize, frame: Frame) {
        let bytes = self.request(client, frame);
        self.send_bytes(client, &bytes);
    }

    pub fn send_bytes(&mut self, client: usize, frames: &[u8]) {
        if self.clients[client].link.is_some() {
            self.say(client, &ToServer::Frames { written: Position(0), frames });
        } else {
            self.server.handle_bytes(self.clients[client].connection, frames, self.now);
            self.settle();
        }
    }

    pub fn encrypt(&mut self, client: usize, message: &ToServer<'_>) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.link(client).channel.send(message, &mut bytes).unwrap();
        bytes
    }

    pub fn say(&mut self, client: usize, message: &ToServer<'_>) {
        let bytes = self.encrypt(client, message);
        self.server.handle_bytes(self.clients[client].connection, &bytes, self.now);
        self.settle();
    }

    /// It takes effect with the next turn.
    pub fn order(&mut self, order: Order) -> Outcome {
        self.server.handle_order(order, self.now)
    }

    /// The frames that have reached a client since the last call.
    pub fn take(&mut self, client: usize) -> Vec<Frame> {
        std::mem::take(&mut self.clients[client].frames)
    }

    pub fn wait(&mut self, time: Duration) {
        let end = self.now + time;
        self.settle();
        while let Some(deadline) = self.server.deadline(self.now).filter(|deadline| *deadline <= end) {
            self.now = deadline;
            self.settle();
        }
        self.now = end;
        self.settle();
    }

    /// Takes turns until nothing more happens at this moment.
    pub fn settle(&mut self) {
        for _ in 0..100_000 {
            self.turn();
            let has_replied = self.everybody().fold(false, |any, client| self.deliver(client) | any);
            if !has_replied && self.server.deadline(self.now).is_none_or(|deadline| deadline > self.now) {
                return;
            }
        }
        panic!("the server never comes to rest");
    }

    pub fn turn(&mut self) {
        let mut journal = Memory { bytes: &mut self.journal, is_slow: self.is_journal_slow };
        let store: &mut dyn Store = self.store.as_deref_mut().map_or(&mut journal, |store| store);
        self.server.turn(&mut self.network, &mut Shelves(store, &mut self.shelves), self.now);
        self.server.check_invariants(self.now);
        while let Some(event) = self.server.poll_event() {
            match event {
                Event::Greeting(Greeting { connection, key, .. }) => {
                    self.server.handle_verdict(connection, Ok(PlayerId::new(key.to_string())), self.now);
                }
                event => self.events.push(event),
            }
        }
        while let Some(chore) = self.server.poll_chore(self.now) {
            match chore {
                Chore::Load(room, _) => {
                    self.shelves.insert(room, Memory { bytes: Vec::new(), is_slow: false });
                    self.server.handle_loaded(room, Ok(RoomFiles::default()), self.now);
                }
                Chore::Retire(retired) => assert!(retired.panic.is_none(), "{:?}", retired.panic),
                Chore::Delete(room) => {
                    self.deleted.push(room);
                    self.server.handle_deleted(room);
                }
            }
        }
    }

    /// Hands a client its bytes, and says whether its link has answered.
    fn deliver(&mut self, client: usize) -> bool {
        let Client { connection, link, reader, frames, .. } = &mut self.clients[client];
        let bytes = self.network.bytes.remove(connection).unwrap_or_default();
        let mut cut =
            |mut bytes: &[u8]| frames.extend(std::iter::from_fn(|| reader.read(&mut bytes).unwrap()));
        let Some(link) = link else {
            cut(&bytes);
            return false;
        };
        let (mut reply, mut plain) = (Vec::new(), Vec::new());
        link.channel.push(&bytes);
        while link.channel.next(&mut reply, &mut plain).unwrap() {
            match protocol::decode(&plain).unwrap() {
                ToLink::Ping(number) => match &mut link.unanswered_pings {
                    Some(pings) => pings.push(number),
                    None => link.channel.send(&ToServer::Pong(number), &mut reply).unwrap(),
                },
                ToLink::Frames { stored, through, frames } => {
                    (link.stored, link.received) = (stored, through);
                    cut(frames);
                    if link.is_reading {
                        link.channel
                            .send(&ToServer::Frames { written: through, frames: &[] }, &mut reply)
                            .unwrap();
                    }
                }
                ToLink::View(view) => link.views.push(view),
                other => link.heard.push(format!("{other:?}")),
            }
        }
        if !reply.is_empty() {
            self.server.handle_bytes(*connection, &reply, self.now);
        }
        !reply.is_empty()
    }

    /// Kills the server, and starts another on what the journal holds.
    pub fn restart(&mut self) {
        self.restart_with(self.stored_campaigns());
    }

    fn stored_campaigns(&self) -> Campaigns {
        Campaigns::from_json(&self.server.main().campaigns().to_json()).unwrap()
    }

    /// Stops a server that has no game, and starts another that has only its campaigns.
    pub fn start_anew(&mut self) {
        let seed = self.clients.len() as u64 + 100;
        let setup = Setup::new(self.policy.clone(), server_key(), library(), Plan::Upload, seed);
        self.server = Server::new(Setup { campaigns: self.stored_campaigns(), ..setup });
        self.journal.clear();
        self.forget_connections();
    }

    pub fn restart_with(&mut self, campaigns: Campaigns) {
        let Found::Game { recovery, whole_bytes, framing, .. } =
            journal::recover(Cursor::new(&self.journal)).unwrap()
        else {
            panic!("the journal holds no game");
        };
        self.journal.truncate(whole_bytes as usize);
        let setup = Setup::new(self.policy.clone(), server_key(), library(), Plan::Upload, 8);
        self.server = Server::new(Setup { bans: self.bans.clone(), campaigns, ..setup });
        self.server.recover(*recovery, self.now);
        if framing.is_none() {
            self.server.recording().start_over();
        }
        self.forget_connections();
    }

    fn forget_connections(&mut self) {
        self.network = Network::default();
        self.clients.iter_mut().for_each(|client| client.connection = Connection(u64::MAX));
        self.settle();
    }
}

fn channel(key: u8) -> Channel {
    Channel::initiate(&KeyPair::from_secret([key; 32]), None).unwrap()
}
