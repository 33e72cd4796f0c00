//! game.ini, the environment and flags to one validated set of settings.
