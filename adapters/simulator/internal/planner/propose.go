package planner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/setup"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
)

const (
	proposedFlavor = "default-flavor"
	proposedCohort = "spark"
)

// A proposal collects Kueue's objects as JSON.
type proposal struct {
	objects [][]byte
	err     error
}

// propose makes up what a set-up without ClusterQueues lacks, with no quota yet: a ClusterQueue for each of
// the jobs' queues, in one cohort and one flavor. None preempts, since a preempted job loses its work.
func propose(load *workload.Workload, today *setup.Setup) (docs []manifest.Document, notes []string, err error) {
	keys, resources, classes := map[result.QueueKey]bool{}, map[string]bool{}, map[string]bool{}
	for _, job := range load.Jobs {
		demand := job.Policy.Demand
		if demand.Queue == "" {
			continue
		}
		keys[queueOf(job)] = true
		if _, known := today.Queues.PriorityClasses[demand.PriorityClass]; !known && demand.PriorityClass != "" {
			classes[demand.PriorityClass] = true
		}
		for _, set := range demand.PodSets {
			for resource := range set.Footprint {
				resources[resource] = true
			}
		}
	}
	var p proposal
	flavor := proposedFlavor
	if flavors := today.Queues.Flavors; len(flavors) == 1 {
		flavor = flavors[0].Name
	} else if !slices.ContainsFunc(flavors, func(f queues.Flavor) bool { return f.Name == flavor }) { // An apply would strip it.
		p.add("ResourceFlavor", "", flavor, "")
	}
	for _, class := range slices.Sorted(maps.Keys(classes)) {
		p.add("WorkloadPriorityClass", "", class, `,"value":0`)
	}
	if len(classes) > 0 {
		notes = append(notes, fmt.Sprintf("The input does not rank the priority classes %s, so each gets the value 0. Add their WorkloadPriorityClasses with -f to change that.",
			strings.Join(slices.Sorted(maps.Keys(classes)), ", ")))
	}
	p.addQueues(slices.SortedFunc(maps.Keys(keys), result.QueueKey.Compare), today, flavor, slices.Sorted(maps.Keys(resources)))
	if p.err != nil {
		return nil, nil, p.err
	}
	docs, err = documents(p.objects)
	return docs, notes, err
}

func (p *proposal) addQueues(keys []result.QueueKey, today *setup.Setup, flavor string, resources []string) {
	clusterQueues := map[string]bool{}
	for _, key := range keys {
		name := today.ClusterQueueOf(key.Namespace, key.Name)
		if name == "" {
			p.add("LocalQueue", key.Namespace, key.Name, fmt.Sprintf(`,"spec":{"clusterQueue":%s}`, quoted(key.Name)))
		}
		clusterQueues[cmp.Or(name, key.Name)] = true
	}
	var covered, quotas []string
	for _, resource := range resources {
		covered = append(covered, string(quoted(resource)))
		quotas = append(quotas, fmt.Sprintf(`{"name":%s,"nominalQuota":0}`, quoted(resource)))
	}
	spec := fmt.Sprintf(`"namespaceSelector":{},"resourceGroups":[{"coveredResources":[%s],"flavors":[{"name":%s,"resources":[%s]}]}]`,
		strings.Join(covered, ","), quoted(flavor), strings.Join(quotas, ","))
	if len(clusterQueues) > 1 {
		spec += fmt.Sprintf(`,"cohortName":%s`, quoted(proposedCohort))
	}
	for _, name := range slices.Sorted(maps.Keys(clusterQueues)) {
		p.add("ClusterQueue", "", name, `,"spec":{`+spec+"}")
	}
}

// add takes the object's other fields as JSON, each after a comma.
func (p *proposal) add(kind, namespace, name, fields string) {
	metadata := fmt.Sprintf(`"name":%s`, quoted(name))
	if namespace != "" {
		metadata += fmt.Sprintf(`,"namespace":%s`, quoted(namespace))
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			p.err = cmp.Or(p.err, fmt.Errorf("%q cannot be the namespace of a %s; rename it in the input, with lower-case letters, digits and hyphens", namespace, kind))
		}
	}
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		p.err = cmp.Or(p.err, fmt.Errorf("%q cannot be the name of a %s; rename it in the input, with lower-case letters, digits and hyphens", name, kind))
	}
	p.objects = append(p.objects, fmt.Appendf(nil, `{"apiVersion":"kueue.x-k8s.io/v1beta2","kind":%s,"metadata":{%s}%s}`, quoted(kind), metadata, fields))
}
