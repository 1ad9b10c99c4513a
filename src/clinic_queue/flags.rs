//! Flags, such as "pregnant", and the ways in which people write them.

use crate::text::folded;

/// A set of flags: one bit for each entry of some list of names.
pub type Flags = u64;
pub const MAX_FLAGS: usize = Flags::BITS as usize;

/// What stands between the flags in one cell.
pub const SEPARATORS: [char; 3] = [',', ';', '|'];

/// The Manchester levels, from 1 to 5.
pub(super) const COLOURS: [&str; 5] = ["red", "orange", "yellow", "green", "blue"];

/// Equal for two spellings of one flag, whatever their case, accents and language.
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

/// The place of each flag in its list of names.
#[inline]
pub fn bits(mut flags: Flags) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (flags != 0).then(|| flags.trailing_zeros() as usize)?;
        flags &= flags - 1;
        Some(bit)
    })
}
