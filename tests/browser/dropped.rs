//! A dropped file is read through streams that skip, repeat and start afresh. Every member's checksum must still hold.

use std::process::Command;

use crate::harness::{in_each_browser, site};
use crate::support::{Ran, python};

#[test]
fn members_of_every_size_are_read_whole() {
    in_each_browser(|page| {
        let save = "import numpy as np
rng = np.random.default_rng(0)
model = {f'w{number}': rng.standard_normal(int(10 ** rng.uniform(1.5, 5.6))) for number in range(60)}
np.savez('stored', **model)
np.savez_compressed('deflated', **model)";
        python(page.files(), save);
        for name in ["stored.npz", "deflated.npz"] {
            page.visit(&format!("file={name}&path=&view=overview"));
            page.pick(&[&page.files().join(name)]);
            page.wait_for_text(".findings", "Nothing looks wrong in 60 arrays");
        }
    });
}

#[test]
fn a_shared_page_opened_from_disk_reads_a_dropped_file() {
    in_each_browser(|page| {
        python(page.files(), "import numpy as np; np.save('own', [1]); np.savez('dropped', w=np.arange(700_000))");
        let mut share = Command::new(env!("CARGO_BIN_EXE_ndpeek"));
        share.args(["share", "own.npy", "--output", "own.html"]).current_dir(page.files()).env("NDPEEK_SITE", site());
        Ran::of(&mut share).success();
        page.go_to(&format!("file://{}/own.html", page.files().display()));
        page.element("[data-stat=max][data-value='1']");
        page.pick(&[&page.files().join("dropped.npz")]);
        page.element("main[aria-busy=false] [data-stat=max][data-value='699999']");
    });
}
