session_suite::program!(suite_record::Cli);
