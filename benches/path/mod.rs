//! IP paths with delay, loss and thin lines, so that the kernel's own TCP meets them.
//!
//! The benchmark runs in a network namespace of its own, and each server in a further one. Nothing leaves them.
//!
//! ```text
//! links and games ── near0 ═ left0 ──[ this program ]── right0 ═ far0 ── server
//! ```

#![allow(dead_code, reason = "each benchmark takes what it needs")]

mod programs;

use std::io::{BufRead, BufReader, Read};
use std::net::Ipv4Addr;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

pub use programs::{Build, GameFolder, town_of_size};
use socket2::{Domain, Protocol, Socket, Type};

const IS_INSIDE: &str = "BENCHMARK_HAS_OWN_NETWORK";
const ETHERNET_HEADER_BYTES: usize = 14;
const EVERY_PROTOCOL: u16 = 3;
/// A sleep lasts up to this much too long, which would add to the ping.
const SLEEP_OVERSHOOT: Duration = Duration::from_micros(250);

/// Starts the program again in new namespaces. They and all their processes end with it.
pub fn leave_the_network() {
    if std::env::var_os(IS_INSIDE).is_none() {
        let mut unshare = Command::new("unshare");
        unshare.args(["--map-root-user", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"]);
        let error = unshare.args(std::env::args_os()).env(IS_INSIDE, "1").exec();
        panic!("cannot run unshare: {error}");
    }
    shell(Command::new("sh"), "ip link set lo up");
}

fn shell(mut sh: Command, script: &str) {
    let status = sh.args(["-ec", &format!("PATH=$PATH:/usr/sbin; {script}")]).status().unwrap();
    assert!(status.success(), "failed: {script}");
}

/// One direction of a path.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    pub delay: Duration,
    /// The share of packets that vanish.
    pub loss: f64,
    pub kilobits_per_second: Option<u32>,
    pub queue_bytes: usize,
    /// Larger packets vanish.
    pub packet_bytes_max: usize,
    /// Counts the IP packets that have passed.
    pub carried_bytes: usize,
}

/// The server's machine.
pub struct Site {
    /// Keeps the namespace until its input ends.
    holder: Child,
}

impl Site {
    pub fn new() -> Self {
        let mut unshare = Command::new("unshare");
        unshare.args(["--net", "sh", "-c", "echo; exec cat"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut site = Self { holder: unshare.spawn().unwrap() };
        BufReader::new(site.holder.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        shell(site.command("sh"), "ip link set lo up");
        site
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["--net", "--target", &self.holder.id().to_string()]).arg(program);
        command
    }

    /// A faultless path to it, with this round trip.
    pub fn path(&self, round_trip: Duration) -> Path {
        static PATHS: AtomicU8 = AtomicU8::new(0);
        let (n, holder) = (PATHS.fetch_add(1, Ordering::Relaxed), self.holder.id());
        // Without `gso_max_segs` TCP would hand over many segments as one packet.
        let near = format!(
            "ip link add near{n} gso_max_segs 1 type veth peer name left{n}
             ip link add far{n} gso_max_segs 1 type veth peer name right{n}
             ip link set far{n} netns {holder}
             ip link set left{n} arp off up
             ip link set right{n} arp off up
             ip address add 198.18.{n}.2/24 dev near{n}
             ip link set near{n} up"
        );
        shell(Command::new("sh"), &near);
        shell(
            self.command("sh"),
            &format!("ip address add 198.18.{n}.1/24 dev far{n}; ip link set far{n} up"),
        );
        let way = Way {
            delay: round_trip / 2,
            loss: 0.0,
            kilobits_per_second: None,
            queue_bytes: 64_000,
            packet_bytes_max: 1500,
            carried_bytes: 0,
        };
        let [up, down] = [way; 2].map(|way| Arc::new(Mutex::new(way)));
        let [left, right] = [format!("left{n}"), format!("right{n}")].map(|name| Arc::new(tap(&name)));
        carry(Arc::clone(&left), Arc::clone(&right), Arc::clone(&up));
        carry(right, left, Arc::clone(&down));
        Path { server: Ipv4Addr::new(198, 18, n, 1), up, down }
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.holder.wait();
    }
}

pub struct Path {
    /// The site's address by this path.
    pub server: Ipv4Addr,
    up: Arc<Mutex<Way>>,
    down: Arc<Mutex<Way>>,
}

impl Path {
    /// Towards the server.
    pub fn up<T>(&self, change: impl FnOnce(&mut Way) -> T) -> T {
        change(&mut self.up.lock().unwrap())
    }

    pub fn down<T>(&self, change: impl FnOnce(&mut Way) -> T) -> T {
        change(&mut self.down.lock().unwrap())
    }

    pub fn set_loss(&self, loss: f64) {
        self.up(|way| way.loss = loss);
        self.down(|way| way.loss = loss);
    }
}

/// Reads and writes the whole frames of an interface.
fn tap(name: &str) -> Socket {
    let protocol = Protocol::from(i32::from(EVERY_PROTOCOL.to_be()));
    let mut interfaces = nix::ifaddrs::getifaddrs().unwrap().filter(|it| it.interface_name == name);
    let address = interfaces.find_map(|it| it.address?.as_link_addr().copied()).unwrap();
    let socket = Socket::new(Domain::PACKET, Type::RAW, Some(protocol)).unwrap();
    nix::sys::socket::bind(socket.as_raw_fd(), &address).unwrap();
    socket
}

fn carry(from: Arc<Socket>, to: Arc<Socket>, way: Arc<Mutex<Way>>) {
    let (queue, due) = mpsc::channel::<(Instant, Vec<u8>)>();
    thread::spawn(move || {
        for (time, frame) in due {
            thread::sleep(time.saturating_duration_since(Instant::now() + SLEEP_OVERSHOOT));
            while Instant::now() < time {
                thread::yield_now();
            }
            let _ = to.send(&frame);
        }
    });
    thread::spawn(move || {
        let (mut buffer, mut free_at, mut random) =
            ([0; 2048], Instant::now(), fastrand::Rng::with_seed(1400));
        while let Ok(length) = (&*from).read(&mut buffer) {
            let (now, mut frame, mut way) = (Instant::now(), buffer[..length].to_vec(), way.lock().unwrap());
            let (ethernet, packet) = frame.split_at_mut(ETHERNET_HEADER_BYTES);
            let is_arp = ethernet.ends_with(&[8, 6]);
            if !is_arp {
                let time_of = |bytes: usize| match way.kilobits_per_second {
                    Some(rate) => Duration::from_millis(8 * bytes as u64) / rate,
                    None => Duration::ZERO,
                };
                let is_tcp = ethernet.ends_with(&[8, 0]) && packet[9] == 6;
                let is_full = free_at > now + time_of(way.queue_bytes);
                if !is_tcp || is_full || packet.len() > way.packet_bytes_max || random.f64() < way.loss {
                    continue;
                }
                free_at = free_at.max(now) + time_of(packet.len());
                way.carried_bytes += packet.len();
                fill_in_checksum(packet);
            }
            queue.send((if is_arp { now } else { free_at + way.delay }, frame)).unwrap();
        }
    });
}

/// The kernel leaves TCP's to the network card, with the sum of the pseudo-header in its place.
fn fill_in_checksum(packet: &mut [u8]) {
    let header_bytes = usize::from(packet[0] & 0xF) * 4;
    let segment = &mut packet[header_bytes..];
    let word = |pair: &[u8]| u32::from(pair[0]) << 8 | u32::from(pair.get(1).copied().unwrap_or(0));
    let mut sum: u32 = segment.chunks(2).map(word).sum();
    while sum > 0xFFFF {
        sum = (sum & 0xFFFF) + (sum >> 16);
    }
    segment[16..18].copy_from_slice(&(!(sum as u16)).to_be_bytes());
}
