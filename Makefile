GOLANGCI_LINT ?= golangci-lint

# Tests build the packages as they ship, and so share the build cache with the programs.
export CGO_ENABLED = 0
# Property tests draw the same cases in every run. With 0 they draw new ones.
export RAPID_SEED ?= 1
# The linter's cache keeps the paths of the checkout that filled it, so a shared one reports on another's files.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/.tools/lint-cache

.PHONY: build install demo test race cross hunt-demo hunt-test peer-test browser-test fuzz lint generate bench dist clean

PROGRAMS := bin/pinspot bin/pinspot-hunt
.PHONY: $(PROGRAMS)

build: $(PROGRAMS)

$(PROGRAMS):
	go build -o bin/ ./cmd/$(@F)

install:
	go install ./cmd/...

# The matcher's demo comes first.
DEMOS := examples/scan/demo.sh $(filter-out examples/scan/%,$(wildcard examples/*/demo.sh))

demo: bin/pinspot
	@for demo in $(DEMOS); do PINSPOT=$(CURDIR)/bin/pinspot bash $$demo || exit; echo; done

test:
	go test ./...

# These tests start goroutines.
race: export CGO_ENABLED = 1
race:
	go test -race -short ./match/gpu/... ./internal/backend ./internal/input/unpack ./cmd/internal/scan ./ids ./locate/internal/trace/model ./locate/internal/sample/watch
	go test -race -short -run 'Thread|Goroutines|Stops|SamplingNames' ./match ./locate

# Needs qemu-user. Nothing built here is kept, so it needs no debug information.
cross: export GOFLAGS += -gcflags=all=-dwarf=false
cross:
	GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/pinspot
	GOARCH=arm64 go build -o /dev/null ./cmd/pinspot
	GOARCH=arm64 go vet ./match/internal/simd ./internal/ioc/sieve
	GOARCH=arm64 go test -short -exec qemu-aarch64 ./match ./match/internal/... ./internal/ioc/...

# These two need temporal, and the tests also weed (conda-forge: temporalio-cli, seaweedfs).
hunt-demo: build
	@PATH="$(CURDIR)/bin:$$PATH" examples/hunt/hunt.sh

hunt-test:
	CI=true go test ./cmd/pinspot-hunt

# Needs what .ci/install-suricata installs, and tshark.
peer-test:
	CI=true go test -tags peer ./ids/internal/peertest

# FUZZTIME is for each target whose package and name match ONLY.
fuzz:
	.ci/fuzz '$(or $(FUZZTIME),5m)' '$(ONLY)'

# Needs Chromium. The tests build the command themselves, so Go cannot tell when they are stale.
browser-test:
	go test -C browsertest -count=1 .

lint:
	go vet -tags manuals,peer ./...
	go vet -C match/internal/simd/_generate .
	go vet -C internal/ioc/sieve/_generate .
	go vet -C browsertest .
	$(GOLANGCI_LINT) run
	cd browsertest && $(GOLANGCI_LINT) run
	cd match/internal/simd/_generate && $(GOLANGCI_LINT) run
	cd internal/ioc/sieve/_generate && $(GOLANGCI_LINT) run

# The PTX needs NVRTC, which the script takes from conda-forge with micromamba.
generate:
	.ci/install-nvrtc
	go generate ./...
	bench/chart.py docs/performance.md >docs/images/speed.svg

# Needs Python 3 and Hyperscan (Debian: libhyperscan-dev).
# EARLIER names another build of pinspot to compare with.
bench: bin/pinspot bench/out/hsbench bench/out/workloads
	bench/cpu.py bin/pinspot bench/out/hsbench bench/out/workloads $(EARLIER)

bench/out/hsbench: bench/hsbench.c
	mkdir -p bench/out
	$(CC) -O2 $< -o $@ -I/usr/include/hs -lhs -pthread

bench/out/workloads: bench/make_workloads.py
	$< $@.new && rm -rf $@ && mv $@.new $@

dist:
	packaging/dist.sh

clean:
	rm -rf bin dist bench/out
