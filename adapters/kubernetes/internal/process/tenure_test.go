package process

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// busyServer tells every request to come back in ten seconds.
type busyServer struct{ methods []string }

func (s *busyServer) RoundTrip(request *http.Request) (*http.Response, error) {
	s.methods = append(s.methods, request.Method)
	return &http.Response{
		StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"10"}}, Body: io.NopCloser(strings.NewReader("")),
	}, nil
}

func TestOnlyReadsPassOutsideATenure(t *testing.T) {
	server, held := &busyServer{}, newTenure(time.Hour)
	sendAll := func() []string {
		server.methods = nil
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
			if response, err := (fencedTransport{held, server}).RoundTrip(&http.Request{Method: method}); err == nil {
				require.NoError(t, response.Body.Close())
			}
		}
		return server.methods
	}
	assert.Equal(t, []string{http.MethodGet}, sendAll(), "a standby")
	held.renewed(time.Now())
	assert.Len(t, sendAll(), 5)

	// As after a pause: the time is up, and the timer has not fired yet.
	held.until = time.Now()
	assert.Equal(t, []string{http.MethodGet}, sendAll())
	require.Error(t, held.over.Err(), "the failed check ends the term")
	held.renewed(time.Now())
	assert.Equal(t, []string{http.MethodGet}, sendAll(), "a late renewal")
}

func TestTheClientsOwnRetriesStopWithTheTenure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, held := &busyServer{}, newTenure(15*time.Second)
		held.renewed(time.Now())
		core, err := coreclient.NewForConfigAndClient(&rest.Config{Host: "server.invalid"}, &http.Client{Transport: fencedTransport{held, server}})
		require.NoError(t, err)
		_, err = core.Pods("jobs").Create(t.Context(), &corev1.Pod{}, metav1.CreateOptions{})
		require.ErrorIs(t, err, errNotLeading)
		assert.Len(t, server.methods, 2, "at 0 and 10 seconds, but not at 20")
	})
}

type slowLock struct{ resourcelock.Interface }

func (slowLock) Update(context.Context, resourcelock.LeaderElectionRecord) error {
	time.Sleep(7 * time.Second)
	return nil
}

func TestATenureCountsFromWhenTheRenewalWasSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held, sent := newTenure(15*time.Second), time.Now()
		require.NoError(t, timedLock{Interface: slowLock{}, tenure: held}.Update(t.Context(), resourcelock.LeaderElectionRecord{}))
		assert.True(t, held.holds())
		<-held.over.Done()
		assert.Equal(t, 15*time.Second, time.Since(sent))
	})
}
