.PHONY: kueue-tool
kueue-tool: $(TOOLS)/kueue

# Without inlining and debug information the build takes much less time.
$(TOOLS)/kueue: test/tools/kueue/go.mod
	@echo "Building Kueue's manager, which takes a few minutes"
	go build -C $(<D) -gcflags 'all=-l -dwarf=false' -ldflags '-s -w' -o $@ sigs.k8s.io/kueue/cmd/kueue

.PHONY: demo-queue
demo-queue: control-plane-tools spark-tools kueue-tool build ## Let three jobs share a Kueue queue with room for one (KEEP=1 leaves it up)
	$(call run-demo,demo-queue)
