//! Frames straight into the guards and handlers, with a client's mirror beside the server's world.

use gildehall::commands::{self, Registers, Seeds};
use gildehall::wire::GameTime;

use crate::input::{Input, frame_step};
use crate::{checks, samples};

const EXECUTE: u8 = 0;
const GUARD: u8 = 1;
/// Runs the frame until tables fill up.
const REPEAT: u8 = 2;
const NEXT_DAY: u8 = 3;

pub fn run(input: &[u8]) {
    let mut input = Input::new(input);
    let (mut world, mut mirror) = (samples::WORLD.clone(), samples::WORLD.clone());
    let (mut registers, mut mirrored) = (Registers::default(), Registers::default());
    let mut seeds = Seeds::new(0);
    let mut repeats_left = 1000;
    while let Some(step) = input.step() {
        let request = input.frame();
        let times = match step % 8 {
            GUARD => {
                let _ = commands::guard(&world, &registers, &mut { request });
                0
            }
            REPEAT => usize::from(step).pow(2).div_ceil(64).min(repeats_left),
            NEXT_DAY => {
                let morning = GameTime::morning_of(step.into());
                [&mut world, &mut mirror].into_iter().for_each(|world| world.set_clock(morning));
                1
            }
            _ => 1,
        };
        repeats_left = repeats_left.saturating_sub(times);
        for mut frame in std::iter::repeat_n(request, times) {
            let outcome = commands::execute(&mut world, &mut registers, &mut seeds, &mut frame);
            let replayed = commands::replay(&mut mirror, &mut mirrored, &frame);
            assert_eq!((replayed.outcome.is_ok(), replayed.stamp), (outcome.is_ok(), None), "{request:?}");
        }
    }
    assert_eq!((&world, registers), (&mirror, mirrored));
    checks::world(&world);
}

pub fn seeds() -> Vec<Vec<u8>> {
    let guarded = |frame| [frame_step(GUARD, frame), frame_step(EXECUTE, frame)].concat();
    let runs = samples::COMMANDS.chunks(8).map(|run| run.iter().flat_map(|&frame| guarded(frame)).collect());
    samples::COMMANDS.iter().map(|&frame| guarded(frame)).chain(runs).collect()
}
