session_suite::program!(suite_replay::Cli);
