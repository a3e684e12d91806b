//! NumPy's `datetime64` and `timedelta64`: a count of some unit.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

pub const NOT_A_TIME: i64 = i64::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum TimeBase {
    Year,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
    Milli,
    Micro,
    Nano,
    Pico,
    Femto,
    Atto,
    Generic,
}

/// In the order of the enum.
const BASES: [(TimeBase, &str, &str); 14] = [
    (TimeBase::Year, "Y", "years"),
    (TimeBase::Month, "M", "months"),
    (TimeBase::Week, "W", "weeks"),
    (TimeBase::Day, "D", "days"),
    (TimeBase::Hour, "h", "hours"),
    (TimeBase::Minute, "m", "minutes"),
    (TimeBase::Second, "s", "seconds"),
    (TimeBase::Milli, "ms", "milliseconds"),
    (TimeBase::Micro, "us", "microseconds"),
    (TimeBase::Nano, "ns", "nanoseconds"),
    (TimeBase::Pico, "ps", "picoseconds"),
    (TimeBase::Femto, "fs", "femtoseconds"),
    (TimeBase::Atto, "as", "attoseconds"),
    (TimeBase::Generic, "", "generic time units"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TimeUnit {
    pub base: TimeBase,
    pub multiplier: u32,
}

impl TimeUnit {
    pub const fn of(base: TimeBase) -> Self {
        Self { base, multiplier: 1 }
    }

    /// ISO 8601, to the precision of the unit.
    pub fn date_text(self, count: i64) -> String {
        let ticks = i128::from(count) * i128::from(self.multiplier);
        let clock = |per_day: i128| (date(ticks.div_euclid(per_day)), ticks.rem_euclid(per_day));
        match self.base {
            _ if count == NOT_A_TIME => "NaT".to_owned(),
            TimeBase::Generic => count.to_string(),
            TimeBase::Year => format!("{:04}", 1970 + ticks),
            TimeBase::Month => format!("{:04}-{:02}", 1970 + ticks.div_euclid(12), ticks.rem_euclid(12) + 1),
            TimeBase::Week => date(ticks * 7),
            TimeBase::Day => date(ticks),
            TimeBase::Hour => format!("{}T{:02}", clock(24).0, clock(24).1),
            TimeBase::Minute => format!("{}T{:02}:{:02}", clock(1440).0, clock(1440).1 / 60, clock(1440).1 % 60),
            _ => {
                let digits = 3 * (self.base as usize - TimeBase::Second as usize);
                let per_second = 10_i128.pow(digits as u32);
                let (day, rest) = clock(86_400 * per_second);
                let second = rest / per_second;
                let whole = format!("{day}T{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60);
                if digits == 0 { whole } else { format!("{whole}.{:0digits$}", rest % per_second) }
            }
        }
    }

    pub fn duration_text(self, count: i64) -> String {
        match count {
            NOT_A_TIME => "NaT".to_owned(),
            _ => format!("{} {}", i128::from(count) * i128::from(self.multiplier), BASES[self.base as usize].2),
        }
    }
}

/// The inverse of [`date`], for months from 1 to 12 of the years from 1 on.
pub fn days_since_1970(year: i64, month: i64, day: i64) -> i64 {
    let months_since_march = 12 * year + month - 3;
    let year = months_since_march / 12;
    let month = months_since_march % 12;
    365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469
}

/// The proleptic Gregorian date. Date libraries stop at year 9999 or so, and NumPy's dates do not.
fn date(days_since_1970: i128) -> String {
    // Counted from 1 March of year 0, a leap day is always the last day of its year.
    let days = days_since_1970 + 719_468;
    let era = days.div_euclid(146_097);
    let day_of_era = days.rem_euclid(146_097);
    let year_of_era = (day_of_era - day_of_era / 1460 + day_of_era / 36_524 - day_of_era / 146_096) / 365;
    let day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
    let months_since_march = (5 * day_of_year + 2) / 153;
    let day = day_of_year - (153 * months_since_march + 2) / 5 + 1;
    let year = era * 400 + year_of_era + i128::from(months_since_march >= 10);
    format!("{year:04}-{:02}-{day:02}", (months_since_march + 2) % 12 + 1)
}

/// From what NumPy puts between the brackets: `ns`, `15m`, or nothing.
impl FromStr for TimeUnit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let code = text.trim_start_matches(|character: char| character.is_ascii_digit());
        let digits = &text[..text.len() - code.len()];
        let multiplier = if digits.is_empty() { Some(1) } else { digits.parse().ok() };
        let base = BASES.iter().find(|(_, known, _)| *known == code).map(|(base, ..)| *base);
        let unit = base.zip(multiplier).map(|(base, multiplier)| Self { base, multiplier });
        unit.ok_or_else(|| Error::Unsupported(format!("the time unit \"{text}\" is not known")))
    }
}

/// With its brackets, as it ends a dtype's name.
impl fmt::Display for TimeUnit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (BASES[self.base as usize].1, self.multiplier) {
            ("", _) => Ok(()),
            (code, 1) => write!(f, "[{code}]"),
            (code, multiplier) => write!(f, "[{multiplier}{code}]"),
        }
    }
}
