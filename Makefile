GO ?= go
NVCC ?= nvcc

CURVES := $(patsubst kernels/generated/%_probe.cu,%,$(wildcard kernels/generated/*_probe.cu))
KERNEL_SOURCES = $(sort $(shell find kernels -name '*.cu' -o -name '*.cuh')) kernels/nvcc.flags
IMAGES = $(CURVES:%=kernels/images/%.fatbin.zst) $(CURVES:%=kernels/testdata/%_probe.fatbin.zst)

.PHONY: kernels images

# Needs nvcc 12.9: a later one drops drivers before 580.
kernels:
	@$(NVCC) --version | grep -q 'release 12\.9' || { echo 'make kernels needs nvcc 12.9: set NVCC' >&2; exit 1; }
	$(GO) run ./kernels/internal/generate kernels/generated
	$(MAKE) --always-make images

images: $(IMAGES)
	sha256sum $(KERNEL_SOURCES) $(IMAGES) > kernels/images/SHA256SUMS

build/%.fatbin: kernels/generated/%.cu
	@mkdir -p build
	$(NVCC) -ccbin $(CXX) --threads 0 --options-file kernels/nvcc.flags $< -o $@

kernels/images/%.zst: build/%
	zstd -19 --long=24 --quiet --force $< -o $@

kernels/testdata/%.zst: build/%
	zstd -19 --long=24 --quiet --force $< -o $@
