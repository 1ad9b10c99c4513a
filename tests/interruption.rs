//! Every long operation stops when asked to.

use std::time::{Duration, Instant};

use suavez::calendar::Day;
use suavez::clinic_queue::{self, Batch, Policy, Queue, Rule};
use suavez::clock::doubts::{DeskCalls, VisitLengths};
use suavez::clock::{Span, rows_by_time};
use suavez::error::Error;
use suavez::pace::Pace;
use suavez::simulation::{
    self, Counting, DeskRoster, Forecaster, Goal, Log, Opening, Plan, Recorded, Scenario, Workload,
};
use suavez::stored::Storable;
use suavez::text::Text;
use suavez::text::output::Output;
use suavez::{figures, lifeboat, sbc};

const MANY: usize = 2 * Pace::STRIDE;
const STOPPED: Option<Error> = Some(Error::Interrupted);

#[test]
fn readers_stop() {
    let stop = Pace::new(&|| true);
    let clinic = |line: &str| format!("{MANY} 10/10/2018\n{}", line.repeat(MANY));
    for text in [clinic("1 01/01/2000\n"), clinic("1 2000-01-01 "), "\n".repeat(MANY)] {
        let text = Text::new(&text).unwrap();
        let output = clinic_queue::solve(&text, &stop).and_then(Output::into_bytes);
        assert_eq!(output.err(), STOPPED);
    }
    for case in ["1\nraio\n2 3\n", "1 raio 2 3 ", "\n"] {
        assert_eq!(sbc::solve(&Text::new(&case.repeat(MANY)).unwrap(), &stop).err(), STOPPED);
    }
    for row in ["Ana;F;30;N;N\n", ";;;;\n"] {
        assert_eq!(lifeboat::solve(&Text::new(&row.repeat(MANY)).unwrap(), &stop).err(), STOPPED);
    }
    assert_eq!(Text::decode(&b"In\xeas\n".repeat(MANY), &stop).err(), STOPPED);
}

#[test]
fn columns_stop() {
    let stop = Pace::new(&|| true);
    let rule = Rule::new(Day(0), 6, 65).unwrap();
    let keys = vec![0; MANY];
    let mut ahead = vec![0; MANY];
    assert_eq!(rule.ages.column(&vec![0; MANY], |days| days, &stop).err(), STOPPED);
    assert_eq!(clinic_queue::ranks(&keys, &mut ahead, &stop).err(), STOPPED);

    for policy in [Policy::exercise(6, 65), Policy::brazil().unwrap().alternating(2, 1)] {
        let mut queue = Queue::new(Day(0), policy.unwrap().into()).unwrap();
        let batch = Batch { days: &keys, ..Batch::default() };
        queue.join_many(batch, &mut ahead, &Pace::uninterrupted()).unwrap();
        assert_eq!(queue.table(&stop).err(), STOPPED);
        assert_eq!(queue.totals(&stop).err(), STOPPED);
        assert_eq!(Queue::restore(&queue.store().unwrap(), &stop).err(), STOPPED);
        assert_eq!(queue.join_many(batch, &mut ahead, &stop).err(), STOPPED);
    }
}

#[test]
fn the_passes_over_a_log_stop() {
    let stop = Pace::new(&|| true);
    let (times, no) = (&vec![0.0; MANY][..], &vec![false; MANY][..]);
    assert_eq!(rows_by_time(MANY, |row| times[row], &stop).err(), STOPPED);
    let calls = DeskCalls { counts: no, desks: &vec![0; MANY], called: times, services: times };
    assert_eq!(calls.to_the_next(None, &stop).err(), STOPPED);
    let visits = VisitLengths {
        arrived: times,
        starts_of_waits: times,
        ends_of_waits: times,
        services: times,
        has_no_true_day: no,
    };
    assert_eq!(visits.repeats(None, &stop).err(), STOPPED);
}

#[test]
fn simulations_stop() {
    let stop = Pace::new(&|| true);
    let no_stop = Pace::uninterrupted();
    let policy = Policy::brazil().unwrap();
    let ones = vec![1.0; MANY];
    let outcomes = vec![0; MANY];
    let log = Log {
        clock_shifts: &[],
        rows: &vec![0; MANY],
        arrivals: &ones,
        years: &vec![0; MANY],
        days: &vec![0; MANY],
        flags: &vec![0; MANY],
        flag_names: &[],
    };
    let workload = Workload {
        log,
        policy: &policy,
        services: &ones,
        patience: &[],
        pauses: &ones,
        delays: &ones,
    };
    let scenario = || Scenario::new(&workload, &no_stop).unwrap();
    let roster = DeskRoster::every_day(&Plan::constant(1));
    let all_day =
        [Opening { weekday: None, opens: Span::ZERO, closes: None, closures: Vec::new() }];
    let goal = Goal {
        within: Some(30.0),
        share: 0.9,
        in_each_group: false,
        in_each_hour: false,
        shift_hours: 1,
    };
    let recorded = Recorded { until: &vec![2.0; MANY], outcomes: &outcomes };
    let one_day = |pace| Scenario::of_one_day(&policy, vec![0; MANY], [&ones, &ones], pace);

    assert_eq!(one_day(&stop).err(), STOPPED);
    assert_eq!(one_day(&no_stop).unwrap().schedule(1, &stop).err(), STOPPED);
    assert_eq!(scenario().replay(&roster, &stop).err(), STOPPED);
    assert_eq!(simulation::staffing(&scenario(), &all_day, goal, &stop).err(), STOPPED);
    let counting = Counting { cells: log.rows, cell_count: 1, limits: &[1.0], recorded_total: 1.0 };
    assert_eq!(simulation::fit_pause(&workload, &roster, counting, &stop).err(), STOPPED);
    let forecaster = Forecaster::new(&workload, &no_stop).unwrap();
    assert_eq!(simulation::fit_correction(&forecaster, &roster, recorded, 0, &stop).err(), STOPPED);
    assert_eq!(simulation::overtaking(&ones, &ones, &outcomes, &stop).err(), STOPPED);
    assert_eq!(simulation::overtaken(&ones, &ones, &outcomes, &stop).err(), STOPPED);
}

#[test]
fn figures_stop() {
    let stop = Pace::new(&|| true);
    let (zeros, ones) = (vec![0; MANY], vec![1.0; MANY]);
    let visits = figures::Visits {
        row_of: None,
        arrivals: &ones,
        until: &ones,
        outcomes: &vec![0; MANY],
        services: &ones,
        overtaken: &zeros,
        targets: &ones,
        groups: None,
    };
    assert_eq!(figures::hours_of_arrival(&ones, &stop).err(), STOPPED);
    assert_eq!(figures::divide(&[figures::Key::Narrow(&zeros)], &stop).err(), STOPPED);
    assert_eq!(figures::figures(&visits, 1, &stop).err(), STOPPED);
}

#[test]
fn shared_jobs_stop_on_every_thread() {
    let endless = |_: &u8, pace: &Pace| (0..).try_for_each(|_: u64| pace.advance(1));
    let started = Instant::now();
    let after_a_while = || started.elapsed() > Duration::from_millis(20);
    assert_eq!(Pace::new(&after_a_while).share(&[0; 4], MANY, endless).err(), STOPPED);
}
