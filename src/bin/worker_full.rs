//! The worker with every reader and job, loaded when one of the heavy ones is needed.

fn main() {
    ndpeek::web::worker::start(ndpeek::format::readers::FULL, ndpeek::engine::jobs::FULL);
}
