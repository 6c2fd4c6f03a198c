# shellcheck shell=bash disable=SC2154

serve() {
    # Some pages list the members of a set, whose order follows the hash seed.
    export PYTHONPATH=$instance/app DJANGO_SETTINGS_MODULE=shop.settings PYTHONHASHSEED=0
    exec "$installed/venv/bin/python" -m waitress --threads=1 --listen="127.0.0.1:$1" \
        "${server_options[@]:-shop.wsgi:application}"
}

# Orders by the account whose name was edited.
count_edits() {
    local query="SELECT count(*) FROM order_order JOIN auth_user ON auth_user.id = user_id
                 WHERE email = 'alice@example.org' AND last_name = 'Edited'"
    python3 -c 'import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchone())' \
        "$state/shop.db" "$query"
}
