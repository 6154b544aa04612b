//go:build cluster

package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// Copies of what really ran are put straight into etcd, because running each would take hours.

// maxPuts stays below etcd's limit of 128 operations in a transaction.
const maxPuts = 100

// These are messages of etcd's JSON gateway.
type (
	keyRange struct {
		Key []byte `json:"key"`
		End []byte `json:"range_end"`
	}
	keyValue struct {
		Key   []byte `json:"key"`
		Value []byte `json:"value"`
	}
	operation struct {
		Put keyValue `json:"requestPut"`
	}
	transaction struct {
		Operations []operation `json:"success"`
	}
)

// stored returns a namespace's objects of one resource, which has its group in front as in etcd's keys.
func (p *plane) stored(t cluster.TB, resource, namespace string) []keyValue {
	folder := "/registry/" + resource + "/" + namespace
	var found struct{ KVs []keyValue }
	require.NoError(t, json.Unmarshal(askEtcd(t, p.EtcdURL()+"/v3/kv/range", keyRange{[]byte(folder + "/"), []byte(folder + "0")}), &found))
	require.NotEmpty(t, found.KVs, folder)
	return found.KVs
}

// storeCopies puts the model in once for each index. A copy arrives whole, so that nothing in it lacks its owner.
func (p *plane) storeCopies(t cluster.TB, model []keyValue, from, to int, renamer func(i int) func(string) string) {
	for i := from; i < to; {
		var puts transaction
		for ; i < to && len(puts.Operations)+len(model) <= maxPuts; i++ {
			rename := renamer(i)
			for _, object := range model {
				puts.Operations = append(puts.Operations, operation{keyValue{[]byte(rename(string(object.Key))), []byte(rename(string(object.Value)))}})
			}
		}
		askEtcd(t, p.EtcdURL()+"/v3/kv/txn", puts)
	}
}

func askEtcd[T keyRange | transaction](t cluster.TB, url string, message T) []byte {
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
