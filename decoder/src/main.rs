fn main() -> std::process::ExitCode {
    rangekeeper::command::main()
}
