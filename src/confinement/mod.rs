//! The rules that confine a student's program where bubblewrap does not work.
//!
//! Landlock guards the contents of files, and seccomp all that Landlock leaves open. This library
//! holds the exercises' answers, so a launcher in whose copies students' code runs must not load
//! it. That one is handed the rules, and applies them itself.

pub mod calls;
pub mod files;
pub mod spawn;

/// From this ABI of Landlock on, it guards a file against truncation.
const GUARDS_TRUNCATION: i32 = 3;
/// From this one on, it keeps signals inside a domain. No later one adds what is needed here.
const GUARDS_SIGNALS: i32 = 6;
