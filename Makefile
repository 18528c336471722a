# Each target installs what it needs. For example: make test PYTHON=python3.13 ARGS="-k undo"
PYTHON ?= python3
VENV ?= .venv
ARGS ?=
# make faults SHARE=20 runs a twentieth of the fault tests.
SHARE ?= 1

# The second reaches the build backend in newer versions of pip.
PINNED := PIP_CONSTRAINT=constraints.txt PIP_BUILD_CONSTRAINT=constraints.txt
INSTALL := -m pip install --quiet --disable-pip-version-check
# Three workers even on two cores, because many tests wait for a process or a timer.
PYTEST := $(VENV)/bin/pytest -n 3 --dist loadgroup
OUTSIDE_PROGRAMS := browser or frameworks or harness or hermes or image or network
VERSION := $(shell $(PYTHON) -c 'import sys; v = sys.version_info[:2]; v >= (3, 11) and print("%d.%d" % v)')
REQUIRE_PYTHON = $(if $(VERSION),,$(error $(PYTHON) is not Python 3.11 or newer. Name one, as in: make demo PYTHON=python3.12))

.PHONY: help demo run test test-all test-deploy faults lint bench
.PRECIOUS: $(VENV)/.has-%

help:
	@echo "make demo      try the whole loop in a browser, with no account"
	@echo "make run       run the bot on Telegram, with this folder's .env if there is one"
	@echo "make test      run the tests, less those that run large outside programs"
	@echo "make test-all  run those too: Chromium, Hermes, Claude Code, Codex, agent frameworks, Caddy and the image"
	@echo "make test-deploy  follow docs/deployment.md on real systemd and Docker, under qemu; needs root"
	@echo "make faults    run the fault tests in full, or with SHARE=20 a twentieth"
	@echo "make lint      check style, types and imports"
	@echo "make bench     measure speed and memory"

demo: $(VENV)/.has-demo
	@$(VENV)/bin/gatebot demo $(ARGS)

run: $(VENV)/.has-demo
	@$(VENV)/bin/gatebot run $(if $(wildcard .env),--env-file .env) $(ARGS)

test: $(VENV)/.has-test
	$(PYTEST) --in-memory -m "not ($(OUTSIDE_PROGRAMS))" $(ARGS)

test-all: test
	$(PYTEST) -m "$(OUTSIDE_PROGRAMS)" $(ARGS)

test-deploy:
	tests/deploy/run.sh $(ARGS)

faults: $(VENV)/.has-test
	GATEBOT_FULL_FAULTS=$(SHARE) $(PYTEST) --in-memory tests/faults $(ARGS)

lint: $(VENV)/.has-lint $(VENV)/.has-demo
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

# Its own environment, because packages that only the tests need would change what is imported.
bench: .venv-agentbell/bin/agentbell
	@$(MAKE) --no-print-directory VENV=.venv-bench .venv-bench/.has-bench
	.venv-bench/bin/python -m bench $(ARGS)

.venv-agentbell/bin/agentbell:
	$(PYTHON) -m venv .venv-agentbell
	.venv-agentbell/bin/python $(INSTALL) agentbell==1.8.0

$(VENV)/.python-$(VERSION):
	$(REQUIRE_PYTHON)
	$(PYTHON) -m venv $(if $(wildcard $(VENV)/.python-*),--clear) $(VENV)
	@touch $@

$(VENV)/.has-%: $(VENV)/.python-$(VERSION) pyproject.toml constraints.txt
	@echo "Installing gatebot[$*] into $(VENV). This takes a minute, once."
	@$(PINNED) $(VENV)/bin/python $(INSTALL) --editable ".[$*]"
	@touch $@
