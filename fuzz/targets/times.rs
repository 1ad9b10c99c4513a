#![no_main]

use suavez::calendar::Day;
use suavez::clinic_queue::Policy;
use suavez::clinic_queue::flags::names_in;
use suavez::clock::{Dates, LogFormat, Moment, Moments, Times, VisitTimes};
use suavez::error::Result;
use suavez::pace::Pace;
use suavez::text::dates::DateOrder;

const DAY: Day = Day(20_000);

// The first line is a marker and a cell of flags. Each other is an arrival, a call and an end.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((first_line, rest)) = text.split_once('\n') else { return };
    let policy = Policy::brazil().unwrap();
    for name in names_in(first_line) {
        let (flags, unknown) = policy.flags_in(name);
        assert_eq!(policy.flag(name).is_ok(), flags != 0 && unknown.is_empty());
    }
    let pace = Pace::uninterrupted();
    let rows: Vec<Vec<&str>> = rest.lines().map(|line| line.split(';').collect()).collect();
    for order in [DateOrder::DayFirst, DateOrder::MonthFirst] {
        let mut log_format = LogFormat::new(order);
        log_format.add_marker_text(first_line);
        // A cell that cannot be read is blanked, as `from_frame` does before it reads on.
        let columns = [0, 1, 2].map(|place| {
            let cells = rows.iter().map(|row| row.get(place).copied().unwrap_or(""));
            let moment = |cell| log_format.moment(cell, "time").unwrap_or(Moment::Missing);
            Vec::from_iter(cells.map(moment))
        });
        let with_gaps = (0..rows.len()).map(|row| if row % 3 == 2 { Day::MISSING } else { DAY });
        let with_gaps = Vec::from_iter(with_gaps.map(|day| day.0));
        for dates in [Dates::Unknown, Dates::One(DAY), Dates::Each(&with_gaps)] {
            if let Ok(times) = read(&columns, &dates, &log_format) {
                check_nothing_is_made_up(&times, &columns);
            }
        }
        let _ =
            Times::from_lengths(column_of(&columns[2]), "service", &pace).and_then(Times::minutes);
        check_a_queue_reads_a_column_as_its_cells(&columns[0]);
    }
});

fn column_of(moments: &[Moment]) -> Moments {
    let mut column = Moments::default();
    for &moment in moments {
        column.push(moment).unwrap();
    }
    column
}

fn read<'a>(
    columns: &[Vec<Moment>; 3],
    dates: &Dates,
    log_format: &'a LogFormat,
) -> Result<VisitTimes<'a>> {
    let pace = Pace::uninterrupted();
    let column = |place: usize| {
        Times::from_log_moments(column_of(&columns[place]), "time", &pace)?.of_a_log(&pace)
    };
    VisitTimes::new(column(0)?, dates, [Some(column(1)?), Some(column(2)?)], log_format, &pace)
}

fn check_nothing_is_made_up(times: &VisitTimes, columns: &[Vec<Moment>; 3]) {
    for (instants, moments) in [&times.arrived, &times.called, &times.ended].iter().zip(columns) {
        assert_eq!(instants.len(), moments.len());
        for (instant, &moment) in instants.iter().zip(moments) {
            assert!(instant.is_nan() || instant.is_finite() && moment != Moment::Missing);
        }
    }
}

fn check_a_queue_reads_a_column_as_its_cells(moments: &[Moment]) {
    let pace = Pace::uninterrupted();
    let column = Times::from_moments(column_of(moments), "time", &pace);
    let Ok(times) = column.and_then(|times| times.on(DAY, None, &mut None, &pace)) else { return };
    let (mut latest, mut zone) = (None, None);
    for (moment, time) in moments.iter().zip(times).filter(|(_, time)| time.is_some()) {
        // Only a column takes a date for its midnight, or long hours for a time of day.
        assert!(moment.on(DAY, latest, zone).ok().is_none_or(|one| Some(one) == time));
        (latest, zone) = (time, zone.or(moment.offset()));
    }
}
