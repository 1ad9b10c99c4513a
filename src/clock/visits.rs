//! The arrivals, calls and ends of a log, as instants on the wall clock of the arrivals.

use std::iter::repeat_n;

use super::moment::{not_an_instant, not_within_a_day};
use super::{Kind, Span, Time, Times, is_in_calendar, outside_calendar};
use crate::calendar::Day;
use crate::error::{Error, Place, Result, refusal};
use crate::memory::collected;
use crate::pace::Pace;

/// The dates of arrivals that are only times of day.
pub enum Dates {
    Unknown,
    One(Day),
    /// As many as there are arrivals.
    Each(Vec<Day>),
}

/// Columns of microseconds since 1970. A call or an end is NaN where there was none.
#[derive(Debug)]
pub struct VisitTimes {
    pub arrived: Vec<f64>,
    pub called: Vec<f64>,
    pub ended: Vec<f64>,
    /// Each arrival's offset from UTC, if the arrivals have a zone.
    offsets: Option<Vec<f64>>,
}

impl VisitTimes {
    /// Starts with the arrivals, none of which may be missing.
    pub fn new(mut arrivals: Times, dates: &Dates, pace: &Pace) -> Result<Self> {
        put_on_days(&mut arrivals, pace, |row| match dates {
            Dates::Unknown => None,
            Dates::One(day) => Some(*day),
            Dates::Each(days) => Some(days[row]),
        })?;
        let Times { what, values: arrived, offsets, .. } = arrivals;
        refuse_any(&arrived, |_, time| time.is_nan(), |_| refusal!("the {what} is missing"))?;
        let called = collected(repeat_n(f64::NAN, arrived.len()))?;
        let ended = collected(repeat_n(f64::NAN, arrived.len()))?;
        Ok(Self { arrived, called, ended, offsets })
    }

    /// Takes a row for each arrival. No call may come before its arrival.
    pub fn set_calls(&mut self, calls: Times, pace: &Pace) -> Result<()> {
        let called = self.instants_after(&self.arrived, calls, pace)?;
        check_order("call", &called, "arrival", &self.arrived)?;
        self.called = called;
        Ok(())
    }

    /// Takes a row for each arrival. No end may come before its call, or else its arrival.
    pub fn set_ends(&mut self, ends: Times, pace: &Pace) -> Result<()> {
        let starts = pace.map(self.called.iter().zip(&self.arrived), |(&called, &arrived)| {
            Ok(if called.is_nan() { arrived } else { called })
        })?;
        let ended = self.instants_after(&starts, ends, pace)?;
        check_order("end", &ended, "call or arrival", &starts)?;
        self.ended = ended;
        Ok(())
    }

    /// Reads the times of what follows `starts`. A time of day takes its date from its start.
    fn instants_after(&self, starts: &[f64], mut times: Times, pace: &Pace) -> Result<Vec<f64>> {
        put_on_days(&mut times, pace, |row| Some(Time(starts[row]).day()))?;
        let Times { kind, values: mut instants, offsets, .. } = times;
        if kind == Kind::Timestamp {
            // A wait across a change of the clocks keeps its true length. No zone means UTC.
            for (instant, own_offset) in instants.iter_mut().zip(offsets.unwrap_or_default()) {
                *instant -= own_offset;
            }
            for (instant, arrival_offset) in instants.iter_mut().zip(self.offsets.iter().flatten())
            {
                *instant += arrival_offset;
            }
        } else {
            // A visit may run past midnight. A time just before its start is a mistake, though.
            let day = Span::DAY.micros();
            for (instant, start) in instants.iter_mut().zip(starts) {
                if *instant < start - day / 2.0 {
                    *instant += day;
                }
            }
        }
        Ok(instants)
    }
}

/// Makes every value an instant: a timestamp stays as it is, and a time of day goes on its day.
fn put_on_days(
    times: &mut Times,
    pace: &Pace,
    day_of_row: impl Fn(usize) -> Option<Day>,
) -> Result<()> {
    let Times { what, kind, .. } = *times;
    if times.is_all_missing() {
        return Ok(());
    }
    if matches!(kind, Kind::Number | Kind::Date) {
        return Err(not_an_instant(kind, what, ": convert the column"));
    }
    if kind != Kind::Timestamp {
        let no_date = || refusal!("the {what}s have no date; name the column of dates as `date`");
        let instants = pace.map(times.values.iter().enumerate(), |(row, since_midnight)| {
            let day = day_of_row(row).ok_or_else(no_date)?;
            Ok(Time::midnight(day).micros() + since_midnight)
        })?;
        let overruns = |_, micros: f64| !micros.is_nan() && !Span(micros).is_within_a_day();
        refuse_any(&times.values, overruns, |_| not_within_a_day(what))?;
        times.values = instants;
    }
    pace.advance(times.rows())?;
    let is_outside = |_, micros: f64| !micros.is_nan() && !is_in_calendar(micros);
    refuse_any(&times.values, is_outside, |_| outside_calendar(what))
}

/// Refuses an instant that is before its start.
fn check_order(what: &str, instants: &[f64], start_name: &str, starts: &[f64]) -> Result<()> {
    let fault = |row: usize| {
        let instant = to_the_second(Time(instants[row]));
        let start = to_the_second(Time(starts[row]));
        refusal!("the {what}, at {instant}, is before the {start_name}, at {start}")
    };
    refuse_any(instants, |row, instant| instant < starts[row], fault)
}

/// Writes a time as in `21/10/2024 08:05:00`.
fn to_the_second(time: Time) -> String {
    let seconds = (time.since_midnight().micros() / 1e6) as i64;
    format!("{} {:02}:{:02}:{:02}", time.day(), seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// Gives the fault of the first bad row, and says how many more rows are bad.
fn refuse_any(
    values: &[f64],
    is_bad: impl Fn(usize, f64) -> bool,
    fault: impl FnOnce(usize) -> Error,
) -> Result<()> {
    let mut bad_rows = (0..values.len()).filter(|&row| is_bad(row, values[row]));
    let Some(row) = bad_rows.next() else { return Ok(()) };
    let mut error = fault(row).at(Place::Row(row)).also_at(bad_rows);
    if let Error::Input(refusal) = &mut error
        && !refusal.other_rows.is_empty()
    {
        refusal.message += &format!(" (and so in {} more)", with_commas(refusal.other_rows.len()));
    }
    Err(error)
}

/// Writes 1234567 as `1,234,567`.
fn with_commas(count: usize) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", with_commas(count / 1000), count % 1000)
    }
}

#[cfg(test)]
mod tests {
    use super::super::column::tests::{column, message};
    use super::*;

    const DAY: Day = Day(19_997); // 01/10/2024

    fn log(dates: &Dates, arrived: &[&str], called: &[&str], ended: &[&str]) -> Result<VisitTimes> {
        let pace = Pace::uninterrupted();
        let mut times = VisitTimes::new(column(arrived, "arrival time")?, dates, &pace)?;
        times.set_calls(column(called, "call time")?, &pace)?;
        times.set_ends(column(ended, "end time")?, &pace)?;
        Ok(times)
    }

    fn written(instants: &[f64]) -> Vec<String> {
        instants.iter().map(|&micros| Time(micros).to_string()).collect()
    }

    #[test]
    fn times_of_day_go_on_their_dates_and_may_run_past_midnight() {
        let dates = Dates::Each(vec![DAY, Day(DAY.0 + 3)]);
        let times = log(&dates, &["23:50", "23:00"], &["00:10", ""], &["00:20", "01:00"]).unwrap();
        assert_eq!(written(&times.arrived), ["01/10/2024 23:50", "04/10/2024 23:00"]);
        assert_eq!(written(&times.called[..1]), ["02/10/2024 00:10"]);
        assert!(times.called[1].is_nan());
        assert_eq!(written(&times.ended), ["02/10/2024 00:20", "05/10/2024 01:00"]);
    }

    #[test]
    fn a_call_is_put_on_the_clock_of_its_arrival() {
        let arrived = ["2018-11-03 23:50-03:00"];
        let times =
            log(&Dates::Unknown, &arrived, &["2018-11-04 01:10-02:00"], &["2018-11-04 03:15"]);
        let times = times.unwrap();
        assert_eq!(written(&times.called), ["04/11/2018 00:10"]);
        assert_eq!(written(&times.ended), ["04/11/2018 00:15"]);
    }

    #[test]
    fn a_time_up_to_twelve_hours_before_its_start_is_refused() {
        let error = log(&Dates::One(DAY), &["20:00"], &["08:00"], &[""]).unwrap_err();
        assert_eq!(
            message(error),
            "row 0: the call, at 01/10/2024 08:00:00, is before the arrival, at 01/10/2024 20:00:00"
        );
        assert!(log(&Dates::One(DAY), &["20:00"], &["07:59"], &[""]).is_ok());
    }

    #[test]
    fn arrivals_must_be_instants() {
        let refusal = |dates, text| message(log(&dates, &[text], &[""], &[""]).unwrap_err());
        assert!(refusal(Dates::Unknown, "08:00").contains("have no date"));
        assert!(refusal(Dates::Unknown, "45566.3").ends_with("number: convert the column"));
        assert!(refusal(Dates::Unknown, "01/10/2024").ends_with("a time of day is missing"));
        assert!(refusal(Dates::One(Day::LAST), "24:00").ends_with("outside the years 1 to 9999"));
    }

    #[test]
    fn the_other_bad_rows_are_counted() {
        let blanks = [""; 1006];
        assert_eq!(
            message(log(&Dates::Unknown, &blanks, &blanks, &blanks).unwrap_err()),
            "row 0: the arrival time is missing (and so in 1,005 more)"
        );
    }
}
