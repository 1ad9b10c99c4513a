//! The fields that a [`Cell`] may stand for, and the errors for a cell of the wrong type.

use smol_str::SmolStr;

use super::cell::Cell;
use crate::calendar::{Day, completed_years};
use crate::clinic_queue::Desk;
use crate::clock::checked_minutes;
use crate::error::{Error, Result, refusal};
use crate::lifeboat::fields;
use crate::memory::shared_str;
use crate::sbc::{checked_deaths, checked_shock};
use crate::text::{check_length, dates, label, numbers, trim};

impl Cell<'_> {
    #[inline]
    pub fn date(self, what: &str) -> Result<Day> {
        match self {
            Self::Date(day) => Ok(day),
            Self::Text(text) => dates::parse(text, what),
            Self::Integer(_) | Self::Float(_) => Err(self.wrong_type(
                what,
                "a date, or a string such as \"21/10/2011\" or \"20111021\" (read a column of \
                 digits with dtype=str)",
            )),
            _ => {
                Err(self.missing_or_wrong_type(what, "a date, or a string such as \"21/10/2011\""))
            }
        }
    }

    #[inline]
    pub fn birth(self) -> Result<Day> {
        self.date("birth date")
    }

    pub fn label(self, what: &str) -> Result<SmolStr> {
        match self {
            Self::Text(text) => shared_str(label(text, what)?),
            _ => Err(self.missing_or_wrong_type(what, "a string")),
        }
    }

    /// A patient need not have a name.
    pub fn optional_name(self) -> Result<Option<SmolStr>> {
        match self {
            Self::Missing => Ok(None),
            _ => self.label("name").map(Some),
        }
    }

    /// In a column, an empty text is no name either.
    pub fn name_in_column(self) -> Result<Option<SmolStr>> {
        match self {
            Self::Text(text) if trim(text).is_empty() => Ok(None),
            _ => self.optional_name(),
        }
    }

    /// The desk that someone is called to. A blank is none.
    pub fn desk(self) -> Result<Option<Desk>> {
        match self {
            _ if self.is_blank() => Ok(None),
            Self::Integer(number) => Ok(Some(Desk::Number(number))),
            // pandas makes floats of whole numbers that have a gap among them.
            Self::Float(number) if number == number as i64 as f64 => {
                Ok(Some(Desk::Number(number as i64)))
            }
            Self::Text(_) => Ok(Some(Desk::Name(self.label("desk")?))),
            _ => Err(self.wrong_type("desk", "a whole number or a name")),
        }
    }

    pub fn is_woman(self) -> Result<bool> {
        match self {
            Self::Text(text) => fields::is_woman(trimmed_field(text)?),
            _ => Err(self.missing_or_wrong_type("sex", "\"F\" or \"M\"")),
        }
    }

    pub fn is_yes(self, what: &str) -> Result<bool> {
        match self {
            Self::Flag(flag) => Ok(flag),
            Self::Text(text) => fields::is_yes(trimmed_field(text)?, what),
            Self::Integer(number) => fields::is_yes(&number.to_string(), what),
            Self::Float(number) => fields::is_yes(&number.to_string(), what),
            _ => Err(self.missing_or_wrong_type(&format!("{what} field"), "True or False")),
        }
    }

    pub fn age(self) -> Result<u8> {
        completed_years(self.number("age")?)
    }

    pub fn shock(self) -> Result<f64> {
        checked_shock(self.number("shock")?)
    }

    pub fn deaths(self) -> Result<u64> {
        let what = "number of deaths";
        match self {
            Self::Integer(deaths) => checked_deaths(deaths.into()),
            Self::Float(deaths) if deaths.trunc() == deaths => checked_deaths(deaths as i128),
            Self::Float(deaths) => Err(refusal!("the {what} {deaths} is not a whole number")),
            Self::Text(text) => numbers::whole(trimmed_field(text)?, what),
            _ => Err(self.missing_or_wrong_type(what, "a whole number")),
        }
    }

    /// Reads a number of desks, which must be at least `fewest`. Infinity is the largest integer.
    pub fn desks(self, fewest: i64) -> Result<i64> {
        let desks = self.integer("number of desks")?;
        if desks < fewest {
            return Err(refusal!("the number of desks must be at least {fewest}"));
        }
        Ok(desks)
    }

    pub fn minutes(self, what: &str) -> Result<f64> {
        checked_minutes(self.number(what)?, what)
    }

    /// Reads an integer argument. One beyond 64 bits comes out as the nearest that fits.
    pub fn integer(self, what: &str) -> Result<i64> {
        match self {
            Self::Integer(number) => Ok(number),
            Self::Float(huge) if huge.abs() >= i64::MAX as f64 => Ok(huge as i64),
            _ => Err(self.wrong_type(what, "an integer")),
        }
    }

    /// Refuses text for an argument that is a number. Only a column may hold numbers as text.
    pub fn not_text(self, what: &str) -> Result<Self> {
        match self {
            Self::Text(_) => Err(self.wrong_type(what, "a number")),
            _ => Ok(self),
        }
    }

    #[inline(always)]
    pub fn number(self, what: &str) -> Result<f64> {
        match self {
            Self::Integer(number) => Ok(number as f64),
            Self::Float(number) => Ok(number),
            Self::Text(text) => numbers::decimal(trimmed_field(text)?, what),
            _ => Err(self.missing_or_wrong_type(what, "a number")),
        }
    }

    #[cold]
    fn missing_or_wrong_type(self, what: &str, expected: &str) -> Error {
        match self {
            Self::Missing => refusal!("the {what} is missing"),
            _ => self.wrong_type(what, expected),
        }
    }

    #[cold]
    fn wrong_type(self, what: &str, expected: &str) -> Error {
        let found = match self {
            Self::Missing => "a missing value",
            Self::Text(_) => "str",
            Self::Integer(_) => "int",
            Self::Float(_) => "float",
            Self::Flag(_) => "bool",
            Self::Date(_) => "date",
            Self::Other(name) => name,
        };
        Error::wrong_type(format_args!("the {what} must be {expected}, not {found}"))
    }
}

/// Trims the text, and holds it to the limit that a field has in an input file.
fn trimmed_field(text: &str) -> Result<&str> {
    let text = trim(text);
    check_length(text).map(|()| text)
}
