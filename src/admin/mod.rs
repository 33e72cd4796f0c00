//! RCON, the status page and metrics.
