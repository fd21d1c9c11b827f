# Needs only Python 3.11 or later. ARGS go to the command: make acceptance ARGS="--tags @G1"
PYTHON ?= python3
TOX = .venv/bin/tox
BY_TAG = contract baseline pathology slow all

.PHONY: acceptance test up hunt tox clean $(BY_TAG:%=test-%)

acceptance up hunt: tox
	@$(TOX) -q -e $@ -- $(ARGS)

$(BY_TAG:%=test-%): test-%: tox
	@$(TOX) -q -e $* -- $(ARGS)

test: tox
	@$(TOX) -e test

# Under a lock, for runs that start together.
tox:
	@$(PYTHON) -c 'import fcntl, subprocess, sys; lock = open("Makefile"); \
		fcntl.flock(lock, fcntl.LOCK_EX); sys.exit(subprocess.call(sys.argv[1:]))' $(MAKE) -s $(TOX)

# tox does not notice new dependencies of an editable install, so its environments go too.
$(TOX): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12")'
	@echo 'Installing into .venv and .tox, once.'
	rm -rf .tox
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet 'tox>=4.30,<5'
	@touch $@

clean:
	rm -rf .venv .tox
