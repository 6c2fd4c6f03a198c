session_suite::program!(session_suite::Cli);
