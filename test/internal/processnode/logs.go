//go:build cluster

package processnode

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// serveLogs serves the part of the kubelet's API that "kubectl logs" needs, and returns its port.
// The API server does not verify the certificate.
func (n *Node) serveLogs(ctx context.Context) int32 {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", n.writeLog)
	server := httptest.NewTLSServer(routes)
	n.workers.Go(func() {
		<-ctx.Done()
		server.CloseClientConnections()
		server.Close()
	})
	return int32(server.Listener.Addr().(*net.TCPAddr).Port)
}

func (n *Node) writeLog(w http.ResponseWriter, r *http.Request) {
	c := n.findContainer(r.PathValue("namespace"), r.PathValue("pod"), r.PathValue("container"))
	if c == nil {
		http.Error(w, "the node has no such container", http.StatusNotFound)
		return
	}
	query := r.URL.Query()
	run, _ := c.currentRun()
	if query.Get("previous") == "true" {
		run--
	}
	log, err := os.Open(filepath.Join(c.runFolder(run), "log"))
	if err != nil {
		http.Error(w, "container "+c.spec.Name+" is waiting to start", http.StatusBadRequest)
		return
	}
	defer log.Close()

	if count, err := strconv.Atoi(query.Get("tailLines")); err == nil {
		content, _ := io.ReadAll(log) // what could be read is served
		lines := slices.Collect(bytes.Lines(content))
		_, _ = w.Write(bytes.Join(lines[max(0, len(lines)-count):], nil)) // the copy below notices a closed connection
	}
	for {
		// Asking before the copy makes sure that the last lines are in it.
		current, running := c.currentRun()
		if _, err := io.Copy(w, log); err != nil || query.Get("follow") != "true" || !running || current != run {
			return
		}
		if http.NewResponseController(w).Flush() != nil || !pause(r.Context(), retryPause) {
			return
		}
	}
}

func (c *container) currentRun() (restarts int32, running bool) {
	c.pod.mutex.Lock()
	defer c.pod.mutex.Unlock()
	return c.status.RestartCount, c.status.State.Running != nil
}

// findContainer prefers the newer of two pods with one name: the older may still be stopping.
func (n *Node) findContainer(namespace, name, containerName string) *container {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	var found *container
	for _, p := range n.pods {
		if p.namespace != namespace || p.name != name || found != nil && p.startTime.Before(&found.pod.startTime) {
			continue
		}
		for _, c := range p.allContainers() {
			if c.spec.Name == containerName {
				found = c
			}
		}
	}
	return found
}
