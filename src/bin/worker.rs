//! The web worker.

fn main() {
    ndpeek::web::worker::start();
}
