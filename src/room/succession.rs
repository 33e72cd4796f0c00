//! What the room's next game is made of.

use crate::game::{Game, Library, Plan, Rules};

#[derive(Debug)]
pub(super) struct Succession {
    library: Library,
    /// What every new lobby is for, unless `plan_once` says otherwise.
    plan: Plan,
    plan_once: Option<Plan>,
    seeds: fastrand::Rng,
}

impl Succession {
    pub(super) fn new(library: Library, plan: Plan, seed: u64) -> Self {
        Self { library, plan, plan_once: None, seeds: fastrand::Rng::with_seed(seed) }
    }

    pub(super) fn set_plan(&mut self, plan: Plan) {
        self.plan = plan;
    }

    /// For the next game alone.
    pub(super) fn set_plan_once(&mut self, plan: Plan) {
        self.plan_once = Some(plan);
    }

    pub(super) fn next_game(&mut self, rules: &Rules) -> Game {
        let plan = self.plan_once.take().unwrap_or_else(|| self.plan.clone());
        Game::new(rules.clone(), self.library.clone(), plan, self.seeds.u64(..))
    }
}
