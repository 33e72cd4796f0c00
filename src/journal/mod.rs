//! The durable record of a game, and recovery from it.
