package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

// ErrNotInstalled means that the CRD of an optional kind is missing, so that it has no objects.
var ErrNotInstalled = errors.New("the kind is not installed")

// installPoll is the time between looks for a missing CRD.
const installPoll = 5 * time.Second

// installation lets the watches of all namespaces share one look.
type installation struct {
	mu        sync.Mutex
	err       error
	asked     time.Time
	announced string
}

// awaitInstallation reports whether the kind is installed before ctx ends.
func (f *namespaceFeed[T]) awaitInstallation(ctx context.Context) bool {
	for {
		err := f.cache.installed(ctx)
		if f.note(err); err == nil {
			return true
		}
		f.store.settle()
		select {
		case <-ctx.Done():
			return false
		case <-time.After(installPoll):
		}
	}
}

func (c *Cache[T]) installed(ctx context.Context) error {
	last := &c.installation
	last.mu.Lock()
	defer last.mu.Unlock()
	if last.asked.IsZero() || last.err != nil && time.Since(last.asked) >= installPoll {
		last.asked = time.Now()
		if last.err = c.usable(ctx); ctx.Err() == nil {
			c.announce(last.err)
		}
	}
	return last.err
}

func (c *Cache[T]) usable(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*installPoll)
	defer cancel()
	if err := c.discover(ctx); err != nil || c.conn.Fits == nil {
		return err
	}
	return c.conn.Fits(ctx, c.source.Kind)
}

// announce logs what a look has found, if that is news.
func (c *Cache[T]) announce(err error) {
	found := fmt.Sprint(err)
	if found == c.installation.announced {
		return
	}
	c.installation.announced = found
	switch log := c.conn.Log.With("resource", c.source.title()); {
	case err == nil:
		log.Info("a kind is installed, and is served")
	case errors.Is(err, ErrNotInstalled):
		log.Info("a kind is not installed, and will be served once it is")
	default:
		log.Warn("a kind cannot be served yet", "error", err)
	}
}

func (c *Cache[T]) discover(ctx context.Context) error {
	server, err := c.server()
	if err != nil {
		return err
	}
	return Discover(ctx, server, c.source.Kind.GroupVersion().WithResource(c.source.Name))
}

// Discover fails with [ErrNotInstalled] unless the server has a resource. Unlike a list, it needs no permission.
func Discover(ctx context.Context, server rest.Interface, resource schema.GroupVersionResource) error {
	ctx, cancel := context.WithTimeout(ctx, 2*installPoll)
	defer cancel()
	var served metav1.APIResourceList
	body, err := server.Get().AbsPath("/apis", resource.GroupVersion().String()).DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &served)
	}
	if apierrors.IsNotFound(err) || err == nil && !slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Name == resource.Resource }) {
		return ErrNotInstalled
	}
	return err
}

// List reads objects live, and trims them as the cache does. An optional kind that is not installed has none.
func (c *Cache[T]) List(ctx context.Context, namespace string, selector labels.Selector) ([]T, error) {
	server, err := c.server()
	if err != nil {
		return nil, err
	}
	body, err := server.Get().Namespace(namespace).Resource(c.source.Name).
		VersionedParams(&metav1.ListOptions{LabelSelector: selector.String()}, metav1.ParameterCodec).Stream(ctx)
	if c.source.Optional && (apierrors.IsNotFound(err) || apierrors.IsForbidden(err) && errors.Is(c.discover(ctx), ErrNotInstalled)) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer body.Close()
	list, err := decodeList(body, c.decode)
	if err != nil {
		return nil, err
	}
	objects := make([]T, len(list.Items))
	for i, item := range list.Items {
		objects[i] = item.(T)
		c.source.trim(objects[i])
	}
	return objects, nil
}
