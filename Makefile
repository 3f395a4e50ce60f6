# make         builds build/wavelane and the Vulkan driver
# make demo    blurs a picture and writes build/demo.png
# make test    builds everything and runs the tests
# make test-python   builds the Python extension and tests it, with packages from PyPI
# make test-asan, make test-tsan   run the tests under ASan and UBSan, or under TSan
# make snapshots   rewrites what tests/snapshots expects of each pass
# make lint    checks format, clang-tidy, ruff and mypy
# Each first installs the Debian packages that it lacks.

BUILD := build
PYTHON := $(BUILD)/python-environment/bin/python
PRESET := -G Ninja -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 -DWAVELANE_SANITIZER=$(SANITIZER) \
	$(foreach kind,EXE SHARED MODULE,-DCMAKE_$(kind)_LINKER_FLAGS=-fuse-ld=lld)

.PHONY: wavelane demo test test-asan test-tsan test-python python lint snapshots configure clean

wavelane: configure
	cmake --build $(BUILD) --target wavelane wavelane_driver

demo: wavelane
	$(BUILD)/wavelane run examples/demo/demo.yaml
	@echo "Wrote $(BUILD)/demo.png"

test: configure
	@tools/install-packages xvfb xdotool
	cmake --build $(BUILD)
	ctest --test-dir $(BUILD) --output-on-failure --parallel $$(nproc)

snapshots: configure
	cmake --build $(BUILD) --target snapshot_tests
	WAVELANE_UPDATE_SNAPSHOTS=1 $(BUILD)/snapshot_tests --gtest_brief=1

test-asan test-tsan: test-%:
	$(MAKE) test BUILD=$(BUILD)/$* SANITIZER=$*

test-python: python
	cmake --build $(BUILD) --target _core wavelane
	PYTHONPATH=$(BUILD)/python $(PYTHON) -m pytest -q -p no:cacheprovider tests/python

python: configure
	tools/install-packages python3-dev python3-venv
	test -x $(PYTHON) || python3 -m venv $(BUILD)/python-environment
	$(PYTHON) -m pip install --quiet --disable-pip-version-check -r tests/python/requirements.txt
	cmake -B $(BUILD) -S . -DWAVELANE_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(PYTHON))

lint: python
	tools/install-packages clang-format-19 clang-tidy-19
	tools/lint $(BUILD)

configure:
	@tools/install-packages $$(cat packages.txt)
	@test -f $(BUILD)/build.ninja || cmake -S . -B $(BUILD) $(PRESET)

clean:
	rm -rf $(BUILD)
