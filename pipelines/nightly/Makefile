# A suite that follows a site's traffic. Copy this folder, and run `make` in it every night.
#
#   make          feeds the logs that are new, and writes suite.ndjson, ci.ndjson and report.html
#   make flush    also feeds the sessions that were still open at the end of the last log
#   make reset    forgets all that was fed, so that the next run starts from the logs that are there
#
# After any failure, run it again. See docs/nightly.md.

# The finished logs, not the one being written. Their names must sort by date.
LOG_DIR = /var/log/nginx
LOG_NAMES = access.log-*

# The stages. Add flags here, or use the jq program beside this file: ROWS = jq -nc -f rows.jq
SESSIONS = log2sess
ROWS = ctx
K = 2

# The requests that ci.ndjson may make.
BUDGET = 2000

SHELL := bash
.SHELLFLAGS := -eo pipefail -c
.PHONY: all flush reset FORCE
# Or make would delete the store when it is interrupted.
.PRECIOUS: suite.db

# Feeds the store from log2sess's argument $1.
feed = $(SESSIONS) --carry open.ndjson $1 | $(ROWS) | \
	suite-update --store suite.db -k $(K) --changes changes.ndjson > /dev/null

# A failed command leaves the old file in place.
into = > $@.new && mv $@.new $@ || { rm -f $@.new; exit 2; }

all: suite.ndjson ci.ndjson report.html

# nights/LOG marks a log as fed, also once it is compressed, and lists who came and went with it.
suite.db: FORCE
	@[[ -e $@ || ! -e nights ]] || { echo 'the store $@ is gone: restore it, or run make reset' >&2; exit 2; }
	@shopt -s failglob extglob; \
	for log in "$(LOG_DIR)"/$(LOG_NAMES); do \
		name=$${log##*/}; night=nights/$${name%.@(gz|zst|xz|bz2)}; \
		if [[ $$night -nt $$log ]]; then continue; fi; \
		$(call feed,"$$log"); \
		if [[ -e $@ ]]; then mkdir -p nights; cp changes.ndjson "$$night"; fi; \
	done

suite.ndjson: suite.db Makefile
	suite-update --quiet --store $< -k $(K) < /dev/null $(into)

ci.ndjson: suite.db Makefile
	suite-update --quiet --store $< --context < /dev/null | reduce --budget $(BUDGET) --cost requests $(into)

report.html: suite.ndjson
	suite-report $< changes.ndjson -o $@

flush: suite.db
	$(call feed,--flush)
	$(MAKE) all

reset:
	rm -rf suite.db suite.db-journal nights open.ndjson
