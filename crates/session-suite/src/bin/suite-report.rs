session_suite::program!(suite_report::Cli);
