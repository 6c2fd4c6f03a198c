session_suite::program!(replay_diff::Cli);
