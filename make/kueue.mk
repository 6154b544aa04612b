.PHONY: kueue-tool
kueue-tool: $(TOOLS)/kueue
$(TOOLS)/kueue: test/tools/kueue/go.mod
	go build -C $(<D) -ldflags '-s -w' -o $@ sigs.k8s.io/kueue/cmd/kueue
