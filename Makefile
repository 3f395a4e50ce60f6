# make         builds build/wavelane
# make demo    blurs a picture and writes build/demo.png
# make test    builds everything and runs the tests
# make lint    checks format, clang-tidy, ruff and mypy
# Each first installs the Debian packages that it lacks.

BUILD := build
PRESET := -G Ninja -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
	$(foreach kind,EXE SHARED MODULE,-DCMAKE_$(kind)_LINKER_FLAGS=-fuse-ld=lld)

.PHONY: wavelane demo test lint configure clean

wavelane: configure
	cmake --build $(BUILD) --target wavelane

demo: wavelane
	$(BUILD)/wavelane run examples/demo/demo.yaml
	@echo "Wrote $(BUILD)/demo.png"

test: configure
	cmake --build $(BUILD)
	ctest --test-dir $(BUILD) --output-on-failure --parallel $$(nproc)

lint: configure
	tools/install-packages clang-format-19 clang-tidy-19
	tools/lint $(BUILD)

configure:
	@tools/install-packages $$(cat packages.txt)
	@test -f $(BUILD)/build.ninja || cmake -S . -B $(BUILD) $(PRESET)

clean:
	rm -rf $(BUILD)
