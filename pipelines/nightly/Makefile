# A suite that follows a site's traffic. Copy this folder, and run `make` in it every night.
#
#   make          feeds the logs that are new, and writes suite.ndjson, ci.ndjson and report.html
#   make flush    also feeds the sessions that were still open at the end of the last log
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
.NOTPARALLEL:
.PHONY: all flush

logs := $(sort $(wildcard $(LOG_DIR)/$(LOG_NAMES)))
# A log that is compressed a night later is still the same log.
plain_name = $(notdir $(if $(filter %.gz %.zst %.xz %.bz2,$1),$(basename $1),$1))

# Feeds the store from log2sess's arguments $1, and lists who came and went in the file $2.
feed = $(SESSIONS) --carry open.ndjson $1 | $(ROWS) | \
	suite-update --store suite.db -k $(K) --changes $2 > /dev/null

# A failed command leaves the old file in place.
into = > $@.new && mv $@.new $@ || { rm -f $@.new; exit 2; }

all: suite.ndjson ci.ndjson report.html

# nights/LOG lists that night's changes, and marks the log as fed.
define night
nights/$(call plain_name,$1): $1 | nights
	$$(call feed,'$$<',changes.ndjson)
	cp changes.ndjson '$$@'
nights += nights/$(call plain_name,$1)
endef
$(foreach log,$(logs),$(eval $(call night,$(log))))

nights:
	mkdir $@

suite.ndjson: $(nights) $(wildcard suite.db)
	$(if $(logs),,$(error no log matches $(LOG_DIR)/$(LOG_NAMES)))
	suite-update --quiet --store suite.db -k $(K) < /dev/null $(into)

ci.ndjson: suite.ndjson Makefile
	suite-update --quiet --store suite.db --context < /dev/null | reduce --budget $(BUDGET) --cost requests $(into)

report.html: suite.ndjson
	suite-report suite.ndjson changes.ndjson -o $@

flush: $(nights)
	$(call feed,--flush,changes.ndjson)
	$(MAKE) all
