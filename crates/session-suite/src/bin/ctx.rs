session_suite::program!(sessions_to_context::Cli);
