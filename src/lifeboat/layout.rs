//! How a table of people is laid out: its separator, its header, and which column is which.

use std::borrow::Cow;

use super::{Traits, fields};
use crate::error::{Result, counted, refusal, shown};
use crate::text::{
    LINE_ENDS, LineReader, Text, cells, folded, is_padding, label, title_refusal, trim,
};

const SEPARATORS: [char; 3] = [';', '\t', ','];
/// The five fields in the exercise's order, each with the words that name it in a header.
const FIELDS: [&[&str]; 5] = [
    &["name", "nome", "tripulante", "passageiro", "passenger"],
    &["sex", "sexo", "genero", "gender"],
    &["age", "idade"],
    &["doctor", "medico", "medica", "physician"],
    &["programmer", "programador", "programadora"],
];

#[derive(PartialEq)]
pub struct Layout {
    separator: char,
    /// The column of each of [`FIELDS`].
    columns: [usize; 5],
    width: usize,
    /// Columns on the left that must stay empty.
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
            if line.chars().all(|c| c == '"' || separators.contains(&c) || is_padding(c)) {
                continue;
            }
            let Reading { layout, row, cells } =
                best_reading(lines.onward_from(line), &separators).map_err(text.at(line))?;
            lines.pass(line, row)?;
            if is_header(&cells) {
                return layout.with_header(&cells).map_err(text.at(row));
            }
            if is_title(&cells) {
                title.get_or_insert(row);
                continue;
            }
            if title.is_none() {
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

    fn describe_fields(&self, used: usize) -> String {
        let field = |column| self.columns.iter().position(|&other| other == column);
        let names: Vec<_> = (0..self.width).filter_map(field).map(|i| FIELDS[i][0]).collect();
        let advice =
            if used > self.width { "; quote a field that holds the separator" } else { "" };
        names.join(", ") + advice
    }

    /// For a table with no header that does not start in the sheet's first column.
    fn after_margin(self, cells: &[Cow<str>]) -> Self {
        let empty = cells.iter().take_while(|cell| cell.is_empty()).count();
        let margin = empty.min(used(cells).saturating_sub(self.width));
        Self {
            columns: self.columns.map(|i| i + margin),
            width: self.width + margin,
            margin,
            ..self
        }
    }

    fn with_header(mut self, cells: &[Cow<str>]) -> Result<Self> {
        for (field, words) in FIELDS.iter().enumerate() {
            let named: Vec<_> =
                (0..cells.len()).filter(|&i| field_of(&cells[i]) == Some(field)).collect();
            self.columns[field] = match named[..] {
                [column] => column,
                [] => {
                    let (english, portuguese) = (words[0], words[1]);
                    return Err(refusal!(
                        "the header has no column \"{english}\" or \"{portuguese}\""
                    ));
                }
                _ => {
                    let [first, second] = [0, 1].map(|i| shown(&cells[named[i]]));
                    let field = words[0];
                    return Err(refusal!(
                        "both {first} and {second} could be the {field}; rename one"
                    ));
                }
            };
        }
        self.width = used(cells);
        Ok(self)
    }
}

/// The character in Excel's `sep=;` line.
fn declared_separator(row: &str) -> Option<char> {
    let row = row.trim_matches(|c| c == '"' || (c != '\t' && is_padding(c)));
    let mut declared = row.strip_prefix("sep=").or_else(|| row.strip_prefix("SEP="))?.chars();
    declared.next().filter(|&separator| declared.all(|c| c == separator))
}

/// The first row of a text, as one separator splits it.
struct Reading<'a> {
    layout: Layout,
    row: &'a str,
    cells: Vec<Cow<'a, str>>,
}

/// By the separator that makes a person of the row, or else closes a quote on a later line, or
/// else gives the most fields.
fn best_reading<'a>(text: &'a str, separators: &[char]) -> Result<Reading<'a>> {
    let readings = separators.iter().map(|&separator| {
        let (layout, mut cells) = (Layout { separator, ..Layout::CANONICAL }, Vec::new());
        Ok(Reading { row: layout.split(text, &mut cells)?, layout, cells })
    });
    let merit = |reading: &Result<Reading>| match reading {
        Ok(Reading { layout, row, cells }) => {
            (layout.person(row, cells).is_ok(), row.contains(LINE_ENDS), cells.len().min(5))
        }
        Err(_) => (false, false, 5),
    };
    readings.rev().max_by_key(merit).expect("there is always a separator to try")
}

/// The field that a heading such as `Idade (anos)` or `É médico?` names. Any other word may
/// change its meaning, as in `Idade em meses`.
fn field_of(heading: &str) -> Option<usize> {
    const BEFORE: &str = "e is a full";
    const AFTER: &str =
        "completo do da passageiro tripulante em anos in years f m s n y sim nao yes no";
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let heading = folded(heading);
    let mut words = words(&heading).skip_while(|word| is_in(BEFORE, word));
    let first = words.next()?;
    let field = FIELDS.iter().position(|names| names.contains(&first))?;
    words.all(|word| is_in(AFTER, word)).then_some(field)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// A person has only one field of free text, so three headings are never a mistyped person.
fn is_header(cells: &[Cow<str>]) -> bool {
    cells.iter().filter_map(|cell| field_of(cell)).count() >= 3
}

/// A title has nothing of a mistyped person: no cell after the first that is a sex, a yes or a
/// no, and no sex followed by a number.
fn is_title(cells: &[Cow<str>]) -> bool {
    let is_sex = |word: &str| fields::is_woman(word).is_ok();
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let is_field =
        |cell: &str| is_sex(cell) || (!is_number(cell) && fields::is_yes(cell, "").is_ok());
    let filled: Vec<_> = cells.iter().filter(|cell| !cell.is_empty()).collect();
    let words: Vec<_> = filled.iter().flat_map(|cell| words(cell)).collect();
    !filled.is_empty()
        && !filled[1..].iter().any(|cell| is_field(cell))
        && !words.windows(2).any(|pair| is_sex(pair[0]) && is_number(pair[1]))
}

/// How many cells there are up to the last that is not empty.
fn used(cells: &[Cow<str>]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}
