//! A scripted player.
