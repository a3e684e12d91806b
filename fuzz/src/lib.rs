//! What the targets share: each gives bytes to ndpeek as a user would, and looks at all that comes back.

mod bundle;
mod look;

use futures::executor::block_on;
use ndpeek::container::{Folder, Member};
use ndpeek::format::{Input, Readers};
use ndpeek::source;

pub use self::bundle::Bundle;
pub use self::look::look_through;

pub fn open_file(name: &str, bytes: &[u8]) {
    open(Input::File(Member::new(name, source::memory(bytes.to_vec()))));
}

/// A bundle of one file is that file, and any other is a folder.
pub fn open_bundle(bundle: Bundle) {
    match bundle.0.first_key_value() {
        Some((name, bytes)) if bundle.0.len() == 1 && !name.ends_with("zarr.json") => open_file(name, bytes),
        _ => open(Input::Folder(Folder::new(bundle))),
    }
}

fn open(input: Input) {
    block_on(async {
        if let Ok(root) = Readers::default().open(input).await {
            look_through(root).await;
        }
    });
}
