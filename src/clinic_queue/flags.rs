//! Flags, such as "pregnant", and the ways in which people write them.

use crate::text::{folded, trim};

/// A set of flags: one bit for each entry of some list of names.
pub type Flags = u64;
pub const MAX_FLAGS: usize = Flags::BITS as usize;

/// What stands between the flags in one cell.
pub const SEPARATORS: [char; 3] = [',', ';', '|'];

/// Before a group's name, this stands for one of that group's flags, when it is not known which.
/// It is a separator, so no user's flag starts with it. Only old pickles of logs hold such names.
pub const SOME_FLAG_OF: &str = "|";

/// The Manchester levels, from 1 to 5.
pub(super) const COLOURS: [&str; 5] = ["red", "orange", "yellow", "green", "blue"];

/// What may stand between two flags, though it may also be part of a flag's own name.
const CONNECTORS: [&str; 7] = ["/", "+", "&", "\\", " e ", " and ", " - "];

/// Each flag that has other spellings, with those, folded.
const SPELLINGS: [(&str, &[&str]); 13] = [
    ("pregnant", &["gestante", "gravida"]),
    ("lactating", &["lactante"]),
    ("infant", &["crianca_de_colo", "colo"]),
    ("disability", &["deficiencia", "deficiente", "pcd"]),
    ("autism", &["autismo", "autista", "tea"]),
    ("obesity", &["obesidade", "obeso", "obesa"]),
    ("reduced_mobility", &["mobilidade_reduzida"]),
    ("blood_donor", &["doador_de_sangue", "doadora_de_sangue", "doador", "doadora"]),
    ("red", &["vermelho", "vermelha"]),
    ("orange", &["laranja"]),
    ("yellow", &["amarelo", "amarela"]),
    ("green", &["verde"]),
    ("blue", &["azul"]),
];

/// The one word that stands for every spelling of a flag, whatever its case, accents and language.
pub(super) fn meaning(flag: &str) -> String {
    let word = folded(flag).replace([' ', '-'], "_");
    match SPELLINGS.iter().find(|(_, others)| others.contains(&&*word)) {
        Some(&(english, _)) => english.into(),
        None => word,
    }
}

/// Every spelling of a flag, folded.
pub fn spellings(flag: &str) -> Vec<String> {
    let meaning = meaning(flag);
    let found = SPELLINGS.iter().find(|(english, _)| *english == meaning);
    let others = found.into_iter().flat_map(|(_, others)| others.iter().map(|&other| other.into()));
    others.chain([meaning]).collect()
}

/// The names in a cell. It may hold a list as Python or a database writes one: `['a', 'b']`.
pub fn names_in(cell: &str) -> impl Iterator<Item = &str> {
    let is_bracketed = matches!(
        trim(cell).as_bytes(),
        [b'[', .., b']'] | [b'{', .., b'}'] | [b'(', .., b'\'' | b',', b')']
    );
    // A colon shows a dict, in which a flag that is named may be answered no.
    let is_list = is_bracketed && !cell.contains(':');
    cell.split(move |letter| {
        SEPARATORS.contains(&letter) || is_list && "[]{}()'\"".contains(letter)
    })
}

/// The parts of a name that may be several, such as `gestante/pcd` or `gestante e pcd`. They are
/// folded.
pub fn parts_of(name: &str) -> Vec<String> {
    let mut text = folded(name);
    for connector in CONNECTORS {
        text = text.replace(connector, ",");
    }
    text.split(',').map(trim).filter(|part| !part.is_empty()).map(String::from).collect()
}

/// The index of each flag of a set in its list of names, from the lowest.
#[inline]
pub fn bits(mut flags: Flags) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if flags == 0 {
            return None;
        }
        let bit = flags.trailing_zeros() as usize;
        // This clears the lowest bit that is set.
        flags &= flags - 1;
        Some(bit)
    })
}
