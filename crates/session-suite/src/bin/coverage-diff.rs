session_suite::program!(coverage_diff::Cli);
