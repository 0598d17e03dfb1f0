fn main() -> std::process::ExitCode {
    rangekeeper::main()
}
