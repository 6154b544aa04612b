package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/ports"
)

var errNotInstalled = errors.New("check --context, or install Firesteel's CRDs")

// Find returns the object of this name among the given types. If several have it, one of the preferred classes wins.
func (c *Client) Find(ctx context.Context, among []*Type, preferred Class, key ports.Key) (*Object, error) {
	meant, namesakes := c.meant(among)
	found, err := c.find(ctx, meant, preferred, key)
	if err != nil && len(namesakes) > 0 {
		if other, _ := c.find(ctx, namesakes, preferred, key); other != nil {
			return nil, fmt.Errorf("%w\nFor the %s of %s, ask for %s", err, other.Type.Kind, other.Type.Group, other.Ref())
		}
	}
	return found, err
}

// meant settles a word that several groups have as kubectl does, for the first of them that is installed.
func (c *Client) meant(among []*Type) (meant, namesakes []*Type) {
	if len(among) < 2 || slices.ContainsFunc(among, func(t *Type) bool { return t.Kind != among[0].Kind }) {
		return among, nil
	}
	first := max(slices.IndexFunc(among, func(t *Type) bool { return !c.lacks(t) }), 0)
	return among[first : first+1], among[first+1:]
}

func (c *Client) find(ctx context.Context, among []*Type, preferred Class, key ports.Key) (*Object, error) {
	var wanted, others []*Object
	forbidden := map[*Type]error{}
	for _, t := range among {
		stored, err := c.requests.Resource(t.resource()).Namespace(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
		switch {
		case c.absent(t, err):
			continue
		case apierrors.IsForbidden(err):
			forbidden[t] = failed(ctx, err, "read %s %s", t.Title(), key)
			continue
		case err != nil:
			return nil, failed(ctx, err, "read %s %s from %s", t.Kind, key, c.config.Host)
		}
		object, err := t.decode(stored)
		if err != nil {
			return nil, err
		}
		if t.Class&preferred != 0 {
			wanted = append(wanted, object)
		} else {
			others = append(others, object)
		}
	}
	switch {
	case len(wanted) > 1:
		var refs []string
		for _, object := range wanted {
			refs = append(refs, object.Ref())
		}
		return nil, fmt.Errorf("more than one kind has a %s: ask for %s", key, problem.OneOf(refs))
	case len(wanted)+len(others) > 0:
		return append(wanted, others...)[0], nil
	}
	return nil, c.notFound(ctx, among, preferred, key, forbidden)
}

func (c *Client) notFound(ctx context.Context, among []*Type, preferred Class, key ports.Key, forbidden map[*Type]error) error {
	served := slices.DeleteFunc(slices.Clone(among), c.lacks)
	if len(served) == 0 {
		return notServed(among[0])
	}
	var titles []string
	var denied error
	for _, t := range served {
		switch {
		case t.Class&preferred == 0 && len(served) > 1:
		case forbidden[t] != nil:
			denied = cmp.Or(denied, forbidden[t])
		default:
			titles = append(titles, t.Title())
		}
	}
	if denied != nil && titles == nil {
		return denied
	}
	return errors.Join(fmt.Errorf("namespace %s has no %s named %s; %s", key.Namespace, cmp.Or(problem.OneOf(titles), "resource"), key.Name,
		problem.DidYouMean(key.Name, c.Names(ctx, served, preferred, key.Namespace), "check -n and --context")), denied)
}

// lacks reports whether the cluster has no CRD for a type.
func (c *Client) lacks(t *Type) bool {
	_, err := c.mapper.RESTMapping(t.GroupKind(), t.Version)
	return meta.IsNoMatchError(err)
}

// absent reports whether an error means that there is nothing to read. The server checks permissions even for a kind that it lacks.
func (c *Client) absent(t *Type, err error) bool {
	return apierrors.IsNotFound(err) || apierrors.IsForbidden(err) && c.lacks(t)
}

func notServed(t *Type) error {
	return fmt.Errorf("this cluster does not serve %s of %s: %w", t.Kind, t.GroupVersion(), errNotInstalled)
}

// Names lists the objects of those types that are in a class, as far as it may. It serves suggestions.
func (c *Client) Names(ctx context.Context, among []*Type, class Class, namespace string) (names []string) {
	among, _ = c.meant(among)
	for _, t := range among {
		if t.Class&class != 0 {
			names = append(names, c.names(ctx, t.resource(), namespace)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Namespaces is Names for namespaces.
func (c *Client) Namespaces(ctx context.Context) []string {
	return c.names(ctx, corev1.SchemeGroupVersion.WithResource("namespaces"), "")
}

func (c *Client) names(ctx context.Context, resource schema.GroupVersionResource, namespace string) (names []string) {
	const enough = 2000
	if list, err := c.metadata.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{Limit: enough}); err == nil {
		for _, item := range list.Items {
			names = append(names, item.Name)
		}
	}
	return names
}
