package process

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
)

const (
	// drainPoll is the time between looks at the caches of a draining namespace, and between tries after a failure.
	drainPoll = 5 * time.Second
	recordKey = "namespaces"
)

// namespaces keeps the watches in step with the settings and with the namespaces' labels.
//
// A namespace that has lost its label is served until nothing in it waits for the operator. Its finalizers
// could as well be another operator's, so a ConfigMap records, ahead of any work, which namespaces were taken on.
type namespaces struct {
	conn *kube.Connection
	// wake is told of a namespace that begins or ceases to drain.
	wake func(namespace string)
	// changed asks for a look at the labels and the record, which only a leader writes.
	changed chan struct{}
	leading atomic.Bool
	// known is closed once the first namespaces are watched, or that has failed.
	known chan struct{}

	mu                       sync.Mutex
	stopped                  bool
	listed, selected, served sets.Set[string]
}

// followNamespaces does so until stop is called.
func (p *process) followNamespaces(ctx context.Context) (_ *namespaces, stop func()) {
	n := &namespaces{conn: p.Connection, wake: p.WakeNamespace, changed: make(chan struct{}, 1), known: make(chan struct{})}
	p.Settings.OnChange(func(s config.Settings) { n.change(func() { n.listed = sets.New(s.WatchedNamespaces...) }) })
	ctx, cancel := context.WithCancel(ctx)
	if settings := p.Settings.Current(); settings.NamespaceSelector != "" && !slices.Contains(settings.WatchedNamespaces, "*") {
		go n.followLabels(ctx, settings)
	} else {
		close(n.known)
	}
	return n, func() {
		cancel()
		n.change(func() { n.listed, n.served = nil, nil })
		n.change(func() { n.stopped = true })
	}
}

func (n *namespaces) lead() {
	n.leading.Store(true)
	n.lookAgain()
}

func (n *namespaces) lookAgain() {
	select {
	case n.changed <- struct{}{}:
	default:
	}
}

func (n *namespaces) draining() sets.Set[string] {
	return n.served.Difference(n.selected).Difference(n.listed)
}

func (n *namespaces) change(apply func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	before := n.draining()
	if apply(); n.stopped {
		return
	}
	n.conn.Informers.SetDraining(n.draining())
	n.conn.Informers.SetNamespaces(sets.List(n.listed.Union(n.served)))
	for namespace := range before.SymmetricDifference(n.draining()) {
		n.wake(namespace)
	}
}

func (n *namespaces) followLabels(ctx context.Context, settings config.Settings) {
	informer := n.watchSelected(settings.NamespaceSelector, n.lookAgain)
	go informer.RunWithContext(ctx)
	// Without the list, every namespace would seem to have lost its label.
	if !toolscache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
		return
	}
	record := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: settings.Namespace, Name: settings.Name + "-namespaces"}}
	idleSince := map[string]time.Time{}
	markKnown := sync.OnceFunc(func() { close(n.known) })
	for ctx.Err() == nil {
		if err := n.update(ctx, record, sets.New(informer.GetStore().ListKeys()...), idleSince); err != nil && ctx.Err() == nil {
			record.ResourceVersion = ""
			n.conn.Log.Warn("could not record the selected namespaces, so no new one is served yet", "error", err)
		}
		markKnown()
		select {
		case <-ctx.Done():
		case <-n.changed:
		case <-time.After(drainPoll):
		}
	}
}

func (n *namespaces) update(ctx context.Context, record *corev1.ConfigMap, selected sets.Set[string], idleSince map[string]time.Time) error {
	leading := n.leading.Load()
	if record.ResourceVersion == "" {
		record.Data = nil
		err := n.conn.Client.Get(ctx, client.ObjectKeyFromObject(record), record)
		if !leading {
			err = client.IgnoreNotFound(err)
		} else if apierrors.IsNotFound(err) {
			err = n.conn.Client.Create(ctx, record)
		}
		if err != nil {
			return fmt.Errorf("read or create ConfigMap %s: %w", record.Name, err)
		}
	}
	recorded := sets.New(strings.Fields(record.Data[recordKey])...)
	n.change(func() { n.selected, n.served = selected, recorded })
	if !leading {
		record.ResourceVersion = "" // The leader may change it.
		return nil
	}

	wanted := recorded.Union(selected)
	for namespace := range wanted {
		// The pause is for a reconcile that was under way when the label went.
		if selected.Has(namespace) || !n.conn.Informers.Idle(namespace) {
			delete(idleSince, namespace)
		} else if since, was := idleSince[namespace]; !was {
			idleSince[namespace] = time.Now()
		} else if time.Since(since) >= drainPoll {
			wanted.Delete(namespace)
			delete(idleSince, namespace)
		}
	}
	if wanted.Equal(recorded) {
		return nil
	}
	record.Data = map[string]string{recordKey: strings.Join(sets.List(wanted), "\n")}
	if err := n.conn.Client.Update(ctx, record); err != nil {
		return fmt.Errorf("write ConfigMap %s: %w", record.Name, err)
	}
	n.change(func() { n.served = wanted })
	n.conn.Log.Info("serving by label", "namespaces", sets.List(wanted))
	return nil
}

func (n *namespaces) watchSelected(selector string, changed func()) toolscache.SharedInformer {
	informer := newInformer(n.conn.Client, "", selector, &corev1.NamespaceList{}, &corev1.Namespace{})
	notify := func(any) { changed() }
	_, _ = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: notify, DeleteFunc: notify}) // Only a stopped informer refuses.
	return informer
}

// newInformer watches objects that are the process's own business, and no reconcile's.
func newInformer(api client.WithWatch, namespace, selector string, list client.ObjectList, item runtime.Object) toolscache.SharedInformer {
	options := func(raw metav1.ListOptions) *client.ListOptions {
		raw.LabelSelector = selector
		return &client.ListOptions{Namespace: namespace, Limit: raw.Limit, Continue: raw.Continue, Raw: &raw}
	}
	return toolscache.NewSharedInformer(&toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, raw metav1.ListOptions) (runtime.Object, error) {
			result := list.DeepCopyObject().(client.ObjectList)
			return result, api.List(ctx, result, options(raw))
		},
		WatchFuncWithContext: func(ctx context.Context, raw metav1.ListOptions) (watch.Interface, error) {
			return api.Watch(ctx, list.DeepCopyObject().(client.ObjectList), options(raw))
		},
	}, item, 0)
}
