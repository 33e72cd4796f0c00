//! A sentence that is not yet worded.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use fluent_bundle::{FluentArgs, FluentValue};

use super::{File, Language};

/// `phrase!("link-welcome", server = name)`. A bare `name` is short for `name = name`.
///
/// A test holds each use against the catalogue, so the id is a literal.
macro_rules! phrase {
    ($id:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::language::Phrase::new($id)
            $(.with(stringify!($name), $crate::language::phrase!(@value $name $($value)?)))*
    };
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}
pub(crate) use phrase;

/// A message of the catalogue with its arguments. It prints in English, for the log and the operator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase(Content);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Content {
    Message { id: &'static str, arguments: Vec<(&'static str, Value)> },
    Verbatim(String),
    Joined { parts: Vec<Phrase>, separator: &'static str },
    Sentence(Box<Phrase>),
}

impl Phrase {
    pub fn new(id: &'static str) -> Self {
        Self(Content::Message { id, arguments: Vec::new() })
    }

    /// Words that are somebody else's, such as the operator's, and the same for every reader.
    pub fn verbatim(text: impl fmt::Display) -> Self {
        Self(Content::Verbatim(text.to_string()))
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &'static str) -> Self {
        Self(Content::Joined { parts: parts.into_iter().collect(), separator })
    }

    /// With a capital and a full stop, which a server's reasons often lack.
    #[cfg(feature = "link")]
    pub fn to_sentence(&self) -> Self {
        Self(Content::Sentence(Box::new(self.clone())))
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        if let Content::Message { arguments, .. } = &mut self.0 {
            arguments.push((name, value.into()));
        }
        self
    }

    /// The same with every name, address and foreign text left out. Numbers and the system's errors stay.
    #[cfg(feature = "link")]
    pub fn without_names(&self) -> Self {
        const GAP: &str = "…";
        let hide = |value: &Value| match value {
            Value::Verbatim(text) if !matches!(text.as_str(), "yes" | "no") => GAP.into(),
            Value::Phrase(phrase) => phrase.without_names().into(),
            kept => kept.clone(),
        };
        match &self.0 {
            Content::Message { id: "cause-system", .. } => self.clone(),
            Content::Message { id, arguments } => {
                arguments.iter().fold(Self::new(id), |phrase, (name, value)| phrase.with(name, hide(value)))
            }
            Content::Verbatim(_) => Self::verbatim(GAP),
            Content::Sentence(phrase) => phrase.without_names().to_sentence(),
            Content::Joined { parts, separator } => {
                Self(Content::Joined { parts: parts.iter().map(Self::without_names).collect(), separator })
            }
        }
    }

    pub fn word(&self, language: Language) -> String {
        let (id, arguments) = match &self.0 {
            Content::Message { id, arguments } => (*id, arguments),
            Content::Verbatim(text) => return text.clone(),
            Content::Sentence(phrase) => return sentence_of(&phrase.word(language)),
            Content::Joined { parts, separator } => {
                return Vec::from_iter(parts.iter().map(|part| part.word(language))).join(separator);
            }
        };
        let arguments: FluentArgs<'_> =
            arguments.iter().map(|(name, value)| (*name, value.word(language))).collect();
        let worded = File::of(id).and_then(|file| file.word(language, id, &arguments));
        debug_assert!(worded.is_some(), "{self:?} cannot be worded in {language:?}");
        worded.unwrap_or_else(|| id.to_owned())
    }
}

fn sentence_of(words: &str) -> String {
    let mut letters = words.chars();
    let capital = letters.next().into_iter().flat_map(char::to_uppercase);
    let stop = Some('.').filter(|_| !words.is_empty() && !words.ends_with(['.', '!', '?', '…']));
    capital.chain(letters).chain(stop).collect()
}

/// The system's own words, unless the catalogue has better ones for the error's kind.
impl From<&io::Error> for Phrase {
    fn from(error: &io::Error) -> Self {
        phrase!("cause-system", kind = format!("{:?}", error.kind()), text = error.to_string())
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.word(Language::English))
    }
}

/// An argument of a [`Phrase`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// The same in every language, as a name is.
    Verbatim(String),
    /// Selects a plural form.
    Number(i64),
    Phrase(Phrase),
}

impl Value {
    fn word(&self, language: Language) -> FluentValue<'_> {
        match self {
            Self::Verbatim(text) => text.as_str().into(),
            Self::Number(number) => number.into(),
            Self::Phrase(phrase) => phrase.word(language).into(),
        }
    }
}

macro_rules! values {
    ($($($from:ty),+ => |$value:ident| $made:expr;)+) => {$($(
        impl From<$from> for Value {
            fn from($value: $from) -> Self {
                $made
            }
        }
    )+)+};
}

values! {
    String => |text| Self::Verbatim(text);
    &str, &String => |text| Self::Verbatim(text.to_owned());
    &Path, &PathBuf => |path| Self::Verbatim(path.display().to_string());
    bool => |is_so| Self::Verbatim(if is_so { "yes" } else { "no" }.to_owned());
    i64 => |number| Self::Number(number);
    u8, u16, u32, i32 => |number| Self::Number(number.into());
    u64, usize => |number| Self::Number(number.try_into().unwrap_or(i64::MAX));
    &u8, &u32, &u64, &usize, &bool => |value| Self::from(*value);
    Phrase => |phrase| Self::Phrase(phrase);
    &io::Error => |error| Self::Phrase(error.into());
    io::Error => |error| Self::from(&error);
    io::ErrorKind => |kind| Self::from(io::Error::from(kind));
    &Phrase => |phrase| Self::Phrase(phrase.clone());
}
