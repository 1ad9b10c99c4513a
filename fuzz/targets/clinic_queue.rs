#![no_main]

use suavez::clinic_queue::solve;

libfuzzer_sys::fuzz_target!(|input: &[u8]| suavez_fuzz::check_reader(solve, input));
