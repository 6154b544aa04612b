package setup

// ClusterQueueOf names the ClusterQueue that a namespace's LocalQueue leads to, or is empty if there is no such LocalQueue.
func (s *Setup) ClusterQueueOf(namespace, localQueue string) (name string) {
	for _, local := range s.Queues.LocalQueues {
		if local.Name == localQueue && (local.Namespace == namespace || local.Namespace == "" && name == "") {
			name = local.ClusterQueue
		}
	}
	return name
}
