//! What a command does to the place where it writes.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Command, Stdio};

use crate::support::{Scratch, eventually};

fn with_input() -> Scratch {
    Scratch::with("np.save('in.npy', np.arange(3))")
}

fn write_with_mode(scratch: &Scratch, name: &str, mode: u32) {
    fs::write(scratch.path(name), "old").unwrap();
    fs::set_permissions(scratch.path(name), Permissions::from_mode(mode)).unwrap();
}

fn mode(scratch: &Scratch, name: &str) -> u32 {
    scratch.path(name).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn a_replaced_file_keeps_its_mode() {
    let scratch = with_input();
    for wanted in [0o600, 0o640, 0o666] {
        write_with_mode(&scratch, "out.csv", wanted);
        scratch.ndpeek(&["export", "in.npy", "-o", "out.csv"]).success();
        assert_eq!(mode(&scratch, "out.csv"), wanted);
        assert_eq!(fs::read_to_string(scratch.path("out.csv")).unwrap(), "0\n1\n2\n");
    }
}

#[test]
fn a_private_folder_stays_private() {
    let scratch = with_input();
    scratch.python("os.mkdir('site', 0o700)");
    scratch.ndpeek(&["share", "in.npy", "-o", "site"]).success();
    assert!(scratch.path("site/index.html").exists());
    assert_eq!(mode(&scratch, "site"), 0o700);
}

#[test]
fn a_write_protected_file_is_left_alone() {
    let scratch = with_input();
    write_with_mode(&scratch, "out.csv", 0o444);
    let before = scratch.contents();
    assert!(scratch.ndpeek(&["export", "in.npy", "-o", "out.csv"]).refusal().contains("write-protected"));
    assert_eq!(scratch.contents(), before);
}

#[test]
fn a_link_stays_and_its_target_is_written() {
    let scratch = with_input();
    fs::create_dir(scratch.path("elsewhere")).unwrap();
    write_with_mode(&scratch, "elsewhere/old.csv", 0o600);
    for target in ["old.csv", "new.csv"] {
        symlink(target, scratch.path(&format!("elsewhere/to-{target}"))).unwrap();
        symlink(format!("elsewhere/to-{target}"), scratch.path(target)).unwrap();
        scratch.ndpeek(&["export", "in.npy", "-o", target]).success();
        assert!(scratch.path(target).is_symlink());
        assert_eq!(fs::read_to_string(scratch.path("elsewhere").join(target)).unwrap(), "0\n1\n2\n");
    }
    assert_eq!(mode(&scratch, "elsewhere/old.csv"), 0o600);
    symlink("loop.csv", scratch.path("loop.csv")).unwrap();
    assert!(scratch.ndpeek(&["export", "in.npy", "-o", "loop.csv"]).refusal().contains("loop"));
}

/// An export that would take minutes, of a file with a hole for its data.
struct LongExport {
    scratch: Scratch,
    process: Child,
}

impl LongExport {
    fn start(launcher: &str) -> Self {
        let scratch = Scratch::with("np.lib.format.open_memmap('in.npy', 'w+', 'u1', (1 << 32,))");
        let mut command = Command::new(launcher);
        command.args([env!("CARGO_BIN_EXE_ndpeek"), "export", "in.npy", "--output", "out.csv"]);
        let process = command.current_dir(scratch.path("")).stdin(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
        let export = Self { scratch, process };
        export.wait_for_more();
        export
    }

    fn written_bytes(&self) -> Option<u64> {
        let mut files = fs::read_dir(self.scratch.path("")).unwrap().flatten();
        Some(files.find(|file| file.file_name() != "in.npy")?.metadata().ok()?.len())
    }

    fn wait_for_more(&self) {
        let before = self.written_bytes().unwrap_or(0);
        eventually(|| self.written_bytes().is_some_and(|now| now > before));
    }

    fn signal(&self, number: u8) {
        self.scratch.python(&format!("os.kill({}, {number})", self.process.id()));
    }

    fn assert_ends_cleanly(mut self) {
        assert_eq!(self.process.wait().unwrap().code(), Some(130));
        assert_eq!(self.written_bytes(), None);
    }
}

#[test]
fn an_interrupted_export_leaves_nothing_behind() {
    let export = LongExport::start("env");
    export.signal(15);
    export.assert_ends_cleanly();
}

#[test]
fn an_export_under_nohup_outlives_a_hang_up() {
    let export = LongExport::start("nohup");
    export.signal(1);
    export.wait_for_more();
    export.signal(15);
    export.assert_ends_cleanly();
}
