# Tests with a real kubelet in a QEMU guest. docs/testing-kubelet.md explains them.
KUBELET_PACKAGES := kubernetes-node=1.34.3
GUEST_PACKAGES := containerd,runc,containernetworking-plugins,busybox-static,mount,dbus-daemon,dbus-system-bus-common,elogind
# Debian 12's kernel has NVMe and ext4 built in, so the guest needs no initramfs.
KERNEL_PACKAGES := linux-image-cloud-amd64

KUBELET_STAMP := $(call stamp,kubelet,$(KUBELET_PACKAGES))
GUEST_STAMP := $(call stamp,guest/root,$(GUEST_PACKAGES))
KERNEL_STAMP := $(call stamp,guest/kernel,$(KERNEL_PACKAGES))
GUEST := $(CACHE)/guest
SHELLCHECK_PACKAGES := shellcheck=0.11.0
SHELLCHECK_STAMP := $(call stamp,shellcheck,$(SHELLCHECK_PACKAGES))

# Debian keeps mke2fs off a user's path.
WITH_SBIN := PATH="$$PATH:/usr/sbin:/sbin"

.PHONY: guest-programs
guest-programs:
	@for program in qemu-system-x86_64 mmdebstrap mke2fs; do \
		$(WITH_SBIN) command -v $$program >/dev/null || { \
			echo "$$program is missing. On Debian or Ubuntu, run: sudo apt-get install qemu-system-x86 mmdebstrap e2fsprogs debian-archive-keyring" >&2; exit 1; }; \
	done

# $(call debian-extract,SUITE,PACKAGES) only unpacks: no script of a package runs, and no root is needed.
define debian-extract
	@echo "Unpacking $(2) into $(@D)"
	@rm -rf "$(@D)"; mkdir -p "$(GUEST)"
	mmdebstrap --quiet --mode=chrootless --variant=extract --architectures=amd64 --include=$(2) $(1) "$(@D)"
	@touch "$@"
endef

$(KUBELET_STAMP):
	$(call conda-install,$(KUBELET_PACKAGES))

$(GUEST_STAMP): | guest-programs
	$(call debian-extract,trixie,$(GUEST_PACKAGES))

$(KERNEL_STAMP): | guest-programs
	$(call debian-extract,bookworm,$(KERNEL_PACKAGES))

$(GUEST)/root.img: test/internal/guest/init.sh $(GUEST_STAMP) $(KERNEL_STAMP) $(KUBELET_STAMP) | guest-programs
	@echo "Packing the guest's disk"
	@cd "$(GUEST)/root"; for folder in bin sbin lib lib64; do ln -sfn usr/$$folder $$folder; done; \
		mkdir -p proc sys dev run tmp modules; rm -rf var/run; ln -s /run var/run
	@cp "$(GUEST)"/kernel/boot/vmlinuz-* "$(GUEST)/vmlinuz"
	@find "$(GUEST)/kernel" \( -name 'virtio*.ko' -o -name '*failover.ko' -o -name overlay.ko -o -name veth.ko \) -exec cp -t "$(GUEST)/root/modules" {} +
	@install "$(CACHE)/kubelet/bin/kubelet" "$(GUEST)/root/usr/bin/kubelet"
	@install $< "$(GUEST)/root/init"
	@rm -f "$@"; $(WITH_SBIN) mke2fs -q -t ext4 -d "$(GUEST)/root" "$@" 4G >/dev/null

.PHONY: guest-tools
guest-tools: guest-programs $(GUEST)/root.img

# Without RELEASE_FLAGS the image reuses what "build" has compiled.
.PHONY: test-kubelet
test-kubelet: control-plane-tools guest-tools build ## Run the operator against a real kubelet in a QEMU guest (narrow with RUN, re-record with RECORD=1)
	$(MAKE) --no-print-directory image PLATFORMS=linux/amd64 DIST=bin/guest RELEASE_FLAGS=
	go test -tags cluster,kubelet -count 1 -parallel 4 -timeout 60m -v -run '$(RUN)' $(TESTFLAGS) ./test/kubelet $(if $(filter-out 0,$(RECORD)),-record)

$(SHELLCHECK_STAMP):
	$(call conda-install,$(SHELLCHECK_PACKAGES))

.PHONY: lint-shell
lint: lint-shell
lint-shell: $(SHELLCHECK_STAMP)
	"$(<D)/bin/shellcheck" test/internal/guest/*.sh adapters/internal/spark/submit/*.sh
