# shellcheck shell=bash disable=SC2154

serve() {
    # Some pages list the members of a set, whose order follows the hash seed.
    export PYTHONPATH=$instance/app DJANGO_SETTINGS_MODULE=gazette.settings PYTHONHASHSEED=0
    exec "$installed/venv/bin/python" -m waitress --threads=1 --listen="127.0.0.1:$1" \
        "${server_options[@]:-gazette.wsgi:application}"
}

list_writes() {
    python3 "$here/writes.py" "$state/gazette.db" "$installed/state/gazette.db"
}

# Revisions with the edited introduction.
count_edits() {
    list_writes | awk '/^revision .*Edited by Edith/ { count++ } END { print count + 0 }'
}
