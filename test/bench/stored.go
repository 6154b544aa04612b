//go:build cluster

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/dynamic"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	settledPeriod = 10 * time.Second
	// seedChunk stays below etcd's limit of 128 operations in a transaction.
	seedChunk = 100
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
		cluster.Eventually(t, "a reconcile of every application", func() error {
			if done := passes(t, operator); done < float64(archive.count) {
				return fmt.Errorf("there were %.0f", done)
			}
			return nil
		})
		awaitIdle(t)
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

// archive is a namespace of copies of one application that really ran. They are put straight
// into etcd, because creating them and setting their status would take many minutes.
type archive struct {
	*plane

	namespace, model, modelUID string
	count                      int
}

// These are messages of etcd's JSON gateway.
type (
	keyValue struct {
		Key   []byte `json:"key"`
		Value []byte `json:"value,omitempty"`
	}
	operation struct {
		Put keyValue `json:"requestPut"`
	}
)

func (a *archive) growTo(t cluster.TB, count int) {
	key := func(namespace string, i int) []byte {
		return []byte("/registry/spark.apache.org/sparkapplications/" + namespace + "/" + jobName(i))
	}
	var found struct{ KVs []keyValue }
	require.NoError(t, json.Unmarshal(askEtcd(t, a.EtcdURL()+"/v3/kv/range", keyValue{Key: key(a.model, 0)}), &found))
	require.Len(t, found.KVs, 1)
	model := strings.ReplaceAll(string(found.KVs[0].Value), a.model, a.namespace)
	applications := dynamic.NewForConfigOrDie(a.Admin.Config).Resource(apacheDialect.resource).Namespace(a.namespace)

	for a.count < count {
		var puts []operation
		for ; a.count < count && len(puts) < seedChunk; a.count++ {
			value := strings.NewReplacer(jobName(0), jobName(a.count), a.modelUID, string(uuid.NewUUID())).Replace(model)
			puts = append(puts, operation{keyValue{key(a.namespace, a.count), []byte(value)}})
		}
		askEtcd(t, a.EtcdURL()+"/v3/kv/txn", map[string][]operation{"success": puts})
	}
	cluster.Eventually(t, "the API server's cache to hold the copies", func() error {
		_, err := applications.Get(context.Background(), jobName(count-1), metav1.GetOptions{ResourceVersion: "0"})
		return err
	})
	awaitIdle(t)
}

func askEtcd[T keyValue | map[string][]operation](t cluster.TB, url string, message T) []byte {
	body, err := json.Marshal(message)
	require.NoError(t, err)
	response, err := http.Post(url, "application/json", bytes.NewReader(body))
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, "%s", answer)
	return answer
}
