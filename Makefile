GO ?= go
NVCC ?= nvcc
GOLANGCI_LINT ?= golangci-lint
CLANG_FORMAT ?= clang-format
APIDIFF ?= apidiff

# The packages of the three modules in go.work.
ALL = ./... ./bench/... ./test/latest/...

.PHONY: lib test-lib
.PHONY: build demo release test test-race test-old-gnark cross api-check api-record fuzz test-faults test-gpu test-ptx sanitize soak bundle gpu-bundle bench lint kernels images clean

# GNARK=v0.14.0 builds against that version, for circuits whose hints have changed since.
build:
ifdef GNARK
	scripts/with-gnark $(GNARK) build -tags cuda -trimpath -o build/prove ./cmd/prove
else
	CGO_ENABLED=0 $(GO) build -tags cuda -trimpath -o build/prove ./cmd/prove
endif

lib:
	GO=$(GO) scripts/build-lib build/lib

demo: build
	rm -rf build/demo && mkdir build/demo
	CGO_ENABLED=0 $(GO) run -trimpath ./examples/export build/demo
	cd build/demo && ../prove setup --circuit circuit.r1cs --key circuit.pk --vk circuit.vk
	cd build/demo && ../prove --circuit circuit.r1cs --key circuit.pk --witness witness.bin --out proof.bin --public public.bin
	cd build/demo && ../prove verify --vk circuit.vk --proof proof.bin --public public.bin

PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

release:
	scripts/release $(PLATFORMS)

# The detector watches our code and gnark's. Watching the field arithmetic too would double the time.
# Packages that use sync's generic code stay watched: the linker shares one copy of that, and an unwatched copy hides
# everyone's synchronisation, so that races are reported in encoding/json.
RACE_TEST = CGO_ENABLED=1 $(GO) test -vet=off -tags cuda -race -gcflags='github.com/consensys/gnark-crypto/...=-dwarf=false -race=false' \
  $(foreach package,polynomial poseidon2,-gcflags='github.com/consensys/gnark-crypto/.../$(package)=-dwarf=false')
# The library's tests that use goroutines, cancelling, eviction, a pool, or tables built in the background.
CONCURRENT_TESTS = Concurrent|Shared|Close|Release|Cancel|Pool|Evicted|Tables|Callback|Weakly|Refilled|CardLost|Unload

# The GPU code runs on the emulated driver. Some of cli also runs without the tag. Vetting is lint's job.
# The test that the first line skips runs in the second.
test:
	$(GO) test -vet=off -tags cuda -skip '^TestConcurrentProofs$$' $(ALL)
	$(RACE_TEST) -run '$(CONCURRENT_TESTS)' ./prover ./circom ./poly ./internal/solver
	$(RACE_TEST) ./internal/residency
	$(GO) test -vet=off -run 'Crosscheck|ProofFiles' ./cli

# Whole packages under the detector, so that no concurrent test depends on its name to be watched.
# TestGadgets takes minutes under it, and the solver's other tests run the same goroutines.
test-race:
	$(RACE_TEST) -timeout 30m -skip '^TestGadgets$$|TenThousandCalls' ./service/... ./prover ./circom ./poly ./internal/groth16 ./internal/solver/... ./internal/generator/... ./internal/clib

# Programs in C, Python and Go, against the library that `make lib` builds.
test-lib: lib
	GNITRO_TEST_LIB=$(CURDIR)/build/lib $(GO) test -vet=off -tags cuda -count 1 ./lib

LIBRARY = ./prover ./setup ./r1cs ./hints ./poly/... ./circom ./backend/cpu
# How cards and their memory are shared out does not depend on gnark.
OLD_GNARK_TESTS = -vet=off -short -skip 'Budget|Tables|Evicted|FitTogether|Pool' $(LIBRARY) ./stdhints ./internal/solver/...

test-old-gnark:
	scripts/with-gnark v0.14.0 vet -tags cuda ./...
	scripts/with-gnark v0.14.0 test -tags cuda $(OLD_GNARK_TESTS)
	scripts/with-gnark v0.15.0 test -tags cuda $(OLD_GNARK_TESTS)

# Nothing here is run, so nothing is optimised.
cross:
	for target in linux/arm64 darwin/arm64 windows/amd64; do \
	  GOOS=$${target%/*} GOARCH=$${target#*/} CGO_ENABLED=0 $(GO) build $$([ $$target != linux/arm64 ] || echo -tags cuda) \
	    -gcflags='all=-dwarf=false -N -l' $(LIBRARY) ./cmd/prove || exit 1; \
	done

# api-record is for a release: its API becomes the one that api-check holds later commits to.
api-check api-record:
	APIDIFF=$(APIDIFF) scripts/api $(@:api-%=%)

FUZZTIME ?= 30s

fuzz:
	for package in ./internal/format ./internal/format/circomfile ./internal/ceremony/circom ./internal/format/prepared ./internal/solver/emulated ./internal/solver/oldhints ./internal/clib ./circom $$($(GO) list ./internal/generator/...); do \
	  for name in $$($(GO) test -list '^Fuzz' $$package | grep '^Fuzz'); do \
	    $(GO) test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s $$package || exit 1; \
	  done; \
	done

# `make test` fails every driver call too, but proves again after only a sample of them.
test-faults:
	GNITRO_TEST_ALL_FAULTS=1 $(GO) test -tags cuda -count 1 -timeout 60m -v -run 'CanFail|RunsOut|Lost|Flipped' ./backend/cuda ./internal/residency

test-gpu test-ptx sanitize soak: bundle
	scripts/gpu-tests $@

bundle:
	rm -rf build/bundle
	CGO_ENABLED=0 $(GO) test -c -tags cuda -trimpath -ldflags '-s -w' -o build/bundle/ ./backend/cuda ./internal/residency ./prover ./setup ./poly ./circom ./cli ./service
	CGO_ENABLED=0 $(GO) test -c -tags cuda -trimpath -ldflags '-s -w' -o build/bundle/ceremony.test ./internal/ceremony/circom
	CGO_ENABLED=0 $(GO) build -tags cuda -trimpath -ldflags '-s -w' -o build/bundle/ ./cmd/prove

# For a machine with a card and no Go: unpack this in the clone's build/, and run scripts/gpu-tests there.
# Every binary embeds the same images, which a long window stores once.
gpu-bundle: bundle
	tar -C build -I 'zstd -12 -T0 --long=27' -cf build/gpu-bundle.tar.zst bundle

bench: build
	scripts/bench build/prove

CXX_SOURCES = $(shell find kernels -name generated -prune -o -name '*.cuh' -print -o -name '*.[ch]pp' -print)

C_SOURCES = $(wildcard lib/*/*.[ch] examples/c/*.c)

# Only backend/auto has files that the tag leaves out, and only lib/exports needs cgo. Checking that in the
# mode of `make lib` shares what both compile.
lint:
	$(GO) vet $(ALL)
	$(GO) vet -tags cuda $(ALL)
	$(GOLANGCI_LINT) run --build-tags cuda $(ALL)
	$(GOLANGCI_LINT) run ./backend/auto
	CGO_ENABLED=1 GOFLAGS="$$GOFLAGS -trimpath -buildmode=c-archive" $(GOLANGCI_LINT) run --build-tags cuda ./lib/exports
	rm -f .h # In that mode, listing the package writes its header here.
	$(CLANG_FORMAT) --dry-run --Werror $(CXX_SOURCES) $(C_SOURCES)

UNITS = $(patsubst kernels/generated/%_probe.cu,%,$(wildcard kernels/generated/*_probe.cu))
IMAGES = $(UNITS:%=kernels/images/%.fatbin.zst) $(UNITS:%=kernels/testdata/%_probe.fatbin.zst)
KERNEL_SOURCES = $(sort $(shell find kernels -name '*.cu' -o -name '*.cuh')) $(wildcard kernels/*.flags)

# Code from a later nvcc would need driver 580.
kernels:
	@$(NVCC) --version | grep -q 'release 12\.9' || { echo 'make kernels needs nvcc 12.9: set NVCC' >&2; exit 1; }
	$(GO) run ./kernels/internal/generate kernels/generated
	$(MAKE) --always-make --jobs $(shell nproc) images

images: $(IMAGES)
	sha256sum $(KERNEL_SOURCES) $(IMAGES) > kernels/images/SHA256SUMS

# The tests' probes leave cards other than Hopper to the driver's compiler, which shortens a rebuild.
build/%.fatbin: TARGETS = --options-file kernels/targets.flags
build/%_probe.fatbin: TARGETS = -gencode 'arch=compute_75,code=[sm_90,compute_75]'

build/%.fatbin: kernels/generated/%.cu
	@mkdir -p build
	$(NVCC) -ccbin $(CXX) --options-file kernels/nvcc.flags $(TARGETS) $< -o $@

COMPRESS = zstd -19 --long=25 --quiet --force $< -o $@

kernels/images/%.zst: build/%
	$(COMPRESS)

kernels/testdata/%.zst: build/%
	$(COMPRESS)

clean:
	rm -rf build
