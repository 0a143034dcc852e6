//! The `nsg` program.

fn main() -> std::process::ExitCode {
    nsg::main()
}
