//! What can stand above the people of a table: a header that names the columns, or a title.

use std::borrow::Cow;

use super::fields;
use crate::error::{Result, refusal, shown};
use crate::text::folded;

/// The five fields in the exercise's order, each with the words that name it in a header. The first
/// word is the English one, and the second is the Portuguese.
pub const FIELDS: [&[&str]; 5] = [
    &["name", "nome", "tripulante", "passageiro", "passenger"],
    &["sex", "sexo", "genero", "gender"],
    &["age", "idade"],
    &["doctor", "medico", "medica", "physician"],
    &["programmer", "programador", "programadora"],
];

/// The column that a header gives to each of [`FIELDS`].
pub fn columns(header: &[Cow<str>]) -> Result<[usize; 5]> {
    let mut columns = [0; 5];
    for (field, words) in FIELDS.iter().enumerate() {
        let english = words[0];
        let portuguese = words[1];
        let mut naming_it =
            (0..header.len()).filter(|&column| field_of(&header[column]) == Some(field));
        let Some(column) = naming_it.next() else {
            return Err(refusal!("the header has no column \"{english}\" or \"{portuguese}\""));
        };
        if let Some(other) = naming_it.next() {
            let first = shown(&header[column]);
            let second = shown(&header[other]);
            return Err(refusal!("both {first} and {second} could be the {english}; rename one"));
        }
        columns[field] = column;
    }
    Ok(columns)
}

/// The field that a heading such as `Idade (anos)` or `É médico?` names. Any other word may
/// change its meaning, as in `Idade em meses`.
pub fn field_of(heading: &str) -> Option<usize> {
    // These words may stand before the field's name, and after it.
    const BEFORE: &str = "e is a full";
    const AFTER: &str =
        "completo do da passageiro tripulante em anos in years a f m s n y sim nao yes no";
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
pub fn is_header(cells: &[Cow<str>]) -> bool {
    cells.iter().filter_map(|cell| field_of(cell)).count() >= 3
}

/// A title has nothing of a mistyped person: no cell after the first that is a sex, a yes or a
/// no, and no sex followed by a number.
pub fn is_title(cells: &[Cow<str>]) -> bool {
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
