session_suite::program!(lattice_reduce::Cli);
