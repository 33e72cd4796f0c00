//! Steam server queries (a2s.md, part 1).
