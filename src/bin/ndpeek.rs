fn main() -> std::process::ExitCode {
    ndpeek::cli::main(ndpeek::format::readers::FULL, ndpeek::engine::jobs::FULL)
}
