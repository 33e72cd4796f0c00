//! The helper on a player's PC that keeps the game's socket open.
