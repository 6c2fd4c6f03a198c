fn main() -> std::process::ExitCode {
    suite_cli::main::<visitors::Cli>()
}
