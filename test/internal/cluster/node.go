//go:build cluster

package cluster

func (c *Cluster) startNode(t TB) {
	t.Fatalf("the process node is not available yet")
}
