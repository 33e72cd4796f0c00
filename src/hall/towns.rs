//! Which towns there are to choose from, and whose file is played: the server's or a player's.

use std::fmt::Debug;

use crate::admin::command::{Role, quote};
use crate::game::{CatalogOrigin, Game, Town};
use crate::language::{Phrase, phrase};
use crate::wire::text;

/// The built-in town, which fits no catalog but the built-in one.
pub(super) const DEMO_TOWN: &str = "DEMO";

/// The towns that the operator has given the server.
pub trait Towns: Debug + Send + Sync {
    fn names(&self) -> Vec<String>;

    /// The town of this name, checked. It has no file if the players' links are to supply one.
    fn find(&self, name: &str) -> Result<Town, Phrase>;
}

/// For a server that leaves every town to the players' links.
#[derive(Debug)]
#[cfg(feature = "internals")]
pub struct NoTowns;

#[cfg(feature = "internals")]
impl Towns for NoTowns {
    fn names(&self) -> Vec<String> {
        Vec::new()
    }

    fn find(&self, name: &str) -> Result<Town, Phrase> {
        Ok(Town { name: name.to_owned(), file: None })
    }
}

/// The server's towns and those of the players' links.
pub(super) fn list(own: Vec<String>, askers: &[String], game: &Game) -> Vec<String> {
    let mut towns = own;
    // Whoever has towns of their own has the game, which cannot play the demo's.
    towns.retain(|town| {
        town != DEMO_TOWN || game.catalog_origin() == CatalogOrigin::Demo && askers.is_empty()
    });
    towns.extend(game.towns_of_players().map(str::to_owned).chain(askers.iter().cloned()));
    towns.iter_mut().for_each(|town| *town = text::printable(town));
    towns.sort_by_key(|town| town.to_lowercase());
    towns.dedup_by_key(|town| town.to_lowercase());
    towns
}

/// The server's own file wins over a player's.
pub(super) fn choose(
    name: &str,
    role: Role,
    own: &dyn Towns,
    askers: &[String],
    game: &Game,
) -> Result<Town, Phrase> {
    let mut of_players = game.towns_of_players().chain(askers.iter().map(String::as_str));
    let of_a_player = of_players.find(|town| town.eq_ignore_ascii_case(name));
    match (own.find(&text::printable(name)), of_a_player) {
        (Ok(town), _) if town.file.is_some() => Ok(town),
        (_, Some(name)) => Ok(Town { name: name.to_owned(), file: None }),
        // An operator may choose before the player who has the town has come.
        (Ok(town), None) if role == Role::Operator => Ok(town),
        (Ok(_), None) => Err(phrase!("reply-no-town", name = quote(name))),
        (Err(cause), None) => Err(cause),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Library, Plan, Rules};

    #[test]
    fn the_demo_town_is_not_listed_to_one_who_has_the_game() {
        let library = Library {
            catalog: crate::demo::catalog(),
            origin: CatalogOrigin::Demo,
            offices: Default::default(),
        };
        let game = Game::new(Rules::default(), library, Plan::Upload, 0);
        let listed = |askers: &[String]| list(vec![DEMO_TOWN.to_owned()], askers, &game);
        assert_eq!([listed(&[]), listed(&["ULM".to_owned()])], [[DEMO_TOWN], ["ULM"]]);
    }
}
