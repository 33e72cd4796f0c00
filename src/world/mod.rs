//! The server's mirror of the game's world.
