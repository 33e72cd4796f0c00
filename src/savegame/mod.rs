//! Town and save streams to a world, and back.
