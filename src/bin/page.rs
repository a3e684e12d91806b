//! The page.

fn main() {
    ndpeek::ui::start();
}
