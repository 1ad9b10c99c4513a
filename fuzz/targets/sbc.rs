#![no_main]

use suavez::sbc::solve;

libfuzzer_sys::fuzz_target!(|input: &[u8]| suavez_fuzz::check_reader(solve, input));
