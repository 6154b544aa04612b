//go:build kubeflowpeer && cluster

package kubeflowpeer_test

var podAllowances = []allowance{}

var stateAllowances = []allowance{}
