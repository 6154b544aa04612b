//go:build cluster

package multikueue_test

import (
	"context"
	"io"
	"net"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

// relay forwards connections to one of the test's API servers, until cut is called.
func relay(t *testing.T, server string) (address string, cut func()) {
	t.Helper()
	target, err := url.Parse(server)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	open, cut := context.WithCancel(t.Context())
	// The port stays ours, so that nothing else is reached through it.
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := new(net.Dialer).DialContext(open, "tcp", target.Host)
			if err != nil {
				_ = near.Close()
				continue
			}
			context.AfterFunc(open, func() { _, _ = near.Close(), far.Close() })
			go io.Copy(near, far) //nolint:errcheck // Either end sees a failure as a closed connection.
			go io.Copy(far, near) //nolint:errcheck // The same.
		}
	}()
	return "https://" + listener.Addr().String(), cut
}

// Here a job runs twice at once, which nothing on the manager can prevent.
func TestAJobLeavesALostWorkerWithAWarning(t *testing.T) {
	t.Parallel()
	a := workers["a"]
	address, cut := relay(t, a.Admin.Config.Host)
	require.NoError(t, manager.Kueue.AddWorker(t.Context(), "distant", address, a.Admin.Config.CAData, a.token))
	t.Cleanup(func() { manager.Kubectl(t, "delete", "multikueuecluster", "distant") })
	f := federate(t, map[string]string{"kueue.multiKueue.stopTimeoutSeconds": "15"}, "distant", "b")
	f.run(app, "job")
	open(f.b)
	cut()
	// Kueue still reaches that server as worker a, and would collect the copy through that.
	f.a.Kubectl(t, "label", "workload", queued.WorkloadName(app, "job"), kueue.MultiKueueOriginLabel+"-")

	// A copy that is back in reach would be stopped now, and the reservation covers its pods.
	f.Workload(app, "job", func(w *kueue.Workload) bool {
		return w.DeletionTimestamp != nil && len(w.Finalizers) > 0 && w.Status.Admission != nil
	})
	assert.Contains(t, f.WaitForEvent(t, "job", "KueueWorkerUnresponsive").Message, "may still run")
	f.runsOn(f.b, app, "job")
	f.succeed(f.b, "job")
	f.WaitUntilEmpty()
	f.ran("job", 2, 2)
}
