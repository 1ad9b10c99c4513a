//! The core of the `suavez` Python package: three exercises about who goes first.
//!
//! Only `python` knows of Python. The crate is not published; its interface is the package's.

pub mod calendar;
pub mod clinic_queue;
pub mod clock;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub mod confinement;
mod cpu;
pub mod error;
mod fenwick;
pub mod figures;
pub mod lifeboat;
pub mod memory;
pub mod pace;
#[cfg(feature = "python")]
mod python;
pub mod ranked;
pub mod sbc;
pub mod simulation;
pub mod stored;
pub mod text;
