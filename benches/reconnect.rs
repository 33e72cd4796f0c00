//! The time from a restored path to flowing frames: `cargo bench --bench reconnect`.
//!
//! A game behind a link asks the server a question while the path is down. The clock runs from the
//! moment at which the path is back until the game has the answer.

#[cfg(unix)]
#[path = "../tests/server/support/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
mod support;

#[cfg(unix)]
fn main() {
    use std::thread;
    use std::time::{Duration, Instant};

    use gildehall::wire::Frame;
    use gildehall::wire::lobby::LobbyCommand;
    use support::{Client, Fault, PATIENCE, Proxy, TestLink};

    const RUNS: u32 = 9;

    let measure = |fault: Fault, outage: Duration| {
        let (_state, server) = support::start(|_| {});
        server.start_session();
        let proxy = Proxy::new(server.game_addr());
        let link = TestLink::in_lobby(proxy.address(), |_| {});
        let mut game = Client::join(link.address(), "Ann");
        let mut times: Vec<Duration> = (0..RUNS)
            .map(|run| {
                proxy.inject(fault, PATIENCE);
                game.send(LobbyCommand::LIST.to_frame());
                // The runs end at different points between two dials.
                thread::sleep(outage + Duration::from_millis(250) * run / RUNS);
                proxy.restore();
                let restored = Instant::now();
                game.until(Frame::is_answer);
                restored.elapsed()
            })
            .collect();
        times.sort();
        let [median, worst] = [times.len() / 2, times.len() - 1].map(|rank| times[rank].as_millis());
        format!("| {fault:?} | {:.1} s | {median} ms | {worst} ms |", outage.as_secs_f32())
    };

    println!("| Fault | Lasting | Median | Worst of {RUNS} |\n|---|---|---|---|");
    thread::scope(|scope| {
        let cases = [Fault::Cut, Fault::Stall, Fault::BlackHole].map(|fault| {
            [0, 600, 2000, 8000]
                .map(|millis| scope.spawn(move || measure(fault, Duration::from_millis(millis))))
        });
        cases.into_iter().flatten().for_each(|case| println!("{}", case.join().unwrap()));
    });
}

#[cfg(not(unix))]
fn main() {
    eprintln!("the server runs on Unix only");
}
