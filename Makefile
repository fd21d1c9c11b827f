# Needs only Python 3.11 or later. ARGS go to the command: make acceptance ARGS="--tags @G1"
PYTHON ?= python3
TOX = .venv/bin/tox
BY_TAG = contract baseline pathology slow all

.PHONY: acceptance test up clean $(BY_TAG:%=test-%)

acceptance up: $(TOX)
	@$(TOX) -q -e $@ -- $(ARGS)

$(BY_TAG:%=test-%): test-%: $(TOX)
	@$(TOX) -q -e $* -- $(ARGS)

test: $(TOX)
	@$(TOX) -e lint,types,layers,unit,acceptance

# tox does not notice new dependencies of an editable install, so its environments go too.
$(TOX): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12")'
	rm -rf .tox
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet 'tox>=4.30,<5'
	@touch $@

clean:
	rm -rf .venv .tox
