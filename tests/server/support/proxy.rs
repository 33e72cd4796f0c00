//! A TCP proxy on loopback that cuts, stalls and black-holes connections, on order or by a policy.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// Closes every connection, and new ones for the fault's time.
    Cut,
    /// Holds all bytes for the fault's time, and loses none.
    Stall,
    /// Every connection, and each new one for the fault's time, falls silent for good. Neither end is told.
    BlackHole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    ToServer,
    ToClient,
}

/// Bytes that are about to pass.
pub struct Chunk<'a> {
    pub direction: Direction,
    /// How many have passed on this connection in this direction.
    pub offset: usize,
    pub bytes: &'a [u8],
}

/// A fault in the middle of a chunk.
pub struct Strike {
    pub after_bytes: usize,
    pub fault: Fault,
    pub lasts: Duration,
}

type Policy = Box<dyn FnMut(&Chunk<'_>) -> Option<Strike> + Send>;

struct Pipe {
    client: TcpStream,
    server: TcpStream,
    is_dead: AtomicBool,
}

impl Pipe {
    fn close(&self) {
        let _ = (self.client.shutdown(Shutdown::Both), self.server.shutdown(Shutdown::Both));
    }
}

struct Path {
    target: SocketAddr,
    pipes: Vec<Weak<Pipe>>,
    fault: Option<(Fault, Instant)>,
    is_dropped: bool,
}

impl Path {
    fn fault(&self) -> Option<Fault> {
        self.fault.filter(|(_, until)| Instant::now() < *until).map(|(fault, _)| fault)
    }

    fn inject(&mut self, fault: Fault, lasts: Duration) {
        self.fault = Some((fault, Instant::now() + lasts));
        self.pipes.retain(|pipe| pipe.strong_count() > 0);
        for pipe in self.pipes.iter().filter_map(Weak::upgrade) {
            match fault {
                Fault::Cut => pipe.close(),
                Fault::BlackHole => pipe.is_dead.store(true, Ordering::Relaxed),
                Fault::Stall => {}
            }
        }
    }
}

struct Shared {
    path: Mutex<Path>,
    policy: Mutex<Policy>,
}

/// One client's path to a server. Dropping it closes everything.
pub struct Proxy {
    address: SocketAddr,
    shared: Arc<Shared>,
}

impl Proxy {
    pub fn new(target: SocketAddr) -> Self {
        Self::with_policy(target, |_| None)
    }

    /// `policy` is shown every chunk of a live connection before it passes.
    pub fn with_policy(
        target: SocketAddr,
        policy: impl FnMut(&Chunk<'_>) -> Option<Strike> + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let path = Mutex::new(Path { target, pipes: Vec::new(), fault: None, is_dropped: false });
        let shared = Arc::new(Shared { path, policy: Mutex::new(Box::new(policy)) });
        let proxy = Self { address: listener.local_addr().unwrap(), shared: Arc::clone(&shared) };
        thread::spawn(move || accept(&listener, &shared));
        proxy
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn inject(&self, fault: Fault, lasts: Duration) {
        self.shared.path.lock().unwrap().inject(fault, lasts);
    }

    /// Ends the fault early.
    pub fn restore(&self) {
        self.shared.path.lock().unwrap().fault = None;
    }

    /// Sends new connections elsewhere.
    pub fn retarget(&self, target: SocketAddr) {
        self.shared.path.lock().unwrap().target = target;
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        if let Ok(mut path) = self.shared.path.lock() {
            path.is_dropped = true;
            path.inject(Fault::Cut, Duration::ZERO);
        }
        // This wakes the thread that waits in `accept`.
        let _ = TcpStream::connect(self.address);
    }
}

fn accept(listener: &TcpListener, shared: &Arc<Shared>) {
    for client in listener.incoming().flatten() {
        let mut path = shared.path.lock().unwrap();
        if path.is_dropped {
            return;
        }
        let fault = path.fault();
        let Some(Ok(server)) = (fault != Some(Fault::Cut)).then(|| TcpStream::connect(path.target)) else {
            continue;
        };
        let _ = (client.set_nodelay(true), server.set_nodelay(true));
        let pipe =
            Arc::new(Pipe { client, server, is_dead: AtomicBool::new(fault == Some(Fault::BlackHole)) });
        path.pipes.push(Arc::downgrade(&pipe));
        for direction in [Direction::ToServer, Direction::ToClient] {
            let (pipe, shared) = (Arc::clone(&pipe), Arc::clone(shared));
            thread::spawn(move || pump(&pipe, direction, &shared));
        }
    }
}

fn pump(pipe: &Pipe, direction: Direction, shared: &Shared) {
    let (mut from, mut to) = match direction {
        Direction::ToServer => (&pipe.client, &pipe.server),
        Direction::ToClient => (&pipe.server, &pipe.client),
    };
    let is_alive = || !pipe.is_dead.load(Ordering::Relaxed);
    let mut pass = |bytes: &[u8]| {
        while shared.path.lock().unwrap().fault() == Some(Fault::Stall) {
            thread::sleep(Duration::from_millis(2));
        }
        // If the write fails, the other direction finds the connection closed.
        let _ = is_alive() && to.write_all(bytes).is_ok();
    };
    let (mut buffer, mut offset) = (vec![0; 16 << 10], 0);
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        let mut bytes = &buffer[..length];
        let chunk = Chunk { direction, offset, bytes };
        if let Some(strike) = is_alive().then(|| shared.policy.lock().unwrap()(&chunk)).flatten() {
            pass(bytes.split_off(..strike.after_bytes).unwrap());
            shared.path.lock().unwrap().inject(strike.fault, strike.lasts);
        }
        pass(bytes);
        offset += length;
    }
    if is_alive() {
        pipe.close();
    }
}
