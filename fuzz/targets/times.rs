#![no_main]

use suavez::calendar::Day;
use suavez::clinic_queue::Policy;
use suavez::clinic_queue::flags::names_in;
use suavez::clock::{Dates, LogFormat, Times, VisitTimes};
use suavez::error::Result;
use suavez::pace::Pace;
use suavez::text::dates::DateOrder;

// The first line is a marker and a cell of flags. Each other is an arrival, a call and an end.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((first_line, rest)) = text.split_once('\n') else { return };
    let policy = Policy::brazil().unwrap();
    for name in names_in(first_line) {
        let (flags, unknown) = policy.flags_in(name);
        assert_eq!(policy.flag(name).is_ok(), flags != 0 && unknown.is_empty());
    }
    let rows: Vec<Vec<&str>> = rest.lines().map(|line| line.split(';').collect()).collect();
    for order in [DateOrder::DayFirst, DateOrder::MonthFirst] {
        let mut log_format = LogFormat::new(order);
        log_format.add_marker_text(first_line);
        for dates in [Dates::Unknown, Dates::One(Day(20_000))] {
            if let Ok(times) = read(&rows, &dates, &log_format) {
                check_order(&times);
            }
        }
    }
});

fn read<'a>(
    rows: &[Vec<&str>],
    dates: &Dates,
    log_format: &'a LogFormat,
) -> Result<VisitTimes<'a>> {
    let pace = Pace::uninterrupted();
    let column = |place: usize| {
        let cells = rows.iter().map(|row| row.get(place).copied().unwrap_or(""));
        let moments = pace.map(cells, |cell| log_format.moment(cell, "time"))?;
        Times::from_moments(&moments, "time", &pace)
    };
    let mut times = VisitTimes::new(column(0)?, dates, log_format, &pace)?;
    times.set_calls(column(1)?, &pace)?;
    times.set_ends(column(2)?, &pace)?;
    times.put_in_standard_time()?;
    Ok(times)
}

fn check_order(times: &VisitTimes) {
    for ((&arrived, &called), &ended) in times.arrived.iter().zip(&times.called).zip(&times.ended) {
        let known = [arrived, called, ended].into_iter().filter(|instant| !instant.is_nan());
        assert!(arrived.is_finite() && known.is_sorted());
    }
}
