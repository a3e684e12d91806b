//! Hosts that go silent, break off or ration their answers.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use futures::executor::block_on;
use ndpeek::Error;

use super::{MIB, hosting, open, pattern};
use crate::support::host::Habit::*;
use crate::support::host::{Host, Wording};
use crate::support::{Ran, Scratch, eventually};

fn ramp() -> Scratch {
    Scratch::with("np.save('ramp.npy', np.arange(600_000))")
}

fn export(scratch: &Scratch, host: &Host) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ndpeek"));
    command.args(["export", &host.url("ramp.npy"), "--output", "out.npy"]).current_dir(scratch.path(""));
    command
}

fn assert_exported(scratch: &Scratch) {
    scratch.python("assert (np.load('out.npy') == np.arange(600_000)).all()");
    fs::remove_file(scratch.path("out.npy")).unwrap();
}

/// The first line that it writes to standard error, while it is still running.
fn first_remark(mut command: Command) -> String {
    let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
    let remark = BufReader::new(process.stderr.take().unwrap()).lines().next();
    let is_running = process.try_wait().unwrap().is_none();
    process.kill().and_then(|()| process.wait()).unwrap();
    assert!(is_running, "{remark:?}");
    remark.unwrap().unwrap()
}

#[test]
fn a_request_that_goes_silent_is_sent_again() {
    let scratch = ramp();
    for (habit, moment) in [(IgnoresOne, 0), (IgnoresOne, 2), (StallsOnce, 1)] {
        let host = Host::serve(&scratch.path(""), &[]);
        host.after_requests(moment, move |host| host.set_habits(&[habit]));
        Ran::of(export(&scratch, &host).env("NDPEEK_TIMEOUT", "0.5")).success();
        assert_exported(&scratch);
        eventually(|| host.log().iter().any(|request| request.abandoned));
    }
}

#[test]
fn a_host_that_hangs_is_named_and_then_given_up_on() {
    let scratch = ramp();
    let host = Host::serve(&scratch.path(""), &[Hangs]);
    let refusal = Ran::of(export(&scratch, &host).env("NDPEEK_TIMEOUT", "0.05")).refusal();
    assert!(refusal.contains("did not answer in time"), "{refusal}");
    assert!(!scratch.path("out.npy").exists());
    let remark = first_remark(export(&scratch, &host));
    assert!(remark.contains(&host.origin["http://".len()..]) && remark.contains("has not answered"), "{remark}");
    assert!(Ran::of(export(&scratch, &host).env("NDPEEK_TIMEOUT", "soon")).refusal().contains("NDPEEK_TIMEOUT"));
}

#[test]
fn a_broken_range_goes_on_where_it_broke() {
    let bytes = pattern(5 * MIB, 0);
    let (_folder, host) = hosting(&bytes, &[DropsAfterMegabyte]);
    assert!(block_on(open(&host.url("data")).unwrap().read_whole("it")).unwrap() == bytes);
    assert_eq!(host.sent_bytes(), 5 * MIB);
}

#[test]
fn a_host_that_was_there_is_told_from_one_that_never_was() {
    let (_folder, host) = hosting(&pattern(2 * MIB, 0), &[]);
    let source = open(&host.url("data")).unwrap();
    host.set_habits(&[HangsUp]);
    assert!(matches!(block_on(source.read(MIB..2 * MIB)), Err(Error::Interrupted(_))));
    assert!(matches!(open(&host.url("data")), Err(Error::Unreachable(_))));
}

#[test]
fn a_rate_limit_is_waited_out_for_as_long_as_it_says() {
    let scratch = ramp();
    for wording in [Wording::RetryAfter, Wording::RetryAfterDate, Wording::RateLimit, Wording::ResetTime] {
        let host = Host::serve(&scratch.path(""), &[AsksToWait(wording, 299)]);
        let remark = first_remark(export(&scratch, &host));
        assert!(remark.contains("is limiting requests; going on in 29"), "{wording:?}: {remark}");
        assert_eq!(host.log().len(), 1);
    }
    let host = Host::serve(&scratch.path(""), &[]);
    host.after_requests(1, |host| host.set_habits(&[AsksToWait(Wording::RateLimit, 1)]));
    host.after_requests(2, |host| host.set_habits(&[]));
    Ran::of(&mut export(&scratch, &host)).success();
    assert_exported(&scratch);

    host.set_habits(&[AsksToWait(Wording::RetryAfter, 86_400)]);
    assert!(Ran::of(&mut export(&scratch, &host)).refusal().contains("1,440 minutes"));
}
