//! Answers to Steam's server queries (A2S).

/// When Steam queries are answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum QueryServe {
    /// In the lobby too.
    #[default]
    Always,
    /// Only while a game runs.
    Playing,
    /// The port is not opened.
    Never,
}
