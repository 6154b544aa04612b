package policies_test

import (
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/adapters/policies"
)

const etl = `
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata:
  name: etl
  labels: {kueue.x-k8s.io/queue-name: team}
spec:
  mainClass: org.example.Etl
  jars: local:///etl.jar
  runtimeVersions: {sparkVersion: 4.1.2}
  sparkConf:
    spark.kubernetes.container.image: spark
    spark.executor.instances: "3"
    spark.executor.memory: 10g
`

// A manifest is sized, and then run on the fake cluster.
func ExampleRead() {
	resources, err := policies.Read("etl.yaml", strings.NewReader(etl), policies.Options{})
	if err != nil {
		log.Fatal(err)
	}
	key, policy := resources[0].Key, *resources[0].Application
	for _, set := range policy.Demand.PodSets {
		fmt.Printf("%d %s of %d MiB\n", set.Count, set.Name, set.Footprint["memory"]>>20)
	}

	world := memory.New(memory.Options{Queues: new(queues.Single("team", map[string]int64{"cpu": 4000, "memory": 64 << 30}))})
	world.CreateApplication(key, policy, memory.Script{Runs: []memory.Run{{Duration: time.Hour}}})
	world.RunFor(2 * time.Hour)
	fmt.Println(world.Inspect(memory.Application(key.Namespace, key.Name)).Resource.Status.Outcome)
	// Output:
	// 1 driver of 1408 MiB
	// 3 executor of 11264 MiB
	// Succeeded
}
