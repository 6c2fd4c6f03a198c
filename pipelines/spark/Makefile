# The Spark job, on a small cluster on loopback. See docs/spark.md.
#
#   make test                        against the single-machine suite, with an executor killed
#   make run ARGS='LOG --output F'   the job on your own logs
#   make cost                        CPU seconds for a small and a large generated log; needs perf

SHELL := bash
.SHELLFLAGS := -eo pipefail -c
.PHONY: test run cost tools

ROOT := $(abspath ../..)
export WORK ?= $(ROOT)/target/spark
TOOLS ?= $(ROOT)/target/release
export PATH := $(TOOLS):$(PATH)

test: $(WORK)/installed tools
	./test

# The small log shows what a job costs before it reads anything.
cost: $(WORK)/installed tools $(WORK)/visits-2000 $(WORK)/visits-250000
	./cost $(WORK)/visits-2000
	./cost $(WORK)/visits-250000

$(WORK)/visits-%: traffic.awk
	mkdir -p $@.partial
	LC_ALL=C awk -v visits=$* -v folder=$@.partial -f $<
	rm -rf $@ && mv $@.partial $@

run: $(WORK)/installed tools
	./submit reduce_logs.py $(ARGS)

$(WORK)/installed: requirements.txt
	@command -v java > /dev/null || { echo 'Spark needs Java 17 or later' >&2; exit 2; }
	python3 -m venv $(WORK)/venv
	$(WORK)/venv/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

tools:
ifeq ($(TOOLS),$(ROOT)/target/release)
	cargo build --release --locked --manifest-path $(ROOT)/Cargo.toml -p session-suite --bins
endif
