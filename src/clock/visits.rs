//! The arrivals, calls and ends of a log, as instants on the wall clock of the arrivals.
//!
//! The columns come from [`Times::of_a_log`]. Whether their times are missing, out of order or
//! unlikely is for the caller to judge, which can then tell of every fault at once.

use std::borrow::Cow;
use std::mem::take;

use super::log_column::is_stand_in;
use super::{Kind, LogFormat, Span, Time, Times, has_any, is_in_calendar, outside_calendar};
use crate::calendar::Day;
use crate::error::{Result, refuse_any};
use crate::memory::{filled, owned};
use crate::pace::Pace;

/// The dates of arrivals that are only times of day. One with no date goes on 01/01/1970.
pub enum Dates<'a> {
    Unknown,
    One(Day),
    /// There is the number of a [`Day`] for each arrival, or that of [`Day::MISSING`].
    Each(&'a [i64]),
}

impl Dates<'_> {
    #[inline]
    fn of(&self, row: usize) -> Option<Day> {
        match self {
            Self::Unknown => None,
            Self::One(day) => Some(*day),
            Self::Each(days) => Some(Day(days[row])).filter(|&day| day != Day::MISSING),
        }
    }
}

/// Columns of microseconds since 1970, with NaN where there is no time. One that is borrowed is
/// the column that was given, which needed no change.
pub struct VisitTimes<'a> {
    pub arrived: Cow<'a, [f64]>,
    pub called: Cow<'a, [f64]>,
    pub ended: Cow<'a, [f64]>,
    /// What the wall clock adds to each row, if the clocks changed.
    pub clock_shifts: Option<Vec<f64>>,
    /// Each arrival's offset from UTC, if the arrivals have a zone.
    offsets: Option<Cow<'a, [f64]>>,
    /// Whether the arrivals, the calls and the ends were only times of day.
    pub are_times_of_day: [bool; 3],
    /// Whether the arrivals are timestamps on a stand-in date, and no real one was given.
    pub lacks_dates: bool,
    /// The arrivals whose timestamp is not on the date that was given for them.
    pub rows_off_their_date: Vec<usize>,
    /// The date that the arrivals had before they were given their own.
    stand_in: Option<Day>,
    log_format: &'a LogFormat,
}

impl<'a> VisitTimes<'a> {
    /// The calls and the ends have a row for each arrival. Every time becomes a standard one, so
    /// that people are in their true order when the clocks go back.
    pub fn new(
        arrivals: Times<'a>,
        dates: &Dates,
        [calls, ends]: [Option<Times<'a>>; 2],
        log_format: &'a LogFormat,
        pace: &Pace,
    ) -> Result<Self> {
        let mut times = Self::of_arrivals(arrivals, dates, log_format, pace)?;
        (times.called, times.are_times_of_day[1]) = times.following(&times.arrived, calls, pace)?;
        (times.ended, times.are_times_of_day[2]) = times.following(&times.called, ends, pace)?;
        times.put_in_standard_time()?;
        times.check_calendar()?;
        Ok(times)
    }

    fn of_arrivals(
        mut arrivals: Times<'a>,
        dates: &Dates,
        log_format: &'a LogFormat,
        pace: &Pace,
    ) -> Result<Self> {
        let rows = arrivals.rows();
        let only_day = arrivals.only_day();
        let is_usual_stand_in = only_day.is_some_and(is_stand_in);
        // A date that is a day off may be the shift's. One further off shows a stand-in, such as
        // the today that pandas puts on a time whose format it was not told.
        let stand_in = only_day.filter(|day| {
            let is_far = |date: Day| date.0.abs_diff(day.0) > 1;
            let mut given = (0..rows).filter_map(|row| dates.of(row));
            given.any(|date| is_usual_stand_in || is_far(date))
        });
        if let Some(day) = stand_in {
            take_off_date(&mut arrivals, day, log_format)?;
        }
        let mut rows_off_their_date = Vec::new();
        if !matches!(dates, Dates::Unknown) {
            let placed = pace.map(arrivals.values.iter().enumerate(), |(row, &micros)| {
                let Some(date) = dates.of(row) else { return Ok(micros) };
                if !arrivals.is_timestamp(row) {
                    return Ok(Time::midnight(date).micros() + micros);
                }
                if !micros.is_nan() && date != Time(micros).day() {
                    rows_off_their_date.try_reserve(1)?;
                    rows_off_their_date.push(row);
                }
                Ok(micros)
            })?;
            arrivals.values = placed.into();
        }
        Ok(Self {
            arrived: arrivals.values,
            called: Cow::default(),
            ended: Cow::default(),
            clock_shifts: None,
            are_times_of_day: [arrivals.kind != Kind::Timestamp, false, false],
            offsets: arrivals.offsets,
            lacks_dates: is_usual_stand_in && stand_in.is_none(),
            rows_off_their_date,
            stand_in,
            log_format,
        })
    }

    fn put_in_standard_time(&mut self) -> Result<()> {
        let changes = |offsets: &Cow<[f64]>| has_any(offsets, |offset| offset != offsets[0]);
        let Some(offsets) = self.offsets.take().filter(changes) else { return Ok(()) };
        let least = offsets.iter().copied().fold(f64::INFINITY, f64::min);
        let mut shifts = owned(offsets)?;
        for shift in &mut shifts {
            *shift -= least;
        }
        for column in [&mut self.arrived, &mut self.called, &mut self.ended] {
            *column = owned(take(column))?.into();
            for (instant, shift) in column.to_mut().iter_mut().zip(&shifts) {
                *instant -= shift;
            }
        }
        self.clock_shifts = Some(shifts);
        Ok(())
    }

    /// Standard time, or a call after midnight, may be just past an end of the calendar.
    fn check_calendar(&self) -> Result<()> {
        let is_outside = |instant: f64| !instant.is_nan() & !is_in_calendar(instant);
        let columns = [&self.arrived, &self.called, &self.ended];
        if !columns.iter().any(|column| has_any(column, is_outside)) {
            return Ok(());
        }
        let is_bad = |row: usize, arrived: f64| {
            // `min` and `max` pass over a NaN, so this is the call, the end or the arrival.
            let end_of_wait = self.called[row].min(self.ended[row]).max(arrived);
            !arrived.is_nan() && (is_outside(arrived) || is_outside(end_of_wait))
        };
        refuse_any(&self.arrived, is_bad, |_| outside_calendar("visit"))
    }

    /// Reads the times of what follows `starts`, or else the arrivals, and tells whether they were
    /// times of day. A time of day takes its date from its start.
    fn following(
        &self,
        starts: &[f64],
        times: Option<Times<'a>>,
        pace: &Pace,
    ) -> Result<(Cow<'a, [f64]>, bool)> {
        let Some(mut times) = times else {
            return Ok((filled(f64::NAN, starts.len())?.into(), false));
        };
        let stand_in = match (times.only_day(), self.stand_in) {
            _ if self.lacks_dates => None,
            (Some(day), Some(of_arrivals)) if day.0.abs_diff(of_arrivals.0) <= 1 => {
                Some(of_arrivals)
            }
            (day, _) => day.filter(|&day| is_stand_in(day)),
        };
        if let Some(day) = stand_in {
            take_off_date(&mut times, day, self.log_format)?;
        }
        let are_timestamps = times.kind == Kind::Timestamp;
        if are_timestamps && (self.offsets.is_none() || times.offsets.is_none()) {
            return Ok((times.values, false));
        }
        let instants = pace.map(times.values.iter().enumerate(), |(row, &micros)| {
            // A wait across a change of the clocks keeps its true length.
            let to_the_arrivals_clock = match (&self.offsets, &times.offsets) {
                (Some(of_arrivals), Some(own)) => Span(of_arrivals[row] - own[row]),
                _ => Span::ZERO,
            };
            if times.is_timestamp(row) {
                return Ok(micros + to_the_arrivals_clock.micros());
            }
            let start = if starts[row].is_nan() { self.arrived[row] } else { starts[row] };
            // A time on the day after a stand-in is on the day after the arrival.
            let on_the_first_day = if stand_in.is_some() { self.arrived[row] } else { start };
            let midnight = Time::midnight(Time(on_the_first_day).day());
            let time = midnight + Span(micros).turned_by(to_the_arrivals_clock);
            Ok(time.past_midnight_if_long_before(Time(start)).micros())
        })?;
        Ok((instants.into(), !are_timestamps))
    }
}

/// Turns timestamps into the time since the start of that day.
fn take_off_date(times: &mut Times, day: Day, log_format: &LogFormat) -> Result<()> {
    for value in times.values_mut()? {
        *value -= Time::midnight(day).micros();
    }
    times.kind = Kind::Duration;
    times.offsets = None;
    times.blank_markers(log_format)
}

#[cfg(test)]
mod tests {
    use super::super::column::tests::{message, moments};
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
        let column =
            |texts| Times::from_log_moments(moments(texts), "time", &pace)?.of_a_log(&pace);
        let later = [Some(column(called)?), Some(column(ended)?)];
        let VisitTimes { arrived, called, ended, .. } =
            VisitTimes::new(column(arrived)?, dates, later, &log_format, &pace)?;
        Ok(Log { arrived: arrived.to_vec(), called: called.to_vec(), ended: ended.to_vec() })
    }

    fn written(instants: &[f64]) -> Vec<String> {
        instants.iter().map(|&micros| Time(micros).to_string()).collect()
    }

    #[test]
    fn times_of_day_go_on_their_dates_and_may_run_past_midnight() {
        let dates = Dates::Each(&[DAY.0, DAY.0 + 3]);
        let times = log(&dates, &["23:50", "23:00"], &["00:10", ""], &["00:20", "01:00"]).unwrap();
        assert_eq!(written(&times.arrived), ["01/10/2024 23:50", "04/10/2024 23:00"]);
        assert_eq!(written(&times.called[..1]), ["02/10/2024 00:10"]);
        assert!(times.called[1].is_nan());
        assert_eq!(written(&times.ended), ["02/10/2024 00:20", "05/10/2024 01:00"]);
    }

    #[test]
    fn a_call_is_put_on_the_clock_of_its_arrival() {
        let arrived = ["2018-11-03 23:50-03:00"];
        let times = log(&Dates::Unknown, &arrived, &["2018-11-04 01:10-02:00"], &["03:15Z"]);
        let times = times.unwrap();
        assert_eq!(written(&times.called), ["04/11/2018 00:10"]);
        assert_eq!(written(&times.ended), ["04/11/2018 00:15"]);
    }

    #[test]
    fn a_time_up_to_twelve_hours_before_its_start_stays_on_its_day() {
        let times = log(&Dates::One(DAY), &["20:00"; 2], &["08:00", "07:59"], &[""; 2]).unwrap();
        assert_eq!(written(&times.called), ["01/10/2024 08:00", "02/10/2024 07:59"]);
    }

    #[test]
    fn arrivals_must_be_instants() {
        let refusal = |dates, text| message(log(&dates, &[text], &[""], &[""]).unwrap_err());
        assert!(refusal(Dates::Unknown, "45566.3").ends_with("number: convert the column"));
        assert!(refusal(Dates::Unknown, "01/10/2024").ends_with("a time of day is missing"));
        assert!(refusal(Dates::One(Day::LAST), "24:00").ends_with("outside the years 1 to 9999"));
    }

    #[test]
    fn a_cell_among_times_of_day_keeps_a_real_date_and_loses_a_stand_in() {
        let calls = ["08:10", "08:20", "03/10/2024 08:30", "1899-12-30 08:40"];
        let times = log(&Dates::One(DAY), &["08:00"; 4], &calls, &[""; 4]).unwrap();
        assert_eq!(
            written(&times.called[1..]),
            ["01/10/2024 08:20", "03/10/2024 08:30", "01/10/2024 08:40"]
        );
    }
}
