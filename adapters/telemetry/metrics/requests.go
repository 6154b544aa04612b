package metrics

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
)

// CountRequests wraps the transport of a Kubernetes client. Give it to rest.Config.Wrap.
func (m *Metrics) CountRequests(next http.RoundTripper) http.RoundTripper {
	if !m.settings.Client {
		return next
	}
	return countingTransport{m, next}
}

type countingTransport struct {
	metrics *Metrics
	next    http.RoundTripper
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (t countingTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t countingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	start := time.Now()
	response, err := t.next.RoundTrip(request)

	method := request.Method
	if request.URL.Query().Get("watch") == "true" {
		method = "WATCH"
	} else {
		t.metrics.requestTime.WithLabelValues(method).Observe(time.Since(start).Seconds())
	}
	code := "none"
	if err == nil {
		code = strconv.Itoa(response.StatusCode)
		if !t.metrics.settings.ClientByResponseCode {
			code = code[:1] + "xx"
		}
	}
	t.metrics.requests.WithLabelValues(method, resourceOf(request.URL.Path), code).Inc()
	return response, err
}

// resourceOf turns /api/v1/namespaces/a/pods/b/status into pods/status. A proxy may add a prefix.
func resourceOf(path string) string {
	var rest []string
	var group string
	parts := strings.Split(strings.Trim(path, "/"), "/")
	for i, part := range parts {
		if skip := map[string]int{"api": 2, "apis": 3}[part]; skip > 0 {
			group, rest = parts[min(i+1, len(parts)-1)], parts[min(i+skip, len(parts)):]
			break
		}
	}
	if len(rest) > 2 && rest[0] == "namespaces" {
		rest = rest[2:]
	}
	switch len(rest) {
	case 0:
		return "other"
	case 1, 2:
		return wellknown.Qualified(rest[0], group)
	default:
		return wellknown.Qualified(rest[0], group) + "/" + rest[2]
	}
}
