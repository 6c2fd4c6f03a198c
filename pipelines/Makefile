# The paper's experiment, from installing the subjects to the finished page. See docs/experiment.md.
#
#   make tables    all subjects; resumes where it stopped; with -j3 side by side
#   make quick     all of it at small scale on DokuWiki
#   make redraw    the page from the results that are committed, without the subjects
#   make routes    how well the routes learned from django-oscar's traffic match its URL patterns

SHELL := bash
.SHELLFLAGS := -eo pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: tables quick redraw routes page tools

SUBJECTS ?= $(patsubst subjects/%/experiment,%,$(wildcard subjects/*/experiment))
RESULTS ?= results
PAGE ?= ../docs/results
export WORK ?= $(abspath ../target/experiment)
export TOOLS ?= $(abspath ../target/release)
export FAULTS ?= 40
export SEEDS ?= 30

tables: $(SUBJECTS:%=$(WORK)/%/published)
	$(MAKE) page

quick:
	$(MAKE) tables SUBJECTS=dokuwiki SESSIONS=60 FAULTS=10 SEEDS=3 \
		WORK=$(WORK)/quick RESULTS=$(WORK)/quick/results PAGE=$(WORK)/quick/page

redraw: page

routes: $(WORK)/oscar/recorded
	experiment/step oscar check_routes

page: | tools
	gzip -dc $(RESULTS)/*.ndjson.gz | $(TOOLS)/suite-report --experiment $(PAGE)

tools:
ifeq ($(TOOLS),$(abspath ../target/release))
	cargo build --release --manifest-path ../Cargo.toml --workspace --bins --examples
endif

# Each step leaves a file of its name when it is done, and needs the one before.
define step
$$(WORK)/%/$(1): $(if $(2),$$(WORK)/%/$(2)) | tools
	experiment/step $$* $(1)
	touch $$@
endef

$(eval $(call step,recorded))
$(eval $(call step,saved,recorded))
$(eval $(call step,covered,saved))
$(eval $(call step,expected,covered))
$(eval $(call step,seeded,expected))
$(eval $(call step,judged,seeded))
$(eval $(call step,chosen,judged))
$(eval $(call step,confirmed,chosen))

$(WORK)/%/published: $(WORK)/%/confirmed
	mkdir -p $(RESULTS)
	cat $(addprefix $(WORK)/$*/,matrix.ndjson suites.ndjson confirmations.ndjson) | gzip -9n > $(RESULTS)/$*.ndjson.gz
	touch $@
