session_suite::program!(context_to_lattice::Cli);
