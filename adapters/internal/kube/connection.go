// Package kube is what the adapters that talk to Kubernetes share: the
// client, the caches, and the work queues.
//
// An adapter takes the [Connection] in its constructor and calls [Watch] there for
// each kind that it needs. The [Informers] run those watches in every watched
// namespace, and a watch's OnChange wakes the resource that it concerns.
package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// Options configure a [Connection].
type Options struct {
	// Requeues says that failed requests are retried from a work queue, and never in place.
	Requeues bool
	// Log is where failures are reported. Nil is the default logger.
	Log *slog.Logger
}

// Connection connects the adapters to one API server.
type Connection struct {
	// Client reads live, never from a cache. It speaks protobuf for built-in
	// kinds. An adapter may add kinds to its scheme before the informers start.
	Client    client.WithWatch
	Informers Informers
	// Config and HTTP together make further clients on the same connection. Config
	// alone makes one with its own, which a burst does not slow: the lease needs that.
	Config *rest.Config
	HTTP   *http.Client
	Log    *slog.Logger
	// Fits says why the CRD of an optional kind must not be used. Set it before the informers start. Optional.
	Fits func(context.Context, schema.GroupVersionKind) error
}

// Connect prepares a connection. It sends no request.
func Connect(config *rest.Config, options Options) (*Connection, error) {
	config = rest.CopyConfig(config)
	// The server's priority and fairness protects it better than a fixed rate here.
	config.QPS = -1
	// client-go shares a transport between equal configurations, unless they bring a dialer.
	own := rest.CopyConfig(config)
	if own.Dial == nil {
		own.Dial = (&net.Dialer{Timeout: 30 * time.Second, KeepAlive: 30 * time.Second}).DialContext
	}
	transport, err := rest.TransportFor(own)
	if err != nil {
		return nil, fmt.Errorf("configure the connection to %s: %w", config.Host, err)
	}
	// A reconcile may look up a kind, and that request does not carry its context.
	mapper, err := apiutil.NewDynamicRESTMapper(config, &http.Client{Transport: singleTry{next: transport, always: options.Requeues}, Timeout: config.Timeout})
	if err != nil {
		return nil, fmt.Errorf("make a discovery client: %w", err)
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), appsv1.AddToScheme(scheme), autoscalingv2.AddToScheme(scheme),
		networkingv1.AddToScheme(scheme), policyv1.AddToScheme(scheme)); err != nil {
		return nil, fmt.Errorf("register API types: %w", err)
	}
	httpClient := &http.Client{Transport: singleTry{next: transport}, Timeout: config.Timeout}
	live, err := client.NewWithWatch(config, client.Options{Scheme: scheme, HTTPClient: httpClient, Mapper: mapper})
	if err != nil {
		return nil, fmt.Errorf("make a client for %s: %w", config.Host, err)
	}
	return &Connection{Client: live, Config: config, HTTP: httpClient, Log: cmp.Or(options.Log, slog.Default())}, nil
}
