//! The signals that end a command.
#![allow(unsafe_code, reason = "neither the standard library nor ctrlc can tell which signals are ignored")]

/// As shells report Ctrl-C.
const INTERRUPTED: i32 = 130;

/// On Ctrl-C, a hang-up or `kill`, cleans up and exits. A signal that the caller has told the process to ignore,
/// as `nohup` does, stays ignored.
pub fn exit_after(clean_up: impl Fn() + Send + 'static) {
    #[cfg(unix)]
    let ignored = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM].map(|signal| ignore(signal).then_some(signal));
    let _ = ctrlc::set_handler(move || {
        clean_up();
        std::process::exit(INTERRUPTED);
    });
    #[cfg(unix)]
    for signal in ignored.into_iter().flatten() {
        ignore(signal);
    }
}

/// Says whether it was ignored already.
#[cfg(unix)]
fn ignore(signal: libc::c_int) -> bool {
    // SAFETY: this installs no code, and ignoring is allowed for any signal that can be caught.
    unsafe { libc::signal(signal, libc::SIG_IGN) == libc::SIG_IGN }
}
