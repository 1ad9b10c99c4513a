//! What the three text formats share: decoding, lines, fields, numbers, dates and times.

pub mod cells;
pub mod dates;
mod decode;
mod input;
mod line_reader;
mod lines;
pub mod numbers;
pub mod output;
pub mod times;
pub mod weekdays;
mod words;

pub use decode::{Decoded, decode};
pub use input::{MAX_TEXT_BYTES, Text, check_size, not_unicode, title_refusal};
pub use line_reader::LineReader;
pub use lines::{LINE_ENDS, MAX_LINE_BYTES, check_length, first_line};
use output::Output;
pub use words::{folded, is_padding, label, trim};

use crate::error::Result;
use crate::pace::Pace;

/// An exercise's `solve`.
pub type Solver = for<'a> fn(&'a Text, &'a Pace) -> Result<Output<'a>>;
