# shellcheck shell=bash disable=SC2154
# Wagtail from PyPI, in a project of ours: a village gazette with a few posts.

python3 -m venv venv
venv/bin/pip install --quiet --no-compile --disable-pip-version-check --requirement "$here/seed/requirements.txt"

# Each instance gets its own copy of Wagtail's code, to plant faults in.
mv venv/lib/python*/site-packages/wagtail app
find app/wagtail -type d -name locale -prune -exec rm -r {} +
cp -r "$here/seed/gazette" app
mkdir state/media

export PYTHONPATH=app DJANGO_SETTINGS_MODULE=gazette.settings
venv/bin/django-admin makemigrations gazette --verbosity 0
venv/bin/django-admin migrate --verbosity 0
venv/bin/python - "$(sed -n 's/^password=//p' "$here/secrets")" < "$here/seed/fill_site.py"
