package app

import (
	"context"

	"github.com/firesteel-operator/firesteel/domain/explain"
	"github.com/firesteel-operator/firesteel/ports"
)

// Explainer says why a resource is where it is. It reads the resource, and then once each, live,
// its pods, its claim and its events. Only the first read must succeed: any other failure becomes a note.
//
// The store may judge the spec without the operator's settings, since Spec.Invalid is ignored. It should give
// the whole policy also of a resource that has ended, and must find a sentinel and set its Spec.Sentinel.
// If it is a ports.Redactor, all text and every error go through it, after the last read.
type Explainer struct {
	// Claims is asked only about a resource whose status names a queue. Claims and Warnings may be nil.
	Claims   ports.ClaimReader
	Warnings ports.WarningReader
	// Clock defaults to the system's.
	Clock ports.Clock
}

// Application reports on a SparkApplication. It fails with ErrNotFound if there is none.
func (e Explainer) Application(ctx context.Context, store ports.ApplicationReader, drivers ports.PodReader, key ports.Key) (explain.Report, error) {
	secrets := redactorOf(store, key)
	resource, policy, found, err := store.Get(ctx, key)
	if err := opened(key, found, err); err != nil {
		return explain.Report{}, secrets.error(err)
	}
	pods, err := drivers.Pods(ctx, resource, ports.Live)
	return explain.Application(e.gather(ctx, resource, err, secrets), policy, pods), ctx.Err()
}

// Cluster reports on a SparkCluster. It fails with ErrNotFound if there is none.
func (e Explainer) Cluster(ctx context.Context, store ports.ClusterReader, clusters ports.ObjectReader, key ports.Key) (explain.Report, error) {
	secrets := redactorOf(store, key)
	resource, policy, found, err := store.Get(ctx, key)
	if err := opened(key, found, err); err != nil {
		return explain.Report{}, secrets.error(err)
	}
	objects, err := clusters.Objects(ctx, resource, ports.Live)
	return explain.Cluster(e.gather(ctx, resource, err, secrets), policy, objects), ctx.Err()
}

func (e Explainer) gather(ctx context.Context, resource ports.Resource, podsErr error, secrets redactor) explain.Facts {
	facts := explain.Facts{
		Namespace: resource.Key.Namespace, Name: resource.Key.Name, UID: resource.UID,
		Status: resource.Status, PodsErr: podsErr, Redact: secrets.text,
	}
	if e.Warnings != nil {
		facts.Events, facts.EventsErr = e.Warnings.Warnings(ctx, resource)
	}
	if e.Claims != nil && resource.Status.Queue != "" {
		claim, err := e.Claims.Claim(ctx, resource, ports.Live)
		// The rules may shorten it, and a secret that is cut is harder to find.
		claim = secrets.claim(claim)
		facts.Claim, facts.ClaimErr = &claim, err
	}
	facts.Now = orSystem(e.Clock).Now()
	return facts
}
