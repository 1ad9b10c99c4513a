#![no_main]

use suavez::clinic_queue::{Group, Policy, Queue, Ticket};
use suavez::lifeboat::{Lifeboat, Person};
use suavez::pace::Pace;
use suavez::ranked::InOrder;
use suavez::sbc::{Event, News};
use suavez::stored::Storable;

/// Whatever is accepted must survive being stored again.
fn restore<T: Storable + PartialEq>(bytes: &[u8]) -> Option<T> {
    let pace = Pace::uninterrupted();
    let value = T::restore(bytes, &pace).ok()?;
    assert!(T::restore(&value.store().unwrap(), &pace).is_ok_and(|again| again == value));
    Some(value)
}

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    // The right checksum is added, or no input would get past that check.
    let bytes = &[content, &crc32fast::hash(content).to_le_bytes()].concat();
    restore::<Event>(bytes);
    restore::<News>(bytes);
    restore::<Person>(bytes);
    restore::<Lifeboat>(bytes);
    restore::<Ticket>(bytes);
    restore::<Group>(bytes);
    restore::<Policy>(bytes);
    if let Some(queue) = restore::<Queue>(bytes) {
        serve_everyone(queue);
    }
});

/// Checks that people are called in the order of the table's positions.
fn serve_everyone(mut queue: Queue) {
    let pace = Pace::uninterrupted();
    assert!(queue.totals(&pace).is_ok());
    let positions = queue.table(&pace).unwrap().positions;
    for position in 0..queue.size() {
        while !queue.is_caught_up() {
            queue.catch_up().unwrap();
        }
        let (row, change) = queue.next_call().unwrap();
        assert_eq!(queue.position(row), 0);
        assert_eq!(positions[row as usize], position as i64);
        queue.apply(row, change, None).unwrap();
    }
    assert_eq!(queue.size(), 0);
}
