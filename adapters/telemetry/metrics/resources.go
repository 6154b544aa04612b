package metrics

import (
	"cmp"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

var (
	resourcesDesc = prometheus.NewDesc("firesteel_resources", "Resources in each state.", []string{"kind", "namespace", "state"}, nil)
	oldestDesc    = prometheus.NewDesc("firesteel_oldest_in_state_seconds", "Longest that a resource has now been in a state.", []string{"kind", "namespace", "state"}, nil)
	slotsDesc     = prometheus.NewDesc("firesteel_quota_slots", "Executors or workers under elastic quota: wanted, admitted and used.", []string{"kind", "namespace", "queue", "count"}, nil)
	depthDesc     = prometheus.NewDesc("firesteel_passes_due", "Resources that wait for a worker.", []string{"kind"}, nil)
	watchDesc     = prometheus.NewDesc("firesteel_watch_up", "1 while a watch works. The namespace * is all.", []string{"namespace", "resource"}, nil)
)

// ObserveWatches reports the health of the watches.
func (m *Metrics) ObserveWatches(informers *kube.Informers) {
	m.registry.MustRegister(onScrape(func(out chan<- prometheus.Metric) {
		if !m.leading.Load() {
			return // A standby's failing watch stops no job, and must raise no alarm.
		}
		// Two caches may watch one kind, and a series must not repeat.
		down := map[[2]string]bool{}
		for _, watch := range informers.Watches() {
			labels := [2]string{cmp.Or(watch.Namespace, "*"), watch.Kind}
			down[labels] = down[labels] || !watch.Synced || watch.Err != nil
		}
		for labels, isDown := range down {
			out <- prometheus.MustNewConstMetric(watchDesc, prometheus.GaugeValue, oneIf(!isDown), labels[:]...)
		}
	}))
}

// Observe takes the metrics about a kind from its cache, so they count only writes that succeeded.
// Call it before the informers start.
func (m *Metrics) Observe(resources *kinds.Served) {
	kind := resources.Title()
	resources.Observe(func(change kube.Change[kinds.Resource]) {
		// Nothing is counted after an end, and a stand-in cannot be compared.
		if !change.Gone && change.Old != nil && !kube.IsAbridged(change.Old) && !kube.IsAbridged(change.Object) {
			m.recordChange(resources.Kind, change.Object, change.Old.ReadStatus(), change.Object.ReadStatus(), time.Now())
		}
	})
	if resources.Kind == kubeflow.Applications {
		theirs := newKubeflowMetrics(m.registry, resources.Options.Kubeflow.Metrics)
		resources.Observe(func(change kube.Change[kinds.Resource]) { theirs.record(change, time.Now()) })
	}
	m.registry.MustRegister(onScrape(func(out chan<- prometheus.Metric) {
		if !m.leading.Load() {
			return // A standby's caches would have every resource counted twice.
		}
		type group struct{ namespace, state string }
		count, oldest := map[group]float64{}, map[group]float64{}
		slots := map[[3]string]float64{}
		for _, resource := range resources.All() {
			if summary := resource.Summary(); summary.State != "" {
				g := group{resource.GetNamespace(), string(summary.State)}
				count[g]++
				if counts := summary.Slots; counts != (lifecycle.SlotCounts{}) {
					for name, value := range map[string]int32{"wanted": counts.Wanted, "admitted": counts.Admitted, "used": counts.Used} {
						slots[[3]string{g.namespace, summary.Queue, name}] += float64(value)
					}
				}
				if !summary.Since.IsZero() {
					oldest[g] = max(oldest[g], time.Since(summary.Since).Seconds())
				}
			}
		}
		for g := range count {
			out <- prometheus.MustNewConstMetric(resourcesDesc, prometheus.GaugeValue, count[g], kind, g.namespace, g.state)
			out <- prometheus.MustNewConstMetric(oldestDesc, prometheus.GaugeValue, oldest[g], kind, g.namespace, g.state)
		}
		for labels, value := range slots {
			out <- prometheus.MustNewConstMetric(slotsDesc, prometheus.GaugeValue, value, kind, labels[0], labels[1], labels[2])
		}
		out <- prometheus.MustNewConstMetric(depthDesc, prometheus.GaugeValue, float64(resources.Depth()), kind)
	}))
}

// onScrape describes nothing, which lets several collectors share a metric.
type onScrape func(chan<- prometheus.Metric)

func (onScrape) Describe(chan<- *prometheus.Desc)       {}
func (f onScrape) Collect(out chan<- prometheus.Metric) { f(out) }
