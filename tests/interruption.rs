//! Every long operation stops when asked to.

use suavez::calendar::Day;
use suavez::clinic_queue::{self, Order, Queue, Rule};
use suavez::error::Error;
use suavez::pace::Pace;
use suavez::stored::Stored;
use suavez::{lifeboat, sbc};

const MANY: usize = 2 * Pace::STRIDE;
const STOPPED: Option<Error> = Some(Error::Interrupted);

#[test]
fn readers_stop() {
    let stop = Pace::new(&|| true);
    let clinic = |line: &str| format!("{MANY} 10/10/2018\n{}", line.repeat(MANY));
    for text in [clinic("1 01/01/2000\n"), clinic("1 2000-01-01 "), "\n".repeat(MANY)] {
        assert_eq!(clinic_queue::solve(text.as_bytes(), &stop).err(), STOPPED);
    }
    for case in ["1\nraio\n2 3\n", "1 raio 2 3 ", "\n"] {
        assert_eq!(sbc::solve(case.repeat(MANY).as_bytes(), &stop).err(), STOPPED);
    }
    for row in [&b"Ana;F;30;N;N\n"[..], b"In\xeas;F;30;N;N\n", b";;;;\n"] {
        assert_eq!(lifeboat::solve(&row.repeat(MANY), &stop).err(), STOPPED);
    }
}

#[test]
fn columns_stop() {
    let (stop, rule) = (Pace::new(&|| true), Rule::new(Day(0), 6, 65).unwrap());
    let (keys, times, mut ahead) = (vec![0; MANY], vec![1.0; MANY], vec![0; MANY]);
    let mut queue = Queue::new(rule.clone());
    queue.join_many(&keys, &[], &mut ahead, &Pace::uninterrupted()).unwrap();

    assert_eq!(rule.keys(&vec![0; MANY], &stop).err(), STOPPED);
    assert_eq!(clinic_queue::ranks(&keys, &mut ahead, &stop).err(), STOPPED);
    assert_eq!(queue.table(&stop).err(), STOPPED);
    assert_eq!(queue.totals(&stop).err(), STOPPED);
    assert_eq!(Queue::restore(&queue.store(), &stop).err(), STOPPED);
    let day = clinic_queue::simulate(&keys, &times, &times, 1, Order::Priority, &stop);
    assert_eq!(day.err(), STOPPED);
    assert_eq!(queue.join_many(&keys, &[], &mut ahead, &stop).err(), STOPPED);
}
