fn main() -> std::process::ExitCode {
    nsg::main()
}
