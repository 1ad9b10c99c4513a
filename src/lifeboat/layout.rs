//! How a table of people is laid out: its separator, its header, and which column is which.

use std::borrow::Cow;

use super::header::{self, FIELDS, is_header, is_title};
use super::{Traits, fields};
use crate::error::{Result, counted, refusal, shown};
use crate::text::{LINE_ENDS, LineReader, Text, cells, is_padding, label, title_refusal, trim};

const SEPARATORS: [char; 3] = [';', '\t', ','];

#[derive(PartialEq)]
pub struct Layout {
    separator: char,
    /// The column of each of [`FIELDS`].
    columns: [usize; 5],
    /// How many columns a row may use.
    width: usize,
    /// How many columns on the left must stay empty.
    margin: usize,
}

impl Layout {
    pub const CANONICAL: Self =
        Self { separator: ';', columns: [0, 1, 2, 3, 4], width: 5, margin: 0 };

    /// Works out the layout from the top of the text, and leaves `lines` at the first person.
    pub fn read(text: &Text, lines: &mut LineReader) -> Result<Self> {
        let mut separators = SEPARATORS.to_vec();
        let mut title = None;
        loop {
            let before = lines.clone();
            let Some(line) = lines.read()? else { break };
            if let Some(declared) = declared_separator(line) {
                separators = vec![declared];
                continue;
            }
            let is_empty_row =
                line.chars().all(|c| c == '"' || separators.contains(&c) || is_padding(c));
            if is_empty_row {
                continue;
            }
            let Reading { layout, row, cells } =
                best_reading(lines.onward_from(line), &separators).map_err(text.at(line))?;
            lines.skip_row(line, row)?;
            if is_header(&cells) {
                return layout.with_header(&cells).map_err(text.at(row));
            }
            if is_title(&cells) {
                title.get_or_insert(row);
                continue;
            }
            if title.is_none() {
                // There is no header, so this row is a person, to be read again.
                *lines = before;
                return Ok(layout.after_margin(&cells));
            }
            break;
        }
        let Some(title) = title else { return Ok(Self::CANONICAL) };
        let expected = "a person (name;sex;age;doctor;programmer) or a header naming those fields";
        Err(text.at(title)(title_refusal(trim(title), expected)))
    }

    /// Splits the first row of `text` into `cells`, and returns it.
    pub fn split<'a>(&self, text: &'a str, cells: &mut Vec<Cow<'a, str>>) -> Result<&'a str> {
        cells::split(text, self.separator, cells)
    }

    /// The person in a row's cells; `None` for an empty row.
    pub fn person<'a>(
        &self,
        row: &str,
        cells: &'a [Cow<str>],
    ) -> Result<Option<(&'a str, Traits)>> {
        let used = used(cells);
        if used == 0 {
            return Ok(None);
        }
        if let Some(stray) = cells.iter().take(self.margin).find(|cell| !cell.is_empty()) {
            return Err(refusal!(
                "{} is in a column that the first row leaves empty",
                shown(stray)
            ));
        }
        if used > self.width || self.columns.iter().any(|&column| column >= cells.len()) {
            return Err(refusal!(
                "{} has {} where {} are needed, apart by {}: {}",
                shown(trim(row)),
                counted(used as u64, "field", "fields"),
                self.width,
                shown(&self.separator.to_string()),
                self.describe_fields(used)
            ));
        }
        let [name, sex, age, doctor, programmer] = self.columns.map(|column| &*cells[column]);
        let name = label(name, "name")?;
        let traits = Traits {
            woman: fields::is_woman(sex)?,
            age: fields::age(age)?,
            doctor: fields::is_yes(doctor, "doctor")?,
            programmer: fields::is_yes(programmer, "programmer")?,
        };
        Ok(Some((name, traits)))
    }

    /// Lists the fields in the order of their columns, for a row that has the wrong number.
    fn describe_fields(&self, used: usize) -> String {
        let mut names = Vec::new();
        for column in 0..self.width {
            if let Some(field) = self.columns.iter().position(|&other| other == column) {
                names.push(FIELDS[field][0]);
            }
        }
        let mut description = names.join(", ");
        if used > self.width {
            description += "; quote a field that holds the separator";
        }
        description
    }

    /// Moves the columns right, for a table with no header that does not start in the first column.
    fn after_margin(self, cells: &[Cow<str>]) -> Self {
        let empty = cells.iter().take_while(|cell| cell.is_empty()).count();
        let margin = empty.min(used(cells).saturating_sub(self.width));
        Self {
            columns: self.columns.map(|column| column + margin),
            width: self.width + margin,
            margin,
            ..self
        }
    }

    fn with_header(self, cells: &[Cow<str>]) -> Result<Self> {
        Ok(Self { columns: header::columns(cells)?, width: used(cells), ..self })
    }
}

/// The character in Excel's `sep=;` line.
fn declared_separator(row: &str) -> Option<char> {
    let row = row.trim_matches(|c| c == '"' || (c != '\t' && is_padding(c)));
    let mut declared = row.strip_prefix("sep=").or_else(|| row.strip_prefix("SEP="))?.chars();
    let separator = declared.next()?;
    // A spreadsheet may have saved the line again, with empty cells after it.
    declared.all(|c| c == separator).then_some(separator)
}

/// The first row of a text, as one separator splits it.
struct Reading<'a> {
    layout: Layout,
    row: &'a str,
    cells: Vec<Cow<'a, str>>,
}

/// How likely a separator is to be the right one. The fields are compared in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    is_accepted: bool,
    closes_a_quote_on_a_later_line: bool,
    /// Fields beyond a person's five count for nothing.
    fields: usize,
}

impl Merit {
    fn of(reading: &Result<Reading>) -> Self {
        match reading {
            Ok(Reading { layout, row, cells }) => Self {
                is_accepted: layout.person(row, cells).is_ok(),
                closes_a_quote_on_a_later_line: row.contains(LINE_ENDS),
                fields: cells.len().min(FIELDS.len()),
            },
            // An open quote hides how many fields there are, so its error beats too few of them.
            Err(_) => Self {
                is_accepted: false,
                closes_a_quote_on_a_later_line: false,
                fields: FIELDS.len(),
            },
        }
    }
}

/// Splits the first row by the separator with the most [`Merit`]. In a tie, the first listed wins.
fn best_reading<'a>(text: &'a str, separators: &[char]) -> Result<Reading<'a>> {
    let read_with = |&separator: &char| {
        let layout = Layout { separator, ..Layout::CANONICAL };
        let mut cells = Vec::new();
        let row = layout.split(text, &mut cells)?;
        Ok(Reading { layout, row, cells })
    };
    // They go backwards, since `max_by_key` takes the last of equals.
    let best = separators.iter().rev().map(read_with).max_by_key(Merit::of);
    best.expect("there is always a separator to try")
}

/// How many cells there are up to the last that is not empty.
fn used(cells: &[Cow<str>]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}
