# shellcheck shell=bash disable=SC2154,SC2034

python=$(realpath -m "${SUBJECTS_DIR:-$pipelines/../target/subjects}")/oscar/installed/venv/bin/python

# The shop starts anew for each fault, which is slow if nothing stays compiled.
unset PYTHONDONTWRITEBYTECODE

run_in_shop() {
    PYTHONPATH=$INSTANCE/app DJANGO_SETTINGS_MODULE=shop.settings "$python" "$@"
}

check_routes() {
    run_in_shop "$here/check_routes.py" "$work/sessions.ndjson"
}

set_up() {
    need_packages curl
}

prepare() {
    # Lists of products take most of a replay's time.
    echo "OSCAR_PRODUCTS_PER_PAGE = 3" >> "$INSTANCE/app/shop/settings.py"
    cp "$here/covered.py" "$INSTANCE/app/shop"
    run_in_shop "$here/add_offers.py"
}

server_options() {
    [[ -z ${COVERAGE-} ]] || echo shop.covered:application
}

write_coverage() {
    curl --silent --fail --noproxy '*' "http://127.0.0.1:$(< "$INSTANCE/port")/coverage.lcov"
}

compiles() {
    [[ $(< "$1/path") != *.py ]] || "$python" -m ast "$1/faulty"
}

# A compiled file of the same time and size would hide the change.
changed() {
    rm -f "$(dirname "$1")/__pycache__/$(basename "$1" .py)".*.pyc
}

describe() {
    "$python" "$here/describe.py" "$INSTANCE/app/oscar"
}
