//! The rules of the world, through the jump table.

mod fixtures;
