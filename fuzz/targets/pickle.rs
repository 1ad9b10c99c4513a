#![no_main]

use suavez::clinic_queue::{Queue, Ticket};
use suavez::lifeboat::{Lifeboat, Person};
use suavez::pace::Pace;
use suavez::ranked::InOrder;
use suavez::sbc::{Event, News};
use suavez::stored::Stored;

/// Whatever is accepted must survive being stored again.
fn restore<T: Stored + PartialEq>(bytes: &[u8]) -> Option<T> {
    let pace = Pace::uninterrupted();
    let value = T::restore(bytes, &pace).ok()?;
    assert!(T::restore(&value.store(), &pace).is_ok_and(|again| again == value));
    Some(value)
}

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    // With a right checksum, or nothing would get past it.
    let bytes = &[content, &crc32fast::hash(content).to_le_bytes()].concat();
    restore::<Event>(bytes);
    restore::<News>(bytes);
    restore::<Person>(bytes);
    restore::<Lifeboat>(bytes);
    restore::<Ticket>(bytes);
    if let Some(mut queue) = restore::<Queue>(bytes) {
        let (pace, waiting) = (Pace::uninterrupted(), queue.size());
        assert!(queue.table(&pace).is_ok() && queue.totals(&pace).is_ok());
        assert_eq!(std::iter::from_fn(|| queue.serve()).count(), waiting);
    }
});
