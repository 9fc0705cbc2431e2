# Each target first sets up whatever it lacks. ARGS goes to the demo, to pytest or to the benchmarks.
.PHONY: demo test walk package browser bench

demo:
	@sh scripts/setup.sh demo
	@if [ "$$(uname)" = Linux ] && [ -z "$$DISPLAY$$WAYLAND_DISPLAY" ]; then \
		.venv/bin/python -m tandem2d demo --headless --screenshot demo.png $(ARGS) && \
		echo "There is no display, so the demo ran headless. Its last frame is demo.png."; \
	else \
		.venv/bin/python -m tandem2d demo $(ARGS); \
	fi

test:
	@sh scripts/setup.sh test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/python -m pytest -n auto --dist worksteal $(ARGS)

# WALK_SECONDS is the length of each of its walks; WALK_SEED repeats those of an earlier run.
walk:
	@sh scripts/setup.sh test
	WALK_SECONDS=$${WALK_SECONDS:-60} WALK_SEED=$${WALK_SEED:-$$(date +%s)} \
		.venv/bin/python -m pytest --timeout 0 -v tests/project/test_walk.py $(ARGS)

package:
	@sh scripts/setup.sh package
	.venv/bin/python -m pytest --timeout 900 scripts/package_checks $(ARGS)

browser:
	@sh scripts/setup.sh browser
	.venv-browser/bin/python -m pytest --timeout 600 -s scripts/browser_checks $(ARGS)

bench:
	@sh scripts/setup.sh bench
	@.venv-bench/bin/python -m benchmarks $(ARGS)
