---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sparkclusters.spark.apache.org
spec:
  group: spark.apache.org
  names:
    kind: SparkCluster
    listKind: SparkClusterList
    plural: sparkclusters
    shortNames:
    - sparkcluster
    singular: sparkcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.currentState.currentStateSummary
      name: Current State
      type: string
    - jsonPath: .status.workers.summary
      name: Workers
      type: string
    - jsonPath: .metadata.labels.kueue\.x-k8s\.io/queue-name
      name: Queue
      priority: 1
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: 'SparkCluster runs a standalone Spark cluster: one master and
          its workers.'
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: The cluster to run. Edits apply to the running cluster.
            properties:
              clusterTolerations:
                description: The size of the cluster.
                properties:
                  instanceConfig:
                    description: The number of workers.
                    properties:
                      initWorkers:
                        description: The workers that the cluster starts with.
                        format: int64
                        type: integer
                      maxWorkers:
                        description: The most workers.
                        format: int64
                        type: integer
                      minWorkers:
                        description: The fewest workers. Below maxWorkers, it turns
                          autoscaling on.
                        format: int64
                        type: integer
                    required:
                    - initWorkers
                    - maxWorkers
                    - minWorkers
                    type: object
                required:
                - instanceConfig
                type: object
              managedBy:
                description: Hands it to MultiKueue, which runs it on a worker cluster.
                  It cannot change.
                enum:
                - kueue.x-k8s.io/multikueue
                type: string
              masterSpec:
                description: Customizes the master.
                properties:
                  networkPolicy:
                    description: Replaces the default rules of the master's NetworkPolicy,
                      adds to them, or turns it off.
                    properties:
                      defaultRules:
                        description: |-
                          True keeps the default rules beside ingress: the namespace's drivers may
                          submit jobs, and anyone may see the web UI.
                        type: boolean
                      enabled:
                        description: False leaves the master without a NetworkPolicy.
                          The default is true.
                        type: boolean
                      ingress:
                        description: Further networking/v1 NetworkPolicyIngressRules.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                    type: object
                  serviceMetadata:
                    description: The meta/v1 ObjectMeta of the Service.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceSpec:
                    description: A core/v1 ServiceSpec that the operator's own settings
                      are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetMetadata:
                    description: The meta/v1 ObjectMeta of the StatefulSet.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetSpec:
                    description: An apps/v1 StatefulSetSpec that the operator's own
                      settings are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              runtimeVersions:
                description: The versions that the image holds.
                properties:
                  jdkVersion:
                    description: The JDK version. For information only.
                    type: string
                  scalaVersion:
                    description: The Scala version. For information only.
                    type: string
                  sparkVersion:
                    description: The Spark version, such as 4.1.0. It becomes the
                      spark-version label.
                    type: string
                required:
                - sparkVersion
                type: object
              sparkConf:
                additionalProperties:
                  type: string
                description: |-
                  Spark properties of the master and the workers. Values are strings, so
                  quote numbers and booleans.
                type: object
              suspend:
                description: |-
                  While true, the cluster does not start, and a running one loses its pods
                  but keeps its Services.
                type: boolean
              workerSpec:
                description: Customizes the workers.
                properties:
                  horizontalPodAutoscalerSpec:
                    description: An autoscaling/v2 HorizontalPodAutoscalerSpec. The
                      target and the bounds are filled in.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  networkPolicy:
                    description: Widens the workers' NetworkPolicy, or turns it off.
                    properties:
                      enabled:
                        description: False leaves the workers without a NetworkPolicy.
                          The default is true.
                        type: boolean
                      ingress:
                        description: Further networking/v1 NetworkPolicyIngressRules.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      metricsIngress:
                        description: Who may connect to metricsPort, as networking/v1
                          NetworkPolicyPeers.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      metricsPort:
                        description: A TCP port to open to metricsIngress.
                        format: int64
                        maximum: 65535
                        minimum: 1
                        type: integer
                    type: object
                  podDisruptionBudget:
                    description: Turns the workers' PodDisruptionBudget off.
                    properties:
                      enabled:
                        description: |-
                          False leaves the workers without a PodDisruptionBudget. True keeps one worker
                          even if it is the only one, which blocks the drain of its node.
                        type: boolean
                    type: object
                  serviceMetadata:
                    description: The meta/v1 ObjectMeta of the Service.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceSpec:
                    description: A core/v1 ServiceSpec that the operator's own settings
                      are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetMetadata:
                    description: The meta/v1 ObjectMeta of the StatefulSet.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetSpec:
                    description: An apps/v1 StatefulSetSpec that the operator's own
                      settings are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
            required:
            - clusterTolerations
            - runtimeVersions
            type: object
          status:
            description: What the operator has done and seen.
            properties:
              conditions:
                description: |-
                  Facts with their causes: Complete, Failed, Ready, Suspended, Admitted,
                  UpToDate, Reconciling and Stalled.
                items:
                  description: Condition is a fact with its cause. It has the fields
                    of a meta/v1 Condition.
                  properties:
                    lastTransitionTime:
                      description: When status last changed, in RFC 3339.
                      type: string
                    message:
                      description: The cause, in a sentence.
                      type: string
                    observedGeneration:
                      description: 'Set only on Complete and Failed, and then to 2147483647:
                        they are final, so they hold for every later generation.'
                      format: int64
                      type: integer
                    reason:
                      description: The cause, in one word.
                      type: string
                    status:
                      description: True or False.
                      type: string
                    type:
                      description: The name of the fact.
                      type: string
                  type: object
                type: array
              currentAttemptSummary:
                description: The counters of the current attempt.
                properties:
                  attemptInfo:
                    description: The attempt's number and the restart counters.
                    properties:
                      failureRestartCounter:
                        description: The consecutive failures of an application.
                        format: int64
                        type: integer
                      id:
                        description: The number of the attempt, from 0.
                        format: int64
                        type: integer
                      restartCounter:
                        description: The restarts that count against maxRestartAttempts.
                        format: int64
                        type: integer
                      schedulingFailureRestartCounter:
                        description: The consecutive scheduling failures of an application.
                        format: int64
                        type: integer
                    type: object
                  stateTransitionHistory:
                    additionalProperties:
                      description: State is one entry of a history.
                      properties:
                        currentStateSummary:
                          description: The name of the state, such as Submitted or
                            RunningHealthy.
                          type: string
                        lastObservedDriverStatus:
                          description: 'For an application''s ending: the driver''s
                            core/v1 PodStatus at that moment.'
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        lastTransitionTime:
                          description: When the state was entered, in RFC 3339.
                          type: string
                        message:
                          description: Why the state was entered.
                          type: string
                        reason:
                          description: 'For Failed: Killed or DeadlineExceeded, if
                            the operator ended the application for that.'
                          type: string
                        suspendReason:
                          description: 'For Suspended: SpecSuspend, the default, KueueEviction
                            or SpecUpdate.'
                          type: string
                      type: object
                    description: The states of a finished attempt, when history is
                      trimmed.
                    type: object
                type: object
              currentState:
                description: The newest entry of stateTransitionHistory.
                properties:
                  currentStateSummary:
                    description: The name of the state, such as Submitted or RunningHealthy.
                    type: string
                  lastObservedDriverStatus:
                    description: 'For an application''s ending: the driver''s core/v1
                      PodStatus at that moment.'
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  lastTransitionTime:
                    description: When the state was entered, in RFC 3339.
                    type: string
                  message:
                    description: Why the state was entered.
                    type: string
                  reason:
                    description: 'For Failed: Killed or DeadlineExceeded, if the operator
                      ended the application for that.'
                    type: string
                  suspendReason:
                    description: 'For Suspended: SpecSuspend, the default, KueueEviction
                      or SpecUpdate.'
                    type: string
                type: object
              duration:
                description: The same, for people.
                type: string
              firstDefaults:
                description: Numbers the defaults of the first start, which decide
                  who may reach the master. Absent for the oldest.
                format: int32
                type: integer
              launch:
                description: |-
                  Stored before an attempt's objects are created, and removed once they are
                  released, so that a restart of the operator neither repeats nor forgets them.
                properties:
                  attempt:
                    description: The attempt that is started.
                    format: int64
                    type: integer
                  defaults:
                    description: Numbers the defaults that a cluster's pods were sized
                      by. Absent for the oldest.
                    format: int32
                    type: integer
                  denied:
                    description: Set after one try was refused because the operator
                      lacks a permission.
                    type: boolean
                  placement:
                    description: What the queue's admission adds to each set of pods.
                    items:
                      description: PodSetPlacement is what an admission adds to the
                        pods of one set.
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          description: Added to the pods' annotations.
                          type: object
                        count:
                          description: How many pods were granted.
                          format: int32
                          type: integer
                        gated:
                          description: Each pod waits behind the gate spark.operator/quota
                            for a slot.
                          type: boolean
                        grows:
                          description: The quota grows and shrinks with the pods.
                            Each gets its placement with its slot.
                          type: boolean
                        labels:
                          additionalProperties:
                            type: string
                          description: Added to the pods' labels.
                          type: object
                        name:
                          description: 'The set: driver, executor, master or worker.'
                          type: string
                        nodeSelector:
                          additionalProperties:
                            type: string
                          description: Added to the pods' node selector.
                          type: object
                        schedulingGates:
                          description: Added to the pods' scheduling gates.
                          items:
                            type: string
                          type: array
                        tolerations:
                          description: Added to the pods' tolerations.
                          items:
                            description: Toleration lets pods run on nodes with a
                              matching taint.
                            properties:
                              effect:
                                description: The effect of the taint.
                                type: string
                              key:
                                description: The key of the taint.
                                type: string
                              operator:
                                description: How value is compared, such as Equal
                                  or Exists.
                                type: string
                              tolerationSeconds:
                                description: How long a NoExecute taint is tolerated.
                                format: int64
                                type: integer
                              value:
                                description: The value of the taint.
                                type: string
                            type: object
                          type: array
                      type: object
                    type: array
                  specDigest:
                    description: Identifies the spec that the attempt is made from.
                    type: string
                type: object
              observedGeneration:
                description: The generation of the spec that this status answers.
                format: int64
                type: integer
              outcome:
                description: Succeeded or Failed, once no further attempt will follow.
                type: string
              previousAttemptSummary:
                description: The attempt before the current one.
                properties:
                  attemptInfo:
                    description: The attempt's number and the restart counters.
                    properties:
                      failureRestartCounter:
                        description: The consecutive failures of an application.
                        format: int64
                        type: integer
                      id:
                        description: The number of the attempt, from 0.
                        format: int64
                        type: integer
                      restartCounter:
                        description: The restarts that count against maxRestartAttempts.
                        format: int64
                        type: integer
                      schedulingFailureRestartCounter:
                        description: The consecutive scheduling failures of an application.
                        format: int64
                        type: integer
                    type: object
                  stateTransitionHistory:
                    additionalProperties:
                      description: State is one entry of a history.
                      properties:
                        currentStateSummary:
                          description: The name of the state, such as Submitted or
                            RunningHealthy.
                          type: string
                        lastObservedDriverStatus:
                          description: 'For an application''s ending: the driver''s
                            core/v1 PodStatus at that moment.'
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        lastTransitionTime:
                          description: When the state was entered, in RFC 3339.
                          type: string
                        message:
                          description: Why the state was entered.
                          type: string
                        reason:
                          description: 'For Failed: Killed or DeadlineExceeded, if
                            the operator ended the application for that.'
                          type: string
                        suspendReason:
                          description: 'For Suspended: SpecSuspend, the default, KueueEviction
                            or SpecUpdate.'
                          type: string
                      type: object
                    description: The states of a finished attempt, when history is
                      trimmed.
                    type: object
                type: object
              queue:
                description: The Kueue LocalQueue in which the resource waits or holds
                  quota.
                type: string
              reason:
                description: Why it waits or has failed, in one word.
                type: string
              runTimeMillis:
                description: How long the runs that have stopped took together. Time
                  held, queued, suspended or backing off does not count.
                format: int64
                type: integer
              runningSince:
                description: When the current run was launched, in RFC 3339.
                type: string
              slots:
                description: The executors or workers against their quota, while that
                  is elastic or pods wait for it. Up to five seconds old.
                properties:
                  admitted:
                    description: The slots that the queue has admitted.
                    format: int32
                    type: integer
                  lastUpdateTime:
                    description: When the counts were stored, in RFC 3339.
                    type: string
                  message:
                    description: The same in a sentence, with Kueue's own words.
                    type: string
                  pausedUntil:
                    description: When more quota is next asked for, after the queue
                      took some back, in RFC 3339.
                    type: string
                  reason:
                    description: 'Why pods wait: KueueGrowthPending or KueueQuotaExceeded.'
                    type: string
                  used:
                    description: The slots that a pod holds.
                    format: int32
                    type: integer
                  wanted:
                    description: The pods that exist, with or without a slot.
                    format: int32
                    type: integer
                type: object
              stateTransitionHistory:
                additionalProperties:
                  description: State is one entry of a history.
                  properties:
                    currentStateSummary:
                      description: The name of the state, such as Submitted or RunningHealthy.
                      type: string
                    lastObservedDriverStatus:
                      description: 'For an application''s ending: the driver''s core/v1
                        PodStatus at that moment.'
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    lastTransitionTime:
                      description: When the state was entered, in RFC 3339.
                      type: string
                    message:
                      description: Why the state was entered.
                      type: string
                    reason:
                      description: 'For Failed: Killed or DeadlineExceeded, if the
                        operator ended the application for that.'
                      type: string
                    suspendReason:
                      description: 'For Suspended: SpecSuspend, the default, KueueEviction
                        or SpecUpdate.'
                      type: string
                  type: object
                description: The states so far, under decimal keys that count up.
                  Old entries are dropped.
                type: object
              usage:
                description: What its pods have requested and its queue has reserved,
                  over all runs.
                properties:
                  current:
                    description: 'While it runs: what it has held since the sums above
                      were taken.'
                    properties:
                      requested:
                        description: What its pods request.
                        properties:
                          cores:
                            description: CPU cores.
                            type: number
                          gib:
                            description: GiB of memory.
                            type: number
                          gpus:
                            description: GPUs.
                            type: number
                        type: object
                      reserved:
                        description: What its queue holds for it.
                        properties:
                          cores:
                            description: CPU cores.
                            type: number
                          gib:
                            description: GiB of memory.
                            type: number
                          gpus:
                            description: GPUs.
                            type: number
                        type: object
                      since:
                        description: When the sums were taken, in RFC 3339.
                        type: string
                    type: object
                  requested:
                    description: What its pods requested.
                    properties:
                      coreSeconds:
                        description: Seconds of one CPU core.
                        type: number
                      gibSeconds:
                        description: Seconds of one GiB of memory.
                        type: number
                      gpuSeconds:
                        description: Seconds of one GPU.
                        type: number
                    type: object
                  reserved:
                    description: What its queue held for it.
                    properties:
                      coreSeconds:
                        description: Seconds of one CPU core.
                        type: number
                      gibSeconds:
                        description: Seconds of one GiB of memory.
                        type: number
                      gpuSeconds:
                        description: Seconds of one GPU.
                        type: number
                    type: object
                type: object
              workers:
                description: The workers of a running cluster.
                properties:
                  ready:
                    description: Those that are ready.
                    format: int32
                    type: integer
                  summary:
                    description: Both counts, as ready/wanted.
                    type: string
                  wanted:
                    description: The replicas of the worker StatefulSet, or the executors
                      that the driver asks for.
                    format: int32
                    type: integer
                type: object
            type: object
            x-kubernetes-map-type: atomic
        type: object
        x-kubernetes-validations:
        - message: spec.managedBy cannot change; delete the resource and create it
            again
          rule: (has(self.spec) && has(self.spec.managedBy)) == (has(oldSelf.spec)
            && has(oldSelf.spec.managedBy))
    selectableFields:
    - jsonPath: .status.outcome
    - jsonPath: .status.currentState.currentStateSummary
    - jsonPath: .status.reason
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.currentState.currentStateSummary
      name: Current State
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    deprecationWarning: spark.apache.org/v1alpha1 is deprecated; write spark.apache.org/v1
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'SparkCluster runs a standalone Spark cluster: one master and
          its workers.'
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: The cluster to run. Edits apply to the running cluster.
            properties:
              clusterTolerations:
                description: The size of the cluster.
                properties:
                  instanceConfig:
                    description: The number of workers.
                    properties:
                      initWorkers:
                        description: The workers that the cluster starts with.
                        format: int64
                        type: integer
                      maxWorkers:
                        description: The most workers.
                        format: int64
                        type: integer
                      minWorkers:
                        description: The fewest workers. Below maxWorkers, it turns
                          autoscaling on.
                        format: int64
                        type: integer
                    required:
                    - initWorkers
                    - maxWorkers
                    - minWorkers
                    type: object
                required:
                - instanceConfig
                type: object
              managedBy:
                description: Hands it to MultiKueue, which runs it on a worker cluster.
                  It cannot change.
                enum:
                - kueue.x-k8s.io/multikueue
                type: string
              masterSpec:
                description: Customizes the master.
                properties:
                  networkPolicy:
                    description: Replaces the default rules of the master's NetworkPolicy,
                      adds to them, or turns it off.
                    properties:
                      defaultRules:
                        description: |-
                          True keeps the default rules beside ingress: the namespace's drivers may
                          submit jobs, and anyone may see the web UI.
                        type: boolean
                      enabled:
                        description: False leaves the master without a NetworkPolicy.
                          The default is true.
                        type: boolean
                      ingress:
                        description: Further networking/v1 NetworkPolicyIngressRules.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                    type: object
                  serviceMetadata:
                    description: The meta/v1 ObjectMeta of the Service.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceSpec:
                    description: A core/v1 ServiceSpec that the operator's own settings
                      are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetMetadata:
                    description: The meta/v1 ObjectMeta of the StatefulSet.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetSpec:
                    description: An apps/v1 StatefulSetSpec that the operator's own
                      settings are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              runtimeVersions:
                description: The versions that the image holds.
                properties:
                  jdkVersion:
                    description: The JDK version. For information only.
                    type: string
                  scalaVersion:
                    description: The Scala version. For information only.
                    type: string
                  sparkVersion:
                    description: The Spark version, such as 4.1.0. It becomes the
                      spark-version label.
                    type: string
                required:
                - sparkVersion
                type: object
              sparkConf:
                additionalProperties:
                  type: string
                description: |-
                  Spark properties of the master and the workers. Values are strings, so
                  quote numbers and booleans.
                type: object
              suspend:
                description: |-
                  While true, the cluster does not start, and a running one loses its pods
                  but keeps its Services.
                type: boolean
              workerSpec:
                description: Customizes the workers.
                properties:
                  horizontalPodAutoscalerSpec:
                    description: An autoscaling/v2 HorizontalPodAutoscalerSpec. The
                      target and the bounds are filled in.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  networkPolicy:
                    description: Widens the workers' NetworkPolicy, or turns it off.
                    properties:
                      enabled:
                        description: False leaves the workers without a NetworkPolicy.
                          The default is true.
                        type: boolean
                      ingress:
                        description: Further networking/v1 NetworkPolicyIngressRules.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      metricsIngress:
                        description: Who may connect to metricsPort, as networking/v1
                          NetworkPolicyPeers.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      metricsPort:
                        description: A TCP port to open to metricsIngress.
                        format: int64
                        maximum: 65535
                        minimum: 1
                        type: integer
                    type: object
                  podDisruptionBudget:
                    description: Turns the workers' PodDisruptionBudget off.
                    properties:
                      enabled:
                        description: |-
                          False leaves the workers without a PodDisruptionBudget. True keeps one worker
                          even if it is the only one, which blocks the drain of its node.
                        type: boolean
                    type: object
                  serviceMetadata:
                    description: The meta/v1 ObjectMeta of the Service.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceSpec:
                    description: A core/v1 ServiceSpec that the operator's own settings
                      are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetMetadata:
                    description: The meta/v1 ObjectMeta of the StatefulSet.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetSpec:
                    description: An apps/v1 StatefulSetSpec that the operator's own
                      settings are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
            required:
            - clusterTolerations
            - runtimeVersions
            type: object
          status:
            description: What the operator has done and seen.
            properties:
              conditions:
                description: |-
                  Facts with their causes: Complete, Failed, Ready, Suspended, Admitted,
                  UpToDate, Reconciling and Stalled.
                items:
                  description: Condition is a fact with its cause. It has the fields
                    of a meta/v1 Condition.
                  properties:
                    lastTransitionTime:
                      description: When status last changed, in RFC 3339.
                      type: string
                    message:
                      description: The cause, in a sentence.
                      type: string
                    observedGeneration:
                      description: 'Set only on Complete and Failed, and then to 2147483647:
                        they are final, so they hold for every later generation.'
                      format: int64
                      type: integer
                    reason:
                      description: The cause, in one word.
                      type: string
                    status:
                      description: True or False.
                      type: string
                    type:
                      description: The name of the fact.
                      type: string
                  type: object
                type: array
              currentAttemptSummary:
                description: The counters of the current attempt.
                properties:
                  attemptInfo:
                    description: The attempt's number and the restart counters.
                    properties:
                      failureRestartCounter:
                        description: The consecutive failures of an application.
                        format: int64
                        type: integer
                      id:
                        description: The number of the attempt, from 0.
                        format: int64
                        type: integer
                      restartCounter:
                        description: The restarts that count against maxRestartAttempts.
                        format: int64
                        type: integer
                      schedulingFailureRestartCounter:
                        description: The consecutive scheduling failures of an application.
                        format: int64
                        type: integer
                    type: object
                  stateTransitionHistory:
                    additionalProperties:
                      description: State is one entry of a history.
                      properties:
                        currentStateSummary:
                          description: The name of the state, such as Submitted or
                            RunningHealthy.
                          type: string
                        lastObservedDriverStatus:
                          description: 'For an application''s ending: the driver''s
                            core/v1 PodStatus at that moment.'
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        lastTransitionTime:
                          description: When the state was entered, in RFC 3339.
                          type: string
                        message:
                          description: Why the state was entered.
                          type: string
                        reason:
                          description: 'For Failed: Killed or DeadlineExceeded, if
                            the operator ended the application for that.'
                          type: string
                        suspendReason:
                          description: 'For Suspended: SpecSuspend, the default, KueueEviction
                            or SpecUpdate.'
                          type: string
                      type: object
                    description: The states of a finished attempt, when history is
                      trimmed.
                    type: object
                type: object
              currentState:
                description: The newest entry of stateTransitionHistory.
                properties:
                  currentStateSummary:
                    description: The name of the state, such as Submitted or RunningHealthy.
                    type: string
                  lastObservedDriverStatus:
                    description: 'For an application''s ending: the driver''s core/v1
                      PodStatus at that moment.'
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  lastTransitionTime:
                    description: When the state was entered, in RFC 3339.
                    type: string
                  message:
                    description: Why the state was entered.
                    type: string
                  reason:
                    description: 'For Failed: Killed or DeadlineExceeded, if the operator
                      ended the application for that.'
                    type: string
                  suspendReason:
                    description: 'For Suspended: SpecSuspend, the default, KueueEviction
                      or SpecUpdate.'
                    type: string
                type: object
              duration:
                description: The same, for people.
                type: string
              firstDefaults:
                description: Numbers the defaults of the first start, which decide
                  who may reach the master. Absent for the oldest.
                format: int32
                type: integer
              launch:
                description: |-
                  Stored before an attempt's objects are created, and removed once they are
                  released, so that a restart of the operator neither repeats nor forgets them.
                properties:
                  attempt:
                    description: The attempt that is started.
                    format: int64
                    type: integer
                  defaults:
                    description: Numbers the defaults that a cluster's pods were sized
                      by. Absent for the oldest.
                    format: int32
                    type: integer
                  denied:
                    description: Set after one try was refused because the operator
                      lacks a permission.
                    type: boolean
                  placement:
                    description: What the queue's admission adds to each set of pods.
                    items:
                      description: PodSetPlacement is what an admission adds to the
                        pods of one set.
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          description: Added to the pods' annotations.
                          type: object
                        count:
                          description: How many pods were granted.
                          format: int32
                          type: integer
                        gated:
                          description: Each pod waits behind the gate spark.operator/quota
                            for a slot.
                          type: boolean
                        grows:
                          description: The quota grows and shrinks with the pods.
                            Each gets its placement with its slot.
                          type: boolean
                        labels:
                          additionalProperties:
                            type: string
                          description: Added to the pods' labels.
                          type: object
                        name:
                          description: 'The set: driver, executor, master or worker.'
                          type: string
                        nodeSelector:
                          additionalProperties:
                            type: string
                          description: Added to the pods' node selector.
                          type: object
                        schedulingGates:
                          description: Added to the pods' scheduling gates.
                          items:
                            type: string
                          type: array
                        tolerations:
                          description: Added to the pods' tolerations.
                          items:
                            description: Toleration lets pods run on nodes with a
                              matching taint.
                            properties:
                              effect:
                                description: The effect of the taint.
                                type: string
                              key:
                                description: The key of the taint.
                                type: string
                              operator:
                                description: How value is compared, such as Equal
                                  or Exists.
                                type: string
                              tolerationSeconds:
                                description: How long a NoExecute taint is tolerated.
                                format: int64
                                type: integer
                              value:
                                description: The value of the taint.
                                type: string
                            type: object
                          type: array
                      type: object
                    type: array
                  specDigest:
                    description: Identifies the spec that the attempt is made from.
                    type: string
                type: object
              observedGeneration:
                description: The generation of the spec that this status answers.
                format: int64
                type: integer
              outcome:
                description: Succeeded or Failed, once no further attempt will follow.
                type: string
              previousAttemptSummary:
                description: The attempt before the current one.
                properties:
                  attemptInfo:
                    description: The attempt's number and the restart counters.
                    properties:
                      failureRestartCounter:
                        description: The consecutive failures of an application.
                        format: int64
                        type: integer
                      id:
                        description: The number of the attempt, from 0.
                        format: int64
                        type: integer
                      restartCounter:
                        description: The restarts that count against maxRestartAttempts.
                        format: int64
                        type: integer
                      schedulingFailureRestartCounter:
                        description: The consecutive scheduling failures of an application.
                        format: int64
                        type: integer
                    type: object
                  stateTransitionHistory:
                    additionalProperties:
                      description: State is one entry of a history.
                      properties:
                        currentStateSummary:
                          description: The name of the state, such as Submitted or
                            RunningHealthy.
                          type: string
                        lastObservedDriverStatus:
                          description: 'For an application''s ending: the driver''s
                            core/v1 PodStatus at that moment.'
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        lastTransitionTime:
                          description: When the state was entered, in RFC 3339.
                          type: string
                        message:
                          description: Why the state was entered.
                          type: string
                        reason:
                          description: 'For Failed: Killed or DeadlineExceeded, if
                            the operator ended the application for that.'
                          type: string
                        suspendReason:
                          description: 'For Suspended: SpecSuspend, the default, KueueEviction
                            or SpecUpdate.'
                          type: string
                      type: object
                    description: The states of a finished attempt, when history is
                      trimmed.
                    type: object
                type: object
              queue:
                description: The Kueue LocalQueue in which the resource waits or holds
                  quota.
                type: string
              reason:
                description: Why it waits or has failed, in one word.
                type: string
              runTimeMillis:
                description: How long the runs that have stopped took together. Time
                  held, queued, suspended or backing off does not count.
                format: int64
                type: integer
              runningSince:
                description: When the current run was launched, in RFC 3339.
                type: string
              slots:
                description: The executors or workers against their quota, while that
                  is elastic or pods wait for it. Up to five seconds old.
                properties:
                  admitted:
                    description: The slots that the queue has admitted.
                    format: int32
                    type: integer
                  lastUpdateTime:
                    description: When the counts were stored, in RFC 3339.
                    type: string
                  message:
                    description: The same in a sentence, with Kueue's own words.
                    type: string
                  pausedUntil:
                    description: When more quota is next asked for, after the queue
                      took some back, in RFC 3339.
                    type: string
                  reason:
                    description: 'Why pods wait: KueueGrowthPending or KueueQuotaExceeded.'
                    type: string
                  used:
                    description: The slots that a pod holds.
                    format: int32
                    type: integer
                  wanted:
                    description: The pods that exist, with or without a slot.
                    format: int32
                    type: integer
                type: object
              stateTransitionHistory:
                additionalProperties:
                  description: State is one entry of a history.
                  properties:
                    currentStateSummary:
                      description: The name of the state, such as Submitted or RunningHealthy.
                      type: string
                    lastObservedDriverStatus:
                      description: 'For an application''s ending: the driver''s core/v1
                        PodStatus at that moment.'
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    lastTransitionTime:
                      description: When the state was entered, in RFC 3339.
                      type: string
                    message:
                      description: Why the state was entered.
                      type: string
                    reason:
                      description: 'For Failed: Killed or DeadlineExceeded, if the
                        operator ended the application for that.'
                      type: string
                    suspendReason:
                      description: 'For Suspended: SpecSuspend, the default, KueueEviction
                        or SpecUpdate.'
                      type: string
                  type: object
                description: The states so far, under decimal keys that count up.
                  Old entries are dropped.
                type: object
              usage:
                description: What its pods have requested and its queue has reserved,
                  over all runs.
                properties:
                  current:
                    description: 'While it runs: what it has held since the sums above
                      were taken.'
                    properties:
                      requested:
                        description: What its pods request.
                        properties:
                          cores:
                            description: CPU cores.
                            type: number
                          gib:
                            description: GiB of memory.
                            type: number
                          gpus:
                            description: GPUs.
                            type: number
                        type: object
                      reserved:
                        description: What its queue holds for it.
                        properties:
                          cores:
                            description: CPU cores.
                            type: number
                          gib:
                            description: GiB of memory.
                            type: number
                          gpus:
                            description: GPUs.
                            type: number
                        type: object
                      since:
                        description: When the sums were taken, in RFC 3339.
                        type: string
                    type: object
                  requested:
                    description: What its pods requested.
                    properties:
                      coreSeconds:
                        description: Seconds of one CPU core.
                        type: number
                      gibSeconds:
                        description: Seconds of one GiB of memory.
                        type: number
                      gpuSeconds:
                        description: Seconds of one GPU.
                        type: number
                    type: object
                  reserved:
                    description: What its queue held for it.
                    properties:
                      coreSeconds:
                        description: Seconds of one CPU core.
                        type: number
                      gibSeconds:
                        description: Seconds of one GiB of memory.
                        type: number
                      gpuSeconds:
                        description: Seconds of one GPU.
                        type: number
                    type: object
                type: object
              workers:
                description: The workers of a running cluster.
                properties:
                  ready:
                    description: Those that are ready.
                    format: int32
                    type: integer
                  summary:
                    description: Both counts, as ready/wanted.
                    type: string
                  wanted:
                    description: The replicas of the worker StatefulSet, or the executors
                      that the driver asks for.
                    format: int32
                    type: integer
                type: object
            type: object
            x-kubernetes-map-type: atomic
        type: object
        x-kubernetes-validations:
        - message: spec.managedBy cannot change; delete the resource and create it
            again
          rule: (has(self.spec) && has(self.spec.managedBy)) == (has(oldSelf.spec)
            && has(oldSelf.spec.managedBy))
    selectableFields:
    - jsonPath: .status.outcome
    - jsonPath: .status.currentState.currentStateSummary
    - jsonPath: .status.reason
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.currentState.currentStateSummary
      name: Current State
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: 'SparkCluster runs a standalone Spark cluster: one master and
          its workers.'
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: The cluster to run. Edits apply to the running cluster.
            properties:
              clusterTolerations:
                description: The size of the cluster.
                properties:
                  instanceConfig:
                    description: The number of workers.
                    properties:
                      initWorkers:
                        description: The workers that the cluster starts with.
                        format: int64
                        type: integer
                      maxWorkers:
                        description: The most workers.
                        format: int64
                        type: integer
                      minWorkers:
                        description: The fewest workers. Below maxWorkers, it turns
                          autoscaling on.
                        format: int64
                        type: integer
                    required:
                    - initWorkers
                    - maxWorkers
                    - minWorkers
                    type: object
                required:
                - instanceConfig
                type: object
              managedBy:
                description: Hands it to MultiKueue, which runs it on a worker cluster.
                  It cannot change.
                enum:
                - kueue.x-k8s.io/multikueue
                type: string
              masterSpec:
                description: Customizes the master.
                properties:
                  networkPolicy:
                    description: Replaces the default rules of the master's NetworkPolicy,
                      adds to them, or turns it off.
                    properties:
                      defaultRules:
                        description: |-
                          True keeps the default rules beside ingress: the namespace's drivers may
                          submit jobs, and anyone may see the web UI.
                        type: boolean
                      enabled:
                        description: False leaves the master without a NetworkPolicy.
                          The default is true.
                        type: boolean
                      ingress:
                        description: Further networking/v1 NetworkPolicyIngressRules.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                    type: object
                  serviceMetadata:
                    description: The meta/v1 ObjectMeta of the Service.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceSpec:
                    description: A core/v1 ServiceSpec that the operator's own settings
                      are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetMetadata:
                    description: The meta/v1 ObjectMeta of the StatefulSet.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetSpec:
                    description: An apps/v1 StatefulSetSpec that the operator's own
                      settings are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              runtimeVersions:
                description: The versions that the image holds.
                properties:
                  jdkVersion:
                    description: The JDK version. For information only.
                    type: string
                  scalaVersion:
                    description: The Scala version. For information only.
                    type: string
                  sparkVersion:
                    description: The Spark version, such as 4.1.0. It becomes the
                      spark-version label.
                    type: string
                required:
                - sparkVersion
                type: object
              sparkConf:
                additionalProperties:
                  type: string
                description: |-
                  Spark properties of the master and the workers. Values are strings, so
                  quote numbers and booleans.
                type: object
              suspend:
                description: |-
                  While true, the cluster does not start, and a running one loses its pods
                  but keeps its Services.
                type: boolean
              workerSpec:
                description: Customizes the workers.
                properties:
                  horizontalPodAutoscalerSpec:
                    description: An autoscaling/v2 HorizontalPodAutoscalerSpec. The
                      target and the bounds are filled in.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  networkPolicy:
                    description: Widens the workers' NetworkPolicy, or turns it off.
                    properties:
                      enabled:
                        description: False leaves the workers without a NetworkPolicy.
                          The default is true.
                        type: boolean
                      ingress:
                        description: Further networking/v1 NetworkPolicyIngressRules.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      metricsIngress:
                        description: Who may connect to metricsPort, as networking/v1
                          NetworkPolicyPeers.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      metricsPort:
                        description: A TCP port to open to metricsIngress.
                        format: int64
                        maximum: 65535
                        minimum: 1
                        type: integer
                    type: object
                  podDisruptionBudget:
                    description: Turns the workers' PodDisruptionBudget off.
                    properties:
                      enabled:
                        description: |-
                          False leaves the workers without a PodDisruptionBudget. True keeps one worker
                          even if it is the only one, which blocks the drain of its node.
                        type: boolean
                    type: object
                  serviceMetadata:
                    description: The meta/v1 ObjectMeta of the Service.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceSpec:
                    description: A core/v1 ServiceSpec that the operator's own settings
                      are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetMetadata:
                    description: The meta/v1 ObjectMeta of the StatefulSet.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetSpec:
                    description: An apps/v1 StatefulSetSpec that the operator's own
                      settings are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
            required:
            - clusterTolerations
            - runtimeVersions
            type: object
          status:
            description: What the operator has done and seen.
            properties:
              conditions:
                description: |-
                  Facts with their causes: Complete, Failed, Ready, Suspended, Admitted,
                  UpToDate, Reconciling and Stalled.
                items:
                  description: Condition is a fact with its cause. It has the fields
                    of a meta/v1 Condition.
                  properties:
                    lastTransitionTime:
                      description: When status last changed, in RFC 3339.
                      type: string
                    message:
                      description: The cause, in a sentence.
                      type: string
                    observedGeneration:
                      description: 'Set only on Complete and Failed, and then to 2147483647:
                        they are final, so they hold for every later generation.'
                      format: int64
                      type: integer
                    reason:
                      description: The cause, in one word.
                      type: string
                    status:
                      description: True or False.
                      type: string
                    type:
                      description: The name of the fact.
                      type: string
                  type: object
                type: array
              currentAttemptSummary:
                description: The counters of the current attempt.
                properties:
                  attemptInfo:
                    description: The attempt's number and the restart counters.
                    properties:
                      failureRestartCounter:
                        description: The consecutive failures of an application.
                        format: int64
                        type: integer
                      id:
                        description: The number of the attempt, from 0.
                        format: int64
                        type: integer
                      restartCounter:
                        description: The restarts that count against maxRestartAttempts.
                        format: int64
                        type: integer
                      schedulingFailureRestartCounter:
                        description: The consecutive scheduling failures of an application.
                        format: int64
                        type: integer
                    type: object
                  stateTransitionHistory:
                    additionalProperties:
                      description: State is one entry of a history.
                      properties:
                        currentStateSummary:
                          description: The name of the state, such as Submitted or
                            RunningHealthy.
                          type: string
                        lastObservedDriverStatus:
                          description: 'For an application''s ending: the driver''s
                            core/v1 PodStatus at that moment.'
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        lastTransitionTime:
                          description: When the state was entered, in RFC 3339.
                          type: string
                        message:
                          description: Why the state was entered.
                          type: string
                        reason:
                          description: 'For Failed: Killed or DeadlineExceeded, if
                            the operator ended the application for that.'
                          type: string
                        suspendReason:
                          description: 'For Suspended: SpecSuspend, the default, KueueEviction
                            or SpecUpdate.'
                          type: string
                      type: object
                    description: The states of a finished attempt, when history is
                      trimmed.
                    type: object
                type: object
              currentState:
                description: The newest entry of stateTransitionHistory.
                properties:
                  currentStateSummary:
                    description: The name of the state, such as Submitted or RunningHealthy.
                    type: string
                  lastObservedDriverStatus:
                    description: 'For an application''s ending: the driver''s core/v1
                      PodStatus at that moment.'
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  lastTransitionTime:
                    description: When the state was entered, in RFC 3339.
                    type: string
                  message:
                    description: Why the state was entered.
                    type: string
                  reason:
                    description: 'For Failed: Killed or DeadlineExceeded, if the operator
                      ended the application for that.'
                    type: string
                  suspendReason:
                    description: 'For Suspended: SpecSuspend, the default, KueueEviction
                      or SpecUpdate.'
                    type: string
                type: object
              duration:
                description: The same, for people.
                type: string
              firstDefaults:
                description: Numbers the defaults of the first start, which decide
                  who may reach the master. Absent for the oldest.
                format: int32
                type: integer
              launch:
                description: |-
                  Stored before an attempt's objects are created, and removed once they are
                  released, so that a restart of the operator neither repeats nor forgets them.
                properties:
                  attempt:
                    description: The attempt that is started.
                    format: int64
                    type: integer
                  defaults:
                    description: Numbers the defaults that a cluster's pods were sized
                      by. Absent for the oldest.
                    format: int32
                    type: integer
                  denied:
                    description: Set after one try was refused because the operator
                      lacks a permission.
                    type: boolean
                  placement:
                    description: What the queue's admission adds to each set of pods.
                    items:
                      description: PodSetPlacement is what an admission adds to the
                        pods of one set.
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          description: Added to the pods' annotations.
                          type: object
                        count:
                          description: How many pods were granted.
                          format: int32
                          type: integer
                        gated:
                          description: Each pod waits behind the gate spark.operator/quota
                            for a slot.
                          type: boolean
                        grows:
                          description: The quota grows and shrinks with the pods.
                            Each gets its placement with its slot.
                          type: boolean
                        labels:
                          additionalProperties:
                            type: string
                          description: Added to the pods' labels.
                          type: object
                        name:
                          description: 'The set: driver, executor, master or worker.'
                          type: string
                        nodeSelector:
                          additionalProperties:
                            type: string
                          description: Added to the pods' node selector.
                          type: object
                        schedulingGates:
                          description: Added to the pods' scheduling gates.
                          items:
                            type: string
                          type: array
                        tolerations:
                          description: Added to the pods' tolerations.
                          items:
                            description: Toleration lets pods run on nodes with a
                              matching taint.
                            properties:
                              effect:
                                description: The effect of the taint.
                                type: string
                              key:
                                description: The key of the taint.
                                type: string
                              operator:
                                description: How value is compared, such as Equal
                                  or Exists.
                                type: string
                              tolerationSeconds:
                                description: How long a NoExecute taint is tolerated.
                                format: int64
                                type: integer
                              value:
                                description: The value of the taint.
                                type: string
                            type: object
                          type: array
                      type: object
                    type: array
                  specDigest:
                    description: Identifies the spec that the attempt is made from.
                    type: string
                type: object
              observedGeneration:
                description: The generation of the spec that this status answers.
                format: int64
                type: integer
              outcome:
                description: Succeeded or Failed, once no further attempt will follow.
                type: string
              previousAttemptSummary:
                description: The attempt before the current one.
                properties:
                  attemptInfo:
                    description: The attempt's number and the restart counters.
                    properties:
                      failureRestartCounter:
                        description: The consecutive failures of an application.
                        format: int64
                        type: integer
                      id:
                        description: The number of the attempt, from 0.
                        format: int64
                        type: integer
                      restartCounter:
                        description: The restarts that count against maxRestartAttempts.
                        format: int64
                        type: integer
                      schedulingFailureRestartCounter:
                        description: The consecutive scheduling failures of an application.
                        format: int64
                        type: integer
                    type: object
                  stateTransitionHistory:
                    additionalProperties:
                      description: State is one entry of a history.
                      properties:
                        currentStateSummary:
                          description: The name of the state, such as Submitted or
                            RunningHealthy.
                          type: string
                        lastObservedDriverStatus:
                          description: 'For an application''s ending: the driver''s
                            core/v1 PodStatus at that moment.'
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        lastTransitionTime:
                          description: When the state was entered, in RFC 3339.
                          type: string
                        message:
                          description: Why the state was entered.
                          type: string
                        reason:
                          description: 'For Failed: Killed or DeadlineExceeded, if
                            the operator ended the application for that.'
                          type: string
                        suspendReason:
                          description: 'For Suspended: SpecSuspend, the default, KueueEviction
                            or SpecUpdate.'
                          type: string
                      type: object
                    description: The states of a finished attempt, when history is
                      trimmed.
                    type: object
                type: object
              queue:
                description: The Kueue LocalQueue in which the resource waits or holds
                  quota.
                type: string
              reason:
                description: Why it waits or has failed, in one word.
                type: string
              runTimeMillis:
                description: How long the runs that have stopped took together. Time
                  held, queued, suspended or backing off does not count.
                format: int64
                type: integer
              runningSince:
                description: When the current run was launched, in RFC 3339.
                type: string
              slots:
                description: The executors or workers against their quota, while that
                  is elastic or pods wait for it. Up to five seconds old.
                properties:
                  admitted:
                    description: The slots that the queue has admitted.
                    format: int32
                    type: integer
                  lastUpdateTime:
                    description: When the counts were stored, in RFC 3339.
                    type: string
                  message:
                    description: The same in a sentence, with Kueue's own words.
                    type: string
                  pausedUntil:
                    description: When more quota is next asked for, after the queue
                      took some back, in RFC 3339.
                    type: string
                  reason:
                    description: 'Why pods wait: KueueGrowthPending or KueueQuotaExceeded.'
                    type: string
                  used:
                    description: The slots that a pod holds.
                    format: int32
                    type: integer
                  wanted:
                    description: The pods that exist, with or without a slot.
                    format: int32
                    type: integer
                type: object
              stateTransitionHistory:
                additionalProperties:
                  description: State is one entry of a history.
                  properties:
                    currentStateSummary:
                      description: The name of the state, such as Submitted or RunningHealthy.
                      type: string
                    lastObservedDriverStatus:
                      description: 'For an application''s ending: the driver''s core/v1
                        PodStatus at that moment.'
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    lastTransitionTime:
                      description: When the state was entered, in RFC 3339.
                      type: string
                    message:
                      description: Why the state was entered.
                      type: string
                    reason:
                      description: 'For Failed: Killed or DeadlineExceeded, if the
                        operator ended the application for that.'
                      type: string
                    suspendReason:
                      description: 'For Suspended: SpecSuspend, the default, KueueEviction
                        or SpecUpdate.'
                      type: string
                  type: object
                description: The states so far, under decimal keys that count up.
                  Old entries are dropped.
                type: object
              usage:
                description: What its pods have requested and its queue has reserved,
                  over all runs.
                properties:
                  current:
                    description: 'While it runs: what it has held since the sums above
                      were taken.'
                    properties:
                      requested:
                        description: What its pods request.
                        properties:
                          cores:
                            description: CPU cores.
                            type: number
                          gib:
                            description: GiB of memory.
                            type: number
                          gpus:
                            description: GPUs.
                            type: number
                        type: object
                      reserved:
                        description: What its queue holds for it.
                        properties:
                          cores:
                            description: CPU cores.
                            type: number
                          gib:
                            description: GiB of memory.
                            type: number
                          gpus:
                            description: GPUs.
                            type: number
                        type: object
                      since:
                        description: When the sums were taken, in RFC 3339.
                        type: string
                    type: object
                  requested:
                    description: What its pods requested.
                    properties:
                      coreSeconds:
                        description: Seconds of one CPU core.
                        type: number
                      gibSeconds:
                        description: Seconds of one GiB of memory.
                        type: number
                      gpuSeconds:
                        description: Seconds of one GPU.
                        type: number
                    type: object
                  reserved:
                    description: What its queue held for it.
                    properties:
                      coreSeconds:
                        description: Seconds of one CPU core.
                        type: number
                      gibSeconds:
                        description: Seconds of one GiB of memory.
                        type: number
                      gpuSeconds:
                        description: Seconds of one GPU.
                        type: number
                    type: object
                type: object
              workers:
                description: The workers of a running cluster.
                properties:
                  ready:
                    description: Those that are ready.
                    format: int32
                    type: integer
                  summary:
                    description: Both counts, as ready/wanted.
                    type: string
                  wanted:
                    description: The replicas of the worker StatefulSet, or the executors
                      that the driver asks for.
                    format: int32
                    type: integer
                type: object
            type: object
            x-kubernetes-map-type: atomic
        type: object
        x-kubernetes-validations:
        - message: spec.managedBy cannot change; delete the resource and create it
            again
          rule: (has(self.spec) && has(self.spec.managedBy)) == (has(oldSelf.spec)
            && has(oldSelf.spec.managedBy))
    selectableFields:
    - jsonPath: .status.outcome
    - jsonPath: .status.currentState.currentStateSummary
    - jsonPath: .status.reason
    served: true
    storage: false
    subresources:
      status: {}
