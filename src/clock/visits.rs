//! The arrivals, calls and ends of a log, as instants on the wall clock of the arrivals.

use std::iter::repeat_n;

use super::moment::{not_an_instant, not_within_a_day};
use super::{Kind, LogFormat, Span, Time, Times, is_in_calendar, outside_calendar};
use crate::calendar::Day;
use crate::error::{Result, refusal, refuse_any};
use crate::memory::{collected, with_capacity};
use crate::pace::Pace;

/// The dates that programs put on a time that has none: Excel's three, pandas', Unix's and .NET's.
const STAND_IN_DATES: [(i32, u32, u32); 6] =
    [(1899, 12, 30), (1899, 12, 31), (1904, 1, 1), (1900, 1, 1), (1970, 1, 1), (1, 1, 1)];

/// The dates of arrivals that are only times of day.
pub enum Dates {
    Unknown,
    One(Day),
    /// There is a date for each arrival.
    Each(Vec<Day>),
}

impl Dates {
    fn of(&self, row: usize) -> Option<Day> {
        match self {
            Self::Unknown => None,
            Self::One(day) => Some(*day),
            Self::Each(days) => Some(days[row]),
        }
    }
}

/// How a column was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Empty,
    TimesOfDay,
    Timestamps,
    ZonedTimestamps,
}

impl Form {
    fn of(times: &Times) -> Self {
        if times.is_all_missing() {
            Self::Empty
        } else if times.kind != Kind::Timestamp {
            Self::TimesOfDay
        } else if times.offsets.is_none() {
            Self::Timestamps
        } else {
            Self::ZonedTimestamps
        }
    }

    fn disagrees_on_zones_with(self, other: Self) -> bool {
        let both = [self, other];
        both.contains(&Self::Timestamps) && both.contains(&Self::ZonedTimestamps)
    }
}

/// Columns of microseconds since 1970. A call or an end is NaN where there was none.
pub struct VisitTimes<'a> {
    pub arrived: Vec<f64>,
    pub called: Vec<f64>,
    pub ended: Vec<f64>,
    /// Each arrival's offset from UTC, if the arrivals have a zone.
    offsets: Option<Vec<f64>>,
    /// How the arrivals, the calls and the ends were written.
    pub forms: [Form; 3],
    /// Whether the arrivals are on a stand-in date, and no real one was given.
    pub lacks_dates: bool,
    /// The arrivals whose timestamp is not on the date that was given for them.
    pub rows_off_their_date: Vec<usize>,
    /// The date that the arrivals had before they were given their own.
    stand_in: Option<Day>,
    log_format: &'a LogFormat,
}

impl<'a> VisitTimes<'a> {
    /// Starts with the arrivals, none of which may be missing.
    pub fn new(
        mut arrivals: Times,
        dates: &Dates,
        log_format: &'a LogFormat,
        pace: &Pace,
    ) -> Result<Self> {
        let rows = arrivals.rows();
        let only_day = only_day(&arrivals);
        let is_usual_stand_in = only_day.is_some_and(is_usual_stand_in);
        // A date that is a day off may be the shift's. One further off shows a stand-in, such as
        // the today that pandas puts on a time whose format it was not told.
        let stand_in = only_day.filter(|day| {
            let is_replaced_by = |date: Day| is_usual_stand_in || date.0.abs_diff(day.0) > 1;
            (0..rows).filter_map(|row| dates.of(row)).any(is_replaced_by)
        });
        if let Some(day) = stand_in {
            take_off_date(&mut arrivals, day, log_format);
        }
        let form = Form::of(&arrivals);
        put_on_days(&mut arrivals, stand_in.is_some(), pace, |row| dates.of(row))?;
        let Times { what, values: arrived, offsets, .. } = arrivals;
        refuse_any(&arrived, |_, time| time.is_nan(), |_| refusal!("the {what} is missing"))?;

        let mut rows_off_their_date = Vec::new();
        if form != Form::TimesOfDay && !matches!(dates, Dates::Unknown) {
            rows_off_their_date = with_capacity(rows)?;
            let is_off = |&row: &usize| dates.of(row) != Some(Time(arrived[row]).day());
            rows_off_their_date.extend((0..rows).filter(is_off));
        }
        Ok(Self {
            arrived,
            called: collected(repeat_n(f64::NAN, rows))?,
            ended: collected(repeat_n(f64::NAN, rows))?,
            offsets,
            forms: [form, Form::Empty, Form::Empty],
            lacks_dates: is_usual_stand_in && stand_in.is_none(),
            rows_off_their_date,
            stand_in,
            log_format,
        })
    }

    /// Takes a row for each arrival. No call may come before its arrival.
    pub fn set_calls(&mut self, calls: Times, pace: &Pace) -> Result<()> {
        let (called, form) = self.instants_after(&self.arrived, calls, pace)?;
        self.check_order("call", &called, form, "arrival", &self.arrived)?;
        self.called = called;
        self.forms[1] = form;
        Ok(())
    }

    /// Takes a row for each arrival. No end may come before its call, or else its arrival.
    pub fn set_ends(&mut self, ends: Times, pace: &Pace) -> Result<()> {
        let starts = pace.map(self.called.iter().zip(&self.arrived), |(&called, &arrived)| {
            Ok(if called.is_nan() { arrived } else { called })
        })?;
        let (ended, form) = self.instants_after(&starts, ends, pace)?;
        self.check_order("end", &ended, form, "call or arrival", &starts)?;
        self.ended = ended;
        self.forms[2] = form;
        Ok(())
    }

    /// Turns every time into a standard one, so that people are in their true order when the clocks
    /// go back. Returns what the wall clock adds to each row, if the clocks changed.
    pub fn put_in_standard_time(&mut self) -> Result<Option<Vec<f64>>> {
        let changes = |offsets: &Vec<f64>| offsets.iter().any(|&offset| offset != offsets[0]);
        let mut shifts = self.offsets.take().filter(changes);
        if let Some(shifts) = &mut shifts {
            let least = shifts.iter().copied().fold(f64::INFINITY, f64::min);
            for (row, shift) in shifts.iter_mut().enumerate() {
                *shift -= least;
                self.arrived[row] -= *shift;
                self.called[row] -= *shift;
                self.ended[row] -= *shift;
            }
        }
        // Standard time, or a call after midnight, may be just past an end of the calendar.
        let is_outside = |row: usize, arrived: f64| {
            // `min` and `max` pass over a NaN, so this is the call, the end or the arrival.
            let end_of_wait = self.called[row].min(self.ended[row]).max(arrived);
            !is_in_calendar(arrived) || !is_in_calendar(end_of_wait)
        };
        refuse_any(&self.arrived, is_outside, |_| outside_calendar("visit"))?;
        Ok(shifts)
    }

    /// Reads the times of what follows `starts`. A time of day takes its date from its start.
    fn instants_after(
        &self,
        starts: &[f64],
        mut times: Times,
        pace: &Pace,
    ) -> Result<(Vec<f64>, Form)> {
        let stand_in = match (only_day(&times), self.stand_in) {
            _ if self.lacks_dates => None,
            (Some(day), Some(of_arrivals)) if day.0.abs_diff(of_arrivals.0) <= 1 => {
                Some(of_arrivals)
            }
            (day, _) => day.filter(|&day| is_usual_stand_in(day)),
        };
        if let Some(day) = stand_in {
            take_off_date(&mut times, day, self.log_format);
        }
        let form = Form::of(&times);
        // A time on the day after a stand-in is on the day after the arrival.
        let first_days = if stand_in.is_some() { &self.arrived } else { starts };
        put_on_days(&mut times, stand_in.is_some(), pace, |row| Some(Time(first_days[row]).day()))?;
        let Times { values: mut instants, offsets, .. } = times;
        if form == Form::TimesOfDay {
            for (instant, &start) in instants.iter_mut().zip(starts) {
                *instant = Time(*instant).past_midnight_if_long_before(Time(start)).micros();
            }
        } else {
            // A wait across a change of the clocks keeps its true length. No zone means UTC.
            for (instant, own_offset) in instants.iter_mut().zip(offsets.unwrap_or_default()) {
                *instant -= own_offset;
            }
            for (instant, arrival_offset) in instants.iter_mut().zip(self.offsets.iter().flatten())
            {
                *instant += arrival_offset;
            }
        }
        Ok((instants, form))
    }

    /// Refuses an instant that is before its start.
    fn check_order(
        &self,
        what: &str,
        instants: &[f64],
        form: Form,
        start_name: &str,
        starts: &[f64],
    ) -> Result<()> {
        let fault = |row: usize| {
            let time = Time(instants[row]);
            let instant = to_the_second(time);
            let start = to_the_second(Time(starts[row]));
            let error =
                refusal!("the {what}, at {instant}, is before the {start_name}, at {start}");
            let is_zero = form == Form::TimesOfDay && time.since_midnight() == Span::ZERO;
            if is_zero || is_usual_stand_in(time.day()) && !self.lacks_dates {
                error.hint(format_args!("if that stands for never, name it in `missing`"))
            } else if self.forms.iter().any(|&other| form.disagrees_on_zones_with(other)) {
                error.hint(format_args!("a column with no zone, beside one that has it, is in UTC"))
            } else {
                error
            }
        };
        refuse_any(instants, |row, instant| instant < starts[row], fault)
    }
}

fn is_usual_stand_in(day: Day) -> bool {
    STAND_IN_DATES.iter().any(|&(year, month, date)| Day::from_ymd(year, month, date) == Some(day))
}

/// The day of the earliest timestamp, if all the others are on it or on the next.
fn only_day(times: &Times) -> Option<Day> {
    if times.kind != Kind::Timestamp {
        return None;
    }
    let earliest = times.values.iter().copied().fold(f64::INFINITY, f64::min);
    let latest = times.values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if !is_in_calendar(earliest) {
        return None;
    }
    let day = Time(earliest).day();
    (latest < Time::midnight(Day(day.0 + 2)).micros()).then_some(day)
}

/// Turns timestamps into the time since the start of that day.
fn take_off_date(times: &mut Times, day: Day, log_format: &LogFormat) {
    for value in &mut times.values {
        *value -= Time::midnight(day).micros();
    }
    times.kind = Kind::Duration;
    times.offsets = None;
    times.blank_markers(log_format);
}

/// Makes every value an instant: a timestamp stays as it is, and a time of day goes on its day.
fn put_on_days(
    times: &mut Times,
    may_pass_midnight: bool,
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
        if !may_pass_midnight {
            refuse_any(&times.values, overruns, |_| not_within_a_day(what))?;
        }
        times.values = instants;
    }
    pace.advance(times.rows())?;
    let is_outside = |_, micros: f64| !micros.is_nan() && !is_in_calendar(micros);
    refuse_any(&times.values, is_outside, |_| outside_calendar(what))
}

/// Writes a time as in `21/10/2024 08:05:00`.
fn to_the_second(time: Time) -> String {
    let seconds = (time.since_midnight().micros() / 1e6) as i64;
    format!("{} {:02}:{:02}:{:02}", time.day(), seconds / 3600, seconds / 60 % 60, seconds % 60)
}

#[cfg(test)]
mod tests {
    use super::super::column::tests::{column, message};
    use super::*;
    use crate::text::dates::DateOrder;

    const DAY: Day = Day(19_997); // 01/10/2024

    #[derive(Debug)]
    struct Log {
        arrived: Vec<f64>,
        called: Vec<f64>,
        ended: Vec<f64>,
    }

    fn log(dates: &Dates, arrived: &[&str], called: &[&str], ended: &[&str]) -> Result<Log> {
        let pace = Pace::uninterrupted();
        let log_format = LogFormat::new(DateOrder::DayFirst);
        let mut times =
            VisitTimes::new(column(arrived, "arrival time")?, dates, &log_format, &pace)?;
        times.set_calls(column(called, "call time")?, &pace)?;
        times.set_ends(column(ended, "end time")?, &pace)?;
        Ok(Log { arrived: times.arrived, called: times.called, ended: times.ended })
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
