//! The jump table: for each type byte a name, a guard and a handler.
