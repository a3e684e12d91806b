//! The worker that a first visit loads.

fn main() {
    ndpeek::web::worker::start(ndpeek::format::readers::LIGHT, ndpeek::engine::jobs::LIGHT);
}
