# Without cgo, and with this tag, OLM and opm build from Go alone. One setting lets all targets share a build cache.
export CGO_ENABLED := 0
TAGS := -tags containers_image_openpgp

TOOLS := $(CURDIR)/.tools
# Set these to use programs that you already have.
KUBE_BIN ?= $(TOOLS)/kube/bin
GOLANGCI_LINT ?= $(TOOLS)/lint/bin/golangci-lint
ACTIONLINT ?= $(TOOLS)/actionlint/bin/actionlint
KYVERNO ?= $(TOOLS)/kyverno/bin/kyverno
KUSTOMIZE ?= $(TOOLS)/bench/bin/kustomize
OPERATOR_SDK ?= $(TOOLS)/sdk/operator-sdk
GORELEASER ?= $(TOOLS)/goreleaser/bin/goreleaser

ifdef OLMLABEL_SHARED
override OLMLABEL_SHARED := $(abspath $(OLMLABEL_SHARED))
export OLMLABEL_SHARED
endif

.PHONY: build test fuzz golden vet lint olm e2e-core e2e e2e-tenants e2e-upgrades e2e-kyverno e2e-1.36 e2e-public record bench bench-cluster dist test-release test-install need-shared

build:
	go build -o bin/ ./cmd/olmlabel

test:
	go test ./...

# "make test" runs the seeds alone.
FUZZ_TIME ?= 1m
fuzz:
	@set -e; grep -rEo --include='*_test.go' '^func Fuzz\w+' internal | while IFS=': ' read -r file _ name; do \
		echo "$$name"; go test ./$$(dirname "$$file") -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZ_TIME); \
	done

golden:
	go test ./bundle ./cmd/olmlabel -run TestGolden -update

vet:
	go vet ./...
	cd e2e && go vet $(TAGS) ./...

lint: $(filter $(TOOLS)/%,$(GOLANGCI_LINT) $(ACTIONLINT))
	$(ACTIONLINT) .github/workflows/*.yaml
	$(GOLANGCI_LINT) run ./...
	cd e2e && $(GOLANGCI_LINT) run ./...

olm:
	cd e2e && go build $(TAGS) -o $(TOOLS)/olm/ tool
	cd e2e/olmv1 && go build $(TAGS) -o $(TOOLS)/olm/ tool
	cd e2e/olmv1 && install -m 644 $$(go list -m -f '{{.Dir}}' github.com/operator-framework/operator-controller)/config/base/*/crd/standard/olm.*.yaml $(TOOLS)/olm/

E2E = cd e2e && go test $(TAGS) -count=1 -v -parallel=6 . $(1) $(E2E_FLAGS) -args \
	-olmlabel=$(CURDIR)/bin/olmlabel -kube-bin=$(abspath $(KUBE_BIN)) -kyverno=$(abspath $(KYVERNO)) -olm-bin=$(TOOLS)/olm -work-dir=$(TOOLS)/e2e

# An install, an upgrade, an uninstall and a policy on each real OLM.
CORE := ^Test(Upgrades|OLMv1|ACostCentreOnV0|ACostCentreOnV1|TheServerRefusesEachSlip|ManifestsAreWhatEachOLMCreates|FromATagToACatalog)$$

e2e-core: build olm $(KUBE_BIN)/kube-apiserver
	$(call E2E,-timeout=15m -run='$(CORE)' -skip='/.*(service_accounts|OwnNamespace|SingleNamespace)')

e2e: build olm $(KUBE_BIN)/kube-apiserver $(filter $(TOOLS)/%,$(KYVERNO))
	$(call E2E,-timeout=25m)
	$(call E2E,-timeout=15m -run=AllOperators) -all-operators
	$(call E2E,-timeout=15m -run=Routine) -all-operators
	$(call E2E,-timeout=15m -run=RequiredLabel) -all-operators

e2e-tenants: build olm $(KUBE_BIN)/kube-apiserver
	$(call E2E,-timeout=25m -run=ThirtyTenants) -tenants

e2e-upgrades: build olm $(KUBE_BIN)/kube-apiserver
	$(call E2E,-timeout=45m -run='PredictedUpgrades|TheAuthorizer|RandomChannels') -v0-upgrades

record: build olm $(KUBE_BIN)/kube-apiserver
	$(call E2E,-run=TestRecord) -record

bench-cluster: build olm $(KUBE_BIN)/kube-apiserver
	$(call E2E,-timeout=25m -run=NONE -bench=. -benchtime=1x)

e2e-kyverno: build olm $(KUBE_BIN)/kube-apiserver $(TOOLS)/live-kyverno/kyverno
	$(call E2E,-timeout=25m -run=LiveKyverno) -live-kyverno=$(TOOLS)/live-kyverno
	$(call E2E,-timeout=15m -run=AllOperators) -live-kyverno=$(TOOLS)/live-kyverno -all-operators
	$(call E2E,-timeout=15m -run=Routine) -live-kyverno=$(TOOLS)/live-kyverno -all-operators

$(TOOLS)/live-kyverno/kyverno: e2e/kyverno/go.mod
	cd e2e/kyverno && go build -o $(@D)/ tool
	cd e2e/kyverno && cd $$(go list -m -f '{{.Dir}}' github.com/kyverno/kyverno) && \
		install -m 644 config/crds/*/*.yaml charts/kyverno/values.yaml $(@D)/

e2e-1.36: build olm $(KUBE_BIN)/kube-apiserver $(TOOLS)/kube-1.36/kube-apiserver
	$(call E2E,-timeout=25m -run='Policy|CostCentre|Neighbour') -kube-apiserver=$(TOOLS)/kube-1.36/kube-apiserver
	$(call E2E,-timeout=15m -run=AllOperators) -kube-apiserver=$(TOOLS)/kube-1.36/kube-apiserver -all-operators
	$(call E2E,-timeout=15m -run=Routine) -kube-apiserver=$(TOOLS)/kube-1.36/kube-apiserver -all-operators

# The API server takes its feature gates' defaults from the version that it is built with.
KUBE_VERSION := -X k8s.io/component-base/version.
$(TOOLS)/kube-1.36/kube-apiserver: e2e/apiserver/go.mod
	cd e2e/apiserver && go build -o $(@D)/ \
		-ldflags '$(KUBE_VERSION)gitVersion=v1.36.2 $(KUBE_VERSION)gitMajor=1 $(KUBE_VERSION)gitMinor=36' tool

e2e-public: need-shared build olm $(KUBE_BIN)/kube-apiserver
	$(call E2E,-timeout=90m -run=Public) -public

RELEASED := 70106bc
$(TOOLS)/$(RELEASED)/olmlabel:
	mkdir -p $(@D)/src
	git archive $(RELEASED) | tar -x -C $(@D)/src
	cd $(@D)/src && go build -buildvcs=false -o $@ ./cmd/olmlabel
	rm -rf $(@D)/src

bench: need-shared build olm $(TOOLS)/$(RELEASED)/olmlabel $(filter $(TOOLS)/%,$(KUSTOMIZE) $(OPERATOR_SDK))
	go run ./internal/dev/bench $(BENCH_FLAGS) -olmlabel=bin/olmlabel -released=$(TOOLS)/$(RELEASED)/olmlabel \
		-opm=$(TOOLS)/olm/opm -kustomize=$(KUSTOMIZE) -operator-sdk=$(OPERATOR_SDK) \
		-bundles=$(OLMLABEL_SHARED)/bundles.tar.xz -repository=$(OLMLABEL_SHARED)/repository.tar.xz

need-shared:
	@test -n "$(OLMLABEL_SHARED)" || { echo "set OLMLABEL_SHARED to the folder with the public bundles" >&2; exit 2; }

SNAPSHOT = $(GORELEASER) release --snapshot --clean --skip=ko --timeout=2h

dist: $(filter $(TOOLS)/%,$(GORELEASER))
	$(SNAPSHOT) --parallelism=1

test-release: dist
	.ci/test-install

# Without -trimpath, and for this machine alone, the build cache serves.
test-install: $(filter $(TOOLS)/%,$(GORELEASER))
	mkdir -p bin
	sed "/-trimpath/d; s/targets: .*/targets: [$$(go env GOOS)_$$(go env GOARCH)]/" .goreleaser.yaml > bin/goreleaser.yaml
	$(SNAPSHOT) --config=bin/goreleaser.yaml
	.ci/test-install

conda = @command -v micromamba >/dev/null || { echo "install micromamba, or set $(1)" >&2; exit 2; }; \
	micromamba create --yes --quiet --override-channels --channel conda-forge --prefix

$(TOOLS)/kube/bin/kube-apiserver:
	$(call conda,KUBE_BIN) $(TOOLS)/kube etcd=3.4.16 kubernetes-server=1.34.3 kubernetes-client=1.34.3

$(TOOLS)/lint/bin/golangci-lint:
	$(call conda,GOLANGCI_LINT) $(TOOLS)/lint golangci-lint=2.12.2

$(TOOLS)/actionlint/bin/actionlint:
	$(call conda,ACTIONLINT) $(TOOLS)/actionlint actionlint=1.7.12

$(TOOLS)/goreleaser/bin/goreleaser:
	$(call conda,GORELEASER) $(TOOLS)/goreleaser goreleaser=2.11.2

$(TOOLS)/sdk/operator-sdk: e2e/sdk/go.mod
	cd e2e/sdk && go build $(TAGS) -o $(@D)/ tool

$(TOOLS)/kyverno/bin/kyverno:
	$(call conda,KYVERNO) $(TOOLS)/kyverno kyverno-cli=1.17.1

$(TOOLS)/bench/bin/kustomize:
	$(call conda,KUSTOMIZE) $(TOOLS)/bench kustomize=5.8.1
