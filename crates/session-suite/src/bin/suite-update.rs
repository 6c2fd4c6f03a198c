session_suite::program!(suite_update::Cli);
