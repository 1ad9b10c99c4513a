//! The words and numbers that a person's fields may hold.

use crate::calendar::completed_years;
use crate::error::{Result, refusal, shown};
use crate::text::numbers::{decimal, whole};
use crate::text::{folded, trim};

pub fn is_woman(sex: &str) -> Result<bool> {
    // Folding allocates, and a column seldom needs it.
    if matches!(sex, "F" | "M") {
        return Ok(sex == "F");
    }
    match folded(sex).as_str() {
        "f" | "fem" | "feminino" | "female" | "mulher" | "woman" => Ok(true),
        "m" | "masc" | "masculino" | "male" | "homem" | "man" => Ok(false),
        _ => Err(refusal!("the sex {} is neither F nor M", shown(sex))),
    }
}

pub fn age(text: &str) -> Result<u8> {
    completed_years(decimal(trim(text), "age")?)
}

pub fn is_yes(text: &str, what: &str) -> Result<bool> {
    match folded(text).as_str() {
        "s" | "sim" | "y" | "yes" | "true" | "verdadeiro" => Ok(true),
        "n" | "nao" | "no" | "false" | "falso" => Ok(false),
        word => match whole(word, what) {
            Ok(flag @ (0 | 1)) => Ok(flag == 1),
            _ => Err(refusal!("the {what} field {} is neither S (yes) nor N (no)", shown(text))),
        },
    }
}
