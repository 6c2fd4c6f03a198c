# shellcheck shell=bash disable=SC2154

serve() {
    # Roundup builds its links from a setting, and refuses forms that come from another address.
    sed -i "s|^web = .*|web = ${PUBLIC_URL:-http://127.0.0.1:$1}/tracker/|" app/tracker/config.ini
    # It does not run as root.
    if ((EUID == 0)); then
        chown -R nobody: "$state"
        server_options+=(-u nobody)
    fi
    # Some messages list the members of a set, whose order follows the hash seed.
    export PYTHONPATH=$instance/app PYTHONHASHSEED=0
    exec "$installed/venv/bin/roundup-server" -n 127.0.0.1 -p "$1" -t thread "${server_options[@]}" tracker=app/tracker
}

count_edits() {
    local query="SELECT count(*) FROM _issue JOIN _user ON _user.id = _issue._actor
                 WHERE _username = 'alice' AND _title = 'Kettle whistles at night'"
    python3 -c 'import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchone())' \
        "$state/db/db" "$query"
}
