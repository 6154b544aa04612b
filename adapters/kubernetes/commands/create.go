package commands

import (
	"context"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
)

// IsJob reports whether a manifest is an application that will run.
func IsJob(object *unstructured.Unstructured) bool {
	t := typeOf(object.GroupVersionKind().GroupKind())
	return t != nil && t.Class == Applications && !kinds.IsSentinel(object, false)
}

// Start applies the other objects in their order, and then creates the job, of which [IsJob] must hold.
// Each must name a namespace, which is dropped where its kind has none.
func (c *Client) Start(ctx context.Context, job *unstructured.Unstructured, others []*unstructured.Unstructured) (*Object, error) {
	ctx = redact.NewContext(ctx, sync.OnceValue(func() *redact.Redactor {
		secrets := []redact.Secrets{redact.Find(job.Object, nil)}
		for _, other := range others {
			secrets = append(secrets, redact.Find(other.Object, nil))
		}
		return redact.New(nil, secrets...)
	}))
	t := typeOf(job.GroupVersionKind().GroupKind())
	if c.lacks(t) {
		return nil, notServed(t)
	}
	// This comes first, or the script of a job that still runs would be changed for nothing.
	if job.GetName() != "" {
		_, err := c.requests.Resource(t.resource()).Namespace(job.GetNamespace()).Get(ctx, job.GetName(), metav1.GetOptions{})
		if err == nil {
			return nil, nameTaken(t, job)
		} else if !apierrors.IsNotFound(err) {
			return nil, failed(ctx, err, "look for %s %s/%s on %s", t.Kind, job.GetNamespace(), job.GetName(), c.config.Host)
		}
	}
	for _, other := range others {
		if err := c.apply(ctx, other); err != nil {
			return nil, failed(ctx, err, "apply %s %s", other.GetKind(), other.GetName())
		}
	}
	created, err := c.create(ctx, job)
	if apierrors.IsAlreadyExists(err) && job.GetName() != "" {
		return nil, nameTaken(t, job)
	}
	return created, err
}

func nameTaken(t *Type, job *unstructured.Unstructured) error {
	return fmt.Errorf("%s %s/%s exists already, and a job runs only once.\n"+
		"To replace it:       kubectl delete %[4]s/%[3]s -n %[2]s, and run this again\n"+
		"To keep every run:   write \"generateName: %[3]s-\" in place of \"name: %[3]s\"", t.Kind, job.GetNamespace(), job.GetName(), t.Word())
}

// apply takes over the fields that the manifest sets, whoever set them before, as kubectl apply does.
func (c *Client) apply(ctx context.Context, object *unstructured.Unstructured) error {
	kind := object.GroupVersionKind()
	mapping, err := c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		object.SetNamespace("")
	}
	server := c.requests.Resource(mapping.Resource).Namespace(object.GetNamespace())
	if object.GetName() == "" {
		object, err = server.Create(ctx, object, metav1.CreateOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict})
	} else {
		object, err = server.Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: fieldManager, Force: true})
	}
	if err == nil {
		c.notef(ctx, "%s %s applied", kind.Kind, object.GetName())
	}
	return err
}
