//! Errors with a position, and the wording that their messages share.

use std::collections::TryReserveError;
use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, PartialEq)]
pub enum Error {
    /// A value that the rules do not allow.
    Input(Box<Refusal>),
    /// A value of a kind that cannot stand where it was given.
    Type(Box<Refusal>),
    Interrupted,
    OutOfMemory,
}

/// Why a value was refused, and where it stands if that is known.
#[derive(Debug, PartialEq)]
pub struct Refusal {
    pub location: Option<Location>,
    pub message: String,
    /// The rows, besides the one in `location`, that fail the same check.
    pub other_rows: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Location {
    /// A line of a text, counted from 1.
    Line(usize),
    /// A row of a column, counted from 0.
    Row(usize),
}

/// An [`Error::Input`] with a formatted message and no location yet.
macro_rules! refusal {
    ($($message:tt)*) => { $crate::error::Error::input(format_args!($($message)*)) };
}
pub(crate) use refusal;

impl Error {
    #[cold]
    pub fn input(message: fmt::Arguments) -> Self {
        Self::Input(Refusal::without_location(message))
    }

    #[cold]
    pub fn wrong_type(message: fmt::Arguments) -> Self {
        Self::Type(Refusal::without_location(message))
    }

    /// Says where the error is, unless that is already known.
    #[cold]
    pub fn at(mut self, location: Location) -> Self {
        if let Self::Input(refusal) | Self::Type(refusal) = &mut self {
            refusal.location.get_or_insert(location);
        }
        self
    }

    /// Whether both refuse a value, or both refuse a type.
    pub fn is_like(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Input(_), Self::Input(_)) | (Self::Type(_), Self::Type(_)))
    }

    /// Notes more rows that fail the same check.
    #[cold]
    pub fn also_at(mut self, rows: impl Iterator<Item = usize>) -> Self {
        let (Self::Input(refusal) | Self::Type(refusal)) = &mut self else { return self };
        for row in rows {
            if refusal.other_rows.try_reserve(1).is_err() {
                return Self::OutOfMemory;
            }
            refusal.other_rows.push(row);
        }
        self
    }

    /// Renumbers the rows that the error names.
    #[cold]
    pub fn with_rows_as(mut self, number: impl Fn(usize) -> usize) -> Self {
        if let Self::Input(refusal) | Self::Type(refusal) = &mut self
            && let Some(Location::Row(row)) = &mut refusal.location
        {
            for row in refusal.other_rows.iter_mut().chain([row]) {
                *row = number(*row);
            }
        }
        self
    }

    /// Adds advice that only the caller can give.
    #[cold]
    pub fn hint(mut self, advice: fmt::Arguments) -> Self {
        if let Self::Input(refusal) = &mut self {
            refusal.message += &format!("; {advice}");
        }
        self
    }
}

impl Refusal {
    fn without_location(message: fmt::Arguments) -> Box<Self> {
        Box::new(Self { location: None, message: message.to_string(), other_rows: Vec::new() })
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.location {
            Some(Location::Line(line)) => write!(f, "line {line}: {}", self.message),
            Some(Location::Row(row)) => write!(f, "row {row}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}

/// A user's text as a message shows it: quoted, cut short, anything invisible escaped.
pub fn shown(value: &str) -> String {
    const LONGEST: usize = 40;
    let mut quoted = String::from('"');
    for (count, character) in value.chars().enumerate() {
        if count == LONGEST {
            quoted.push_str("...");
            break;
        }
        match character {
            '"' | '\'' | '\\' => quoted.push(character),
            _ => quoted.extend(character.escape_debug()),
        }
    }
    quoted + "\""
}

/// A count and its noun, as in "1 person" or "2 people".
pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// Gives the fault of the first bad row, if there is one, and says how many more rows are bad.
pub fn refuse_any<T: Copy>(
    values: &[T],
    is_bad: impl Fn(usize, T) -> bool,
    fault: impl FnOnce(usize) -> Error,
) -> Result<()> {
    let mut bad_rows = (0..values.len()).filter(|&row| is_bad(row, values[row]));
    let Some(row) = bad_rows.next() else { return Ok(()) };
    let mut error = fault(row).at(Location::Row(row)).also_at(bad_rows);
    if let Error::Input(refusal) = &mut error
        && !refusal.other_rows.is_empty()
    {
        refusal.message += &format!(" (and so in {} more)", with_commas(refusal.other_rows.len()));
    }
    Err(error)
}

/// Writes 1234567 as `1,234,567`.
fn with_commas(count: usize) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", with_commas(count / 1000), count % 1000)
    }
}
