session_suite::program!(suite_export::Cli);
