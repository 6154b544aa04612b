package commands

import (
	"cmp"
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// Item is one resource in a list. Its JSON form is the output of list -o json.
type Item struct {
	Type       *Type             `json:"-"`
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Namespace  string            `json:"namespace"`
	Name       string            `json:"name"`
	Labels     map[string]string `json:"labels,omitempty"`
	Created    time.Time         `json:"created"`

	State   string          `json:"state,omitempty"`
	Outcome lifecycle.State `json:"outcome,omitempty"`
	Reason  string          `json:"reason,omitempty"`
	Message string          `json:"message,omitempty"`

	Queue    string `json:"queue,omitempty"`
	Restarts int64  `json:"restarts,omitempty"`
	// Executors are a cluster's workers.
	Executors Count  `json:"executors,omitzero"`
	UIURL     string `json:"uiURL,omitempty"`
	Usage     Usage  `json:"usage,omitzero"`

	Schedule *Schedule `json:"schedule,omitempty"`
}

// Count counts pods.
type Count struct {
	Ready  int32 `json:"ready"`
	Wanted int32 `json:"wanted"`
}

// Usage is what was used up to now, over all attempts.
type Usage struct {
	RunSeconds int64   `json:"runSeconds"`
	Requested  Seconds `json:"requested"`
	Reserved   Seconds `json:"reserved"`
}

// Seconds is [lifecycle.Amounts] over time.
type Seconds struct {
	Cores float64 `json:"coreSeconds"`
	GiB   float64 `json:"gibSeconds"`
	GPUs  float64 `json:"gpuSeconds"`
}

// Schedule is what only a schedule has.
type Schedule struct {
	Cron     string    `json:"cron"`
	TimeZone string    `json:"timeZone,omitempty"`
	Last     time.Time `json:"last,omitzero"`
	Next     time.Time `json:"next,omitzero"`
	Active   []string  `json:"active,omitempty"`
}

// List returns the objects of some types, by namespace and name. An empty namespace stands for all.
// A type that the cluster lacks has none. One that may not be listed is noted, unless no type can be listed.
func (c *Client) List(ctx context.Context, among []*Type, namespace, selector string, now time.Time) ([]Item, error) {
	items, listed := []Item{}, false
	var forbidden []error
	among, _ = c.meant(among)
	for _, t := range among {
		pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return c.requests.Resource(t.resource()).Namespace(namespace).List(ctx, options)
		})
		pages.PageBufferSize = 1
		err := pages.EachListItem(ctx, metav1.ListOptions{LabelSelector: selector}, func(stored runtime.Object) error {
			switch o, err := t.decode(stored.(*unstructured.Unstructured)); {
			case err != nil:
				c.notef(ctx, "warning: left out: %s", err)
			case o.typed == nil || !kinds.IsSentinel(o, len(o.status.History) > 0):
				items = append(items, o.item(now))
			}
			return nil
		})
		switch {
		case err == nil:
			listed = true
		case c.absent(t, err):
		case apierrors.IsForbidden(err):
			forbidden = append(forbidden, failed(ctx, err, "list %s", t.unique(t.plural)))
		default:
			return nil, failed(ctx, err, "list %s on %s", t.plural, c.config.Host)
		}
	}
	if !listed {
		return nil, cmp.Or(cmp.Or(forbidden...), notServed(among[0]))
	}
	for _, err := range forbidden {
		c.notef(ctx, "warning: left out: %s", err)
	}
	slices.SortStableFunc(items, func(a, b Item) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return items, nil
}

func (o *Object) item(now time.Time) Item {
	item := Item{
		Type: o.Type, APIVersion: o.GetAPIVersion(), Kind: o.Type.Kind, Namespace: o.GetNamespace(), Name: o.GetName(),
		Labels: o.GetLabels(), Created: o.GetCreationTimestamp().UTC(),
	}
	for key, value := range item.Labels {
		item.Labels[key] = o.safe(value)
	}
	if o.Type.Class == Schedules {
		o.describeSchedule(&item)
		return item
	}
	status := o.status
	item.State, item.Outcome = safe(nil, string(status.Current().State)), lifecycle.State(safe(nil, string(o.Outcome())))
	if item.Reason, item.Message = o.safe(status.Reason()), o.safe(o.message()); len(status.History) == 0 {
		item.Reason = unseen
	}
	item.Queue = o.safe(cmp.Or(status.Queue, item.Labels[wellknown.LabelQueue]))
	item.Restarts, item.UIURL = status.Attempt.Restarts, o.safe(status.UIURL)
	if item.Executors = (Count{status.Executors.Ready, status.Executors.Wanted}); o.Type.Class == Clusters {
		item.Executors = Count(status.Workers)
	}
	usage := status.Usage.Through(now)
	item.Usage = Usage{int64(status.RanFor(now) / time.Second), Seconds(usage.Requested), Seconds(usage.Reserved)}
	return item
}
