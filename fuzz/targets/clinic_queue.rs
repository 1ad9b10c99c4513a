#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| suavez_fuzz::check_reader(
    suavez::clinic_queue::solve,
    input
));
