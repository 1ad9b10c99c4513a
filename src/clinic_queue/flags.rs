//! Flags, such as "pregnant", and the ways in which people write them.

use crate::text::folded;

/// A set of flags: one bit for each entry of some list of names.
pub type Flags = u64;
pub const MAX_FLAGS: usize = Flags::BITS as usize;

/// What stands between the flags in one cell.
pub const SEPARATORS: [char; 3] = [',', ';', '|'];

/// The Manchester levels, from 1 to 5.
pub(super) const COLOURS: [&str; 5] = ["red", "orange", "yellow", "green", "blue"];

/// The one word that stands for every spelling of a flag, whatever its case, accents and language.
pub(super) fn meaning(flag: &str) -> String {
    let word = folded(flag).replace([' ', '-'], "_");
    let english = match word.as_str() {
        "gestante" | "gravida" => "pregnant",
        "lactante" => "lactating",
        "crianca_de_colo" | "colo" => "infant",
        "deficiencia" | "deficiente" | "pcd" => "disability",
        "autismo" | "autista" | "tea" => "autism",
        "obesidade" | "obeso" | "obesa" => "obesity",
        "mobilidade_reduzida" => "reduced_mobility",
        "doador_de_sangue" | "doadora_de_sangue" | "doador" | "doadora" => "blood_donor",
        "vermelho" | "vermelha" => "red",
        "laranja" => "orange",
        "amarelo" | "amarela" => "yellow",
        "verde" => "green",
        "azul" => "blue",
        _ => return word,
    };
    english.into()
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
