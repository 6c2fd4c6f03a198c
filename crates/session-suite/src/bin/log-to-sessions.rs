session_suite::program!(log_to_sessions::Cli);
