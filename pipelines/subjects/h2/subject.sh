# shellcheck shell=bash disable=SC2154,SC2034

# A copy that is put under a running H2 is ignored.
reads_state_only_at_start=true

serve() {
    # With a hosts file of its own, Java asks no name server.
    echo "127.0.0.1 localhost $HOSTNAME" > "$instance/scratch/hosts"
    cd "$state" || return
    ((${#server_options[@]})) || server_options=(-cp "$instance/app/h2.jar" org.h2.tools.Server)
    exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djdk.net.hosts.file="$instance/scratch/hosts" \
        -Duser.home="$state" -Duser.timezone=UTC -Dh2.bindAddress=127.0.0.1 \
        "${server_options[@]}" -web -webPort "$1" -ifExists
}

count_edits() {
    java -cp "$instance/app/h2.jar" org.h2.tools.Shell -url "jdbc:h2:$state/library;ACCESS_MODE_DATA=r" \
        -user sa -password "$(sed -n 's/^password=//p' "$here/secrets")" \
        -sql "SELECT count(*) FROM loans WHERE reader = 'Alice' AND book = 3" | sed -n 2p
}
