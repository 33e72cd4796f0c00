//! The core with virtual time: game, session and journal.
