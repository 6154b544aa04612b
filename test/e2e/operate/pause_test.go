//go:build cluster

package operate_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func TestALeaderThatWasPausedCreatesNoDriver(t *testing.T) {
	t.Parallel()
	const size = 20
	ns := plane.Namespace(t)
	r := install(t, "operatorDeployment: {replicas: 2}", ns)

	// Each launch marker is stored, and its response kept until the leader is paused. So the first
	// thing that it learns on waking is that it may create twenty drivers.
	var markers, creates atomic.Int32
	paused := make(chan struct{})
	watched := *r
	watched.account = r.account.Through(t, func(w http.ResponseWriter, request *http.Request, server http.Handler) {
		body, _ := io.ReadAll(request.Body) // A body that breaks off is the server's to refuse.
		request.Body = io.NopCloser(bytes.NewReader(body))
		if request.Method == http.MethodPost && strings.HasSuffix(request.URL.Path, "/pods") {
			creates.Add(1)
		}
		if !strings.HasSuffix(request.URL.Path, "/status") || !bytes.Contains(body, []byte(`"specDigest"`)) {
			server.ServeHTTP(w, request)
			return
		}
		response := httptest.NewRecorder()
		server.ServeHTTP(response, request)
		if response.Code == http.StatusOK {
			markers.Add(1)
			select {
			case <-paused:
			case <-request.Context().Done():
			}
		}
		w.Header().Set("Content-Type", response.Header().Get("Content-Type"))
		w.WriteHeader(response.Code)
		_, _ = response.Body.WriteTo(w) // The leader may have gone.
	})
	leader := watched.start(t, nil)
	standby := r.start(t, nil)

	f := &flight{ns: ns, size: size, drivers: map[string]map[types.UID]bool{}}
	f.endDrivers(size)
	for i := range size {
		ns.Apply(t, application(jobName(i), ""))
	}
	cluster.Eventually(t, "every launch marker", func() error {
		if stored := markers.Load(); stored < size {
			return fmt.Errorf("there are %d", stored)
		}
		return nil
	})
	leader.Signal(syscall.SIGSTOP)
	// A signal takes effect later than it is sent. A standby that serves proves that it has.
	waitForLog(t, standby, `"msg":"serving"`)
	close(paused)
	f.land(t)

	leader.Signal(syscall.SIGCONT)
	require.Equal(t, 1, leader.Wait(t))
	assert.Contains(t, leader.Log(), "lost the lease")
	assert.Zero(t, creates.Load(), "pods that the old leader asked for")
	f.land(t)
}
