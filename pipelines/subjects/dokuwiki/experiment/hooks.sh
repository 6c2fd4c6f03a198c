# shellcheck shell=bash disable=SC2154,SC2034

sessions=890

set_up() {
    need_packages php-pcov curl
}

prepare() {
    # A lock would expire between one replay and the next.
    cat >> "$INSTANCE/state/conf/local.php" << 'END'
$conf['locktime'] = 0;
$conf['subscribers'] = 1;
$conf['passcrypt'] = 'ssha';
END
    touch -r "$INSTANCE/state/conf/acl.auth.php" "$INSTANCE/state/conf/local.php"
}

server_options() {
    printf '%s\n' -d max_execution_time=5
    if [[ ${COVERAGE-} ]]; then
        printf '%s\n' -d pcov.enabled=1 -d "pcov.directory=$INSTANCE/app" -d 'pcov.exclude="~/(vendor|lang)/~"' \
            -d opcache.optimization_level=0 -d "auto_prepend_file=$here/coverage.php"
    else
        printf '%s\n' -d pcov.enabled=0
    fi
}

write_coverage() {
    # The server takes one request at a time, so this waits until the last one has written its lines.
    curl --silent --noproxy '*' --output /dev/null "http://127.0.0.1:$(< "$INSTANCE/port")/VERSION"
    cat "$INSTANCE/scratch/coverage.lcov"
    rm "$INSTANCE/scratch/coverage.lcov"
}

compiles() {
    php -l "$1/faulty"
}

describe() {
    php "$here/describe.php" "$INSTANCE/app"
}
