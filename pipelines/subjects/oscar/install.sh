# shellcheck shell=bash disable=SC2154
# django-oscar from PyPI, in a project of ours with a small catalogue.

python3 -m venv venv
venv/bin/pip install --quiet --no-compile --disable-pip-version-check --requirement "$here/seed/requirements.txt"

# Each instance gets its own copy of Oscar's code, to plant faults in.
mv venv/lib/python*/site-packages/oscar app
rm -r app/oscar/locale
cp -r "$here/seed/shop" app
mkdir state/media
cp app/oscar/static/oscar/img/image_not_found.jpg state/media

export PYTHONPATH=app DJANGO_SETTINGS_MODULE=shop.settings
venv/bin/django-admin migrate --run-syncdb --verbosity 0
venv/bin/python - "$(sed -n 's/^password=//p' "$here/secrets")" < "$here/seed/fill_shop.py"
venv/bin/django-admin rebuild_index --noinput --verbosity 0
