//go:build cluster

package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/dynamic"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	settledPeriod      = 10 * time.Second
	storedApplications = "spark.apache.org/sparkapplications"
)

// plainLists is what a server that cannot stream a list comes to.
const plainLists = "KUBE_FEATURE_WatchListClient=false"

// measureStored restarts the operator over many finished applications, and then over twice as many.
func measureStored(t cluster.TB, o options, f, ofBaseline figures) {
	p := startPlane(t, "")
	operator, b := p.startFiresteel(t), p.newBatch(t, apacheDialect)
	time.Sleep(settledPeriod / 2)
	f[idleMiB] = highWaterMiB(operator.Process)
	model := b.runOne(t, finished)
	awaitIdle(t)
	operator.Kill()
	archive := archive{plane: p, namespace: p.Namespace(quiet{t}).Name, model: b.Name, modelUID: string(model.GetUID())}

	// restart returns how long a job waits that was submitted while no operator ran, and the operator's memory.
	restart := func(options cluster.OperatorOptions, then func()) (seconds, mebibytes float64) {
		fresh := p.newBatch(t, apacheDialect)
		_, err := fresh.submit(0)
		require.NoError(t, err)
		options.Identity, options.NoWait = p.account, true
		operator := p.StartOperator(t, options)
		defer operator.Kill()
		fresh.await(t, finished, 1)
		awaitPasses(t, operator, archive.count)
		then()
		return fresh.delays(submitted, launched)[0], highWaterMiB(operator.Process)
	}
	countRequests := func() {
		before := len(p.Requests(t, p.account))
		time.Sleep(settledPeriod)
		requests := p.Requests(t, p.account)
		f[settledRequests] = float64(len(requests[before:].Where(func(r cluster.Request) bool { return r.Verb != "watch" && r.Resource != "leases" })))
		f[restartRequests] = float64(len(requests.In(archive.namespace)))
	}

	archive.growTo(t, o.stored)
	f[restartSeconds], f[storedMiB] = restart(cluster.OperatorOptions{}, countRequests)
	_, f[plainStoredMiB] = restart(cluster.OperatorOptions{Env: []string{plainLists}}, func() {})
	if o.includes("baseline") {
		ofBaseline[restartSeconds], ofBaseline[storedMiB] = restart(cluster.OperatorOptions{Program: o.baselineProgram()}, func() {})
	}
	measureHandover(t, p, f)

	archive.growTo(t, 2*o.stored)
	f[largeRestartSeconds], f[largeStoredMiB] = restart(cluster.OperatorOptions{}, func() {})
	_, f[largePlainStoredMiB] = restart(cluster.OperatorOptions{Env: []string{plainLists}}, func() {})
}

// archive is a namespace of copies of one application that really ran.
type archive struct {
	*plane

	namespace, model, modelUID string
	count                      int
}

func (a *archive) growTo(t cluster.TB, count int) {
	a.storeCopies(t, a.stored(t, storedApplications, a.model), a.count, count, func(i int) func(string) string {
		return strings.NewReplacer(a.model, a.namespace, jobName(0), jobName(i), a.modelUID, string(uuid.NewUUID())).Replace
	})
	a.count = count
	applications := dynamic.NewForConfigOrDie(a.Admin.Config).Resource(apacheDialect.resource).Namespace(a.namespace)
	cluster.Eventually(t, "the API server's cache to hold the copies", func() error {
		_, err := applications.Get(context.Background(), jobName(count-1), metav1.GetOptions{ResourceVersion: "0"})
		return err
	})
	awaitIdle(t)
}

// awaitPasses waits until an operator that has just started has looked at so many applications.
func awaitPasses(t cluster.TB, operator *cluster.Operator, count int) {
	cluster.Eventually(t, "a reconcile of every application", func() error {
		if done := passes(t, operator); done < float64(count) {
			return fmt.Errorf("there were %.0f", done)
		}
		return nil
	})
	awaitIdle(t)
}
