fn main() -> std::process::ExitCode {
    ndpeek::cli::main()
}
