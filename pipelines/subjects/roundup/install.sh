# shellcheck shell=bash disable=SC2154
# Roundup from PyPI, with its classic tracker, two accounts and three issues.

python3 -m venv venv
venv/bin/pip install --quiet --disable-pip-version-check --requirement "$here/seed/requirements.txt"

# The tracker's home holds its templates and its logic. Mail goes to a file, so none can confirm a registration.
settings=database=../../state/db,mail_debug=../../state/mail,mail_domain=example.org,mail_host=localhost
settings+=,instant_registration=yes,tracker_web=http://127.0.0.1/tracker/
venv/bin/roundup-admin -i app/tracker install classic sqlite "$settings" > /dev/null
venv/bin/roundup-admin -i app/tracker initialise "$(sed -n 's/^password=//p' "$here/secrets")"
venv/bin/roundup-admin -i app/tracker < "$here/seed/data.txt" > /dev/null

# Each instance gets its own copy of Roundup's code, to plant faults in.
mv venv/lib/python*/site-packages/roundup app
