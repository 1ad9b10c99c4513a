//! What must hold of every reader, whatever the bytes.

use suavez::error::{Error, Location};
use suavez::pace::Pace;
use suavez::text::{Solver, Text};

pub fn check_reader(solver: Solver, input: &[u8]) {
    let pace = Pace::uninterrupted();
    let solve = |text: &Text| solver(text, &pace)?.into_bytes();
    match Text::decode(input, &pace).and_then(|text| solve(&text)) {
        Ok(output) => {
            let printed = str::from_utf8(&output).expect("the output is UTF-8");
            assert!(printed.is_empty() || printed.ends_with('\n'));
            // Padded lines miss every fast path, and must give the same answer.
            if let Ok(text) = str::from_utf8(input) {
                let padded = text.replace("\r\n", "\n").replace('\n', " \r\n");
                assert_eq!(solve(&Text::new(&padded).unwrap()), Ok(output));
            }
        }
        Err(Error::Input(refusal)) => {
            assert!(
                matches!(refusal.location, Some(Location::Line(line)) if line <= input.len() + 1)
            );
            assert!(refusal.message.len() < 1200);
            assert!(!refusal.message.contains(char::is_control));
        }
        Err(other) => panic!("{other:?}"),
    }
}
