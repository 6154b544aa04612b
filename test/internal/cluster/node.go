//go:build cluster

package cluster

import (
	"context"
	"time"

	"github.com/go-logr/logr"

	"github.com/firesteel-operator/firesteel/test/internal/processnode"
)

// realPodPatience allows for many JVMs that start at once on few cores.
const realPodPatience = 8 * time.Minute

func (c *Cluster) startNode(t TB) {
	t.Helper()
	c.patience = realPodPatience
	// client-go would log each request that the end of a pod cancels.
	ctx, cancel := context.WithCancel(logr.NewContext(context.Background(), logr.Discard()))
	t.Cleanup(cancel)
	node, err := processnode.Start(ctx, processnode.Config{
		Client: c.Clientset, Folder: TempDir(t), Bubblewrap: Program(t, "bwrap"),
		Programs: processnode.Programs{
			Operator: Path("bin", "firesteel"), Jobs: Path("bin", "spark-examples.jar"),
			Python: cachePath("spark"), Java: cachePath("java"), JavaPrefix: cachePath("jdk"),
		},
	})
	must(t, err, "start the process node")
	t.Cleanup(func() {
		cancel()
		node.Wait()
	})
}
