//go:build kubelet && cluster

package kubelet_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestDiskPressure(t *testing.T) {
	spendNode(t)
	hiding, honest := startPair(t)
	// 100 MB stay free, which is below the kubelet's threshold of a tenth.
	node.Run(t, "fallocate -l $(($(stat -f -c '%a * %S' /) - 100000000)) /filler")
	node.WaitForCondition(t, corev1.NodeDiskPressure, corev1.ConditionTrue)
	start(t, "exit 0", onNode).is("rejected-under-pressure")
	hiding.is("disk-pressure-0")
	honest.is("disk-pressure-143")
}

func TestShutdown(t *testing.T) {
	spendNode(t)
	hiding, honest := startPair(t)
	// A driver that ignores the signal keeps the node up for the rejection.
	start(t, "sleep 9999 & wait", pod("terminationGracePeriodSeconds: 600")).running()
	late := prepare(t)
	node.Shutdown(t)
	late.submit("exit 0", onNode)
	late.is("rejected-in-shutdown")
	hiding.is("shutdown-0")
	honest.is("shutdown-143")
}
