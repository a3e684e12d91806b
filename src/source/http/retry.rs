//! Whether a request is sent again, and how soon.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use web_time::{Instant, SystemTime};

use super::{Contact, Reply, WaitCause};
use crate::{Error, Result};

const TIMEOUT_VARIABLE: &str = "NDPEEK_TIMEOUT";
const FIRST_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_TIMEOUTS: u32 = 3;
const BACKOFF: Duration = Duration::from_millis(200);
const MAX_RETRIES: u32 = 5;
/// From a second, doubling: enough to outlast a limit by the minute that a browser may not read.
const MAX_RATE_LIMIT_RETRIES: u32 = 7;
const MAX_WAIT: Duration = Duration::from_secs(3600);
/// A larger `X-RateLimit-Reset` is a time, and a smaller one a number of seconds.
const MIN_UNIX_TIME: f64 = 1e9;

/// By origin, the time until which a host has asked to be left alone.
static RATE_LIMITS: Mutex<BTreeMap<String, Instant>> = Mutex::new(BTreeMap::new());

/// Why an attempt brought no whole reply.
pub enum Failure {
    Timeout,
    Connection(String),
    /// Trying again would not help.
    Final(Error),
}

/// What one request has met so far.
pub struct Retries {
    first_timeout: Duration,
    timeouts: u32,
    pub failures: u32,
    rate_limits: u32,
}

impl Retries {
    pub fn new() -> Result<Self> {
        let first_timeout = match std::env::var(TIMEOUT_VARIABLE) {
            Err(_) => FIRST_TIMEOUT,
            Ok(text) => (text.parse().ok().and_then(seconds).filter(|timeout| !timeout.is_zero()))
                .ok_or_else(|| Error::Request(format!("{TIMEOUT_VARIABLE} must be a number of seconds above 0")))?,
        };
        Ok(Self { first_timeout: first_timeout.min(MAX_WAIT), timeouts: 0, failures: 0, rate_limits: 0 })
    }

    /// For how long the next attempt may bring nothing. A lost request is soon sent again, and a slow host gets longer.
    pub fn timeout(&self) -> Duration {
        self.first_timeout * (self.timeouts + 1)
    }

    /// The pause before the next attempt, or `None` if this reply stands.
    pub fn after_reply(&mut self, reply: &Reply) -> Option<(WaitCause, Duration)> {
        let asked = asked_wait(reply);
        if asked.is_none() && reply.status != 429 {
            let pause = reply.is_passing_failure().then(|| self.backoff(MAX_RETRIES))??;
            return Some((WaitCause::Failure, pause.max(BACKOFF)));
        }
        // A stated time that keeps proving too short, as with a wrong clock, must not lead to a flood.
        let minimum = Duration::from_secs(1 << self.rate_limits);
        let pause = asked.map_or(minimum, |asked| if self.rate_limits == 0 { asked } else { asked.max(minimum / 2) });
        self.rate_limits += 1;
        (self.rate_limits <= MAX_RATE_LIMIT_RETRIES && pause <= MAX_WAIT).then_some((WaitCause::RateLimit, pause))
    }

    /// The pause before the next attempt, or else the error to give up with.
    pub fn after_failure(&mut self, failure: Failure, contact: Contact) -> Result<(WaitCause, Duration)> {
        match failure {
            Failure::Final(error) => Err(error),
            Failure::Timeout if self.timeouts + 1 < MAX_TIMEOUTS => {
                self.timeouts += 1;
                Ok((WaitCause::Silence, Duration::ZERO))
            }
            Failure::Timeout => Err(Error::Interrupted(format!("did not answer in time, in {MAX_TIMEOUTS} tries"))),
            Failure::Connection(cause) if contact == Contact::First => {
                Ok((WaitCause::Failure, self.backoff(2).ok_or(Error::Unreachable(cause))?))
            }
            Failure::Connection(cause) => {
                let lost = || Error::Interrupted(format!("was answering, but the connection was lost ({cause})"));
                Ok((WaitCause::Failure, self.backoff(MAX_RETRIES).ok_or_else(lost)?))
            }
        }
    }

    /// The first retry is at once, since the usual cause is a connection that had been idle for too long.
    fn backoff(&mut self, max_retries: u32) -> Option<Duration> {
        let pause = if self.failures == 0 { Duration::ZERO } else { BACKOFF * (1 << self.failures) };
        self.failures += 1;
        (self.failures <= max_retries).then_some(pause)
    }
}

/// Keeps other requests to this origin back as well.
pub fn hold_back(origin: &str, duration: Duration) {
    let mut limits = RATE_LIMITS.lock().unwrap_or_else(PoisonError::into_inner);
    let until = Instant::now() + duration;
    limits.entry(origin.to_owned()).and_modify(|known| *known = until.max(*known)).or_insert(until);
}

pub fn held_back_for(origin: &str) -> Option<Duration> {
    let until = *RATE_LIMITS.lock().unwrap_or_else(PoisonError::into_inner).get(origin)?;
    until.checked_duration_since(Instant::now()).filter(|left| !left.is_zero())
}

/// How long the headers of a refusal say to wait: `Retry-After` (RFC 9110, 10.2.3), the IETF's `RateLimit` as Hugging
/// Face sends it, or `X-RateLimit-Reset` as Zenodo does.
pub fn asked_wait(reply: &Reply) -> Option<Duration> {
    let date = |header| {
        let time = httpdate::parse_http_date(reply.header(header)?).ok()?;
        time.duration_since(std::time::UNIX_EPOCH).ok()
    };
    // The host's own clock is better, but a browser seldom shows it.
    let now = date("date").or_else(|| SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).ok())?;
    let number = |header| reply.header(header)?.trim().parse::<f64>().ok();
    let retry_after =
        || number("retry-after").and_then(seconds).or_else(|| Some(date("retry-after")?.saturating_sub(now)));
    let reset = |header| {
        let value = number(header)?;
        Some(seconds(value)?.saturating_sub(if value < MIN_UNIX_TIME { Duration::ZERO } else { now }))
    };
    match reply.status {
        429 => retry_after()
            .or_else(|| used_up_quota(reply.header("ratelimit")?))
            .or_else(|| reset("ratelimit-reset"))
            .or_else(|| reset("x-ratelimit-reset")),
        503 => retry_after(),
        _ => None,
    }
}

/// From `"resolvers";r=0;t=287`. Of several quotas, that with the least remaining counts.
fn used_up_quota(header: &str) -> Option<Duration> {
    let quota = |quota: &str| {
        let parameter = |name| quota.split(';').find_map(|part| part.trim().strip_prefix(name)?.parse::<u64>().ok());
        Some((std::cmp::Reverse(parameter("r=").unwrap_or(0)), Duration::from_secs(parameter("t=")?)))
    };
    header.split(',').filter_map(quota).max().map(|(_, reset)| reset)
}

fn seconds(count: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(count).ok()
}
