---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sparkapplications.spark.apache.org
spec:
  group: spark.apache.org
  names:
    kind: SparkApplication
    listKind: SparkApplicationList
    plural: sparkapplications
    shortNames:
    - sparkapp
    singular: sparkapplication
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.currentState.currentStateSummary
      name: Current State
      type: string
    - jsonPath: .status.outcome
      name: Outcome
      type: string
    - jsonPath: .status.currentAttemptSummary.attemptInfo.id
      name: Attempt
      type: integer
    - jsonPath: .metadata.labels.kueue\.x-k8s\.io/queue-name
      name: Queue
      priority: 1
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.duration
      name: Duration
      type: string
    - jsonPath: .status.runningSince
      name: Running For
      type: date
    - jsonPath: .status.executors.summary
      name: Executors
      priority: 1
      type: string
    - jsonPath: .status.uiURL
      name: UI
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: 'SparkApplication runs one Spark job: a driver pod, which starts
          its executors.'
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
            description: |-
              What to run. An edit applies from the next attempt, except to suspend, activeDeadlineSeconds,
              updateStrategy and applicationTolerations, which apply at once.
            properties:
              activeDeadlineSeconds:
                description: |-
                  The most run time, summed over attempts. Time held, queued, suspended or backing off
                  does not count. Past it the application ends Failed, with no retry. 0 is no limit.
                format: int64
                type: integer
              applicationTolerations:
                description: Restarts, timeouts, executor thresholds and retention.
                properties:
                  applicationTimeoutConfig:
                    description: How long each phase of an attempt may take.
                    properties:
                      driverReadyTimeoutMillis:
                        description: How long a started driver may take to become
                          ready. The default is 300000. Zero or less means no limit.
                        format: int64
                        type: integer
                      driverStartTimeoutMillis:
                        description: How long the driver may take to start. The default
                          is 300000. Zero or less means no limit.
                        format: int64
                        type: integer
                      executorStartTimeoutMillis:
                        description: How long initExecutors executors may take to
                          become ready. The default is 300000. Zero or less means
                          no limit.
                        format: int64
                        type: integer
                      forceTerminationGracePeriodMillis:
                        description: How long a pod may stay terminating before it
                          is forced. The default is 300000. It must not be negative.
                        format: int64
                        type: integer
                      terminationRequeuePeriodMillis:
                        description: How often terminating pods are looked at again.
                          The default is 2000. It must not be negative.
                        format: int64
                        type: integer
                    type: object
                  instanceConfig:
                    description: How many executors count as healthy. It does not
                      set how many Spark starts.
                    properties:
                      initExecutors:
                        description: The executors that must be ready for the application
                          to count as running.
                        format: int64
                        type: integer
                      maxExecutors:
                        description: With fewer ready executors, a running application
                          has partial capacity.
                        format: int64
                        type: integer
                      minExecutors:
                        description: With fewer ready executors, a running application
                          is below its threshold.
                        format: int64
                        type: integer
                    type: object
                  resourceRetainDurationMillis:
                    default: -1
                    description: How long retained objects are kept. Negative means
                      for ever, but -1 gives way to SparkDefaults.
                    format: int64
                    type: integer
                  resourceRetainPolicy:
                    description: |-
                      When the driver pod and what it owns outlive the application. The default
                      is Never. It applies only with restartPolicy Never.
                    enum:
                    - Always
                    - Never
                    - OnFailure
                    type: string
                  restartConfig:
                    description: When and how often the application runs again.
                    properties:
                      maxRestartAttempts:
                        description: The most restarts, where no narrower limit applies.
                          The default is 3.
                        format: int64
                        type: integer
                      maxRestartOnFailure:
                        description: The most restarts after consecutive failures.
                        format: int64
                        type: integer
                      maxRestartOnSchedulingFailure:
                        description: The most restarts after consecutive scheduling
                          failures.
                        format: int64
                        type: integer
                      restartBackoffMillis:
                        description: The wait before a restart, where no narrower
                          one applies. The default is 30000. It must not be negative.
                        format: int64
                        type: integer
                      restartBackoffMillisForFailure:
                        description: The wait before a restart that follows a failure.
                          It must not be negative.
                        format: int64
                        type: integer
                      restartBackoffMillisForSchedulingFailure:
                        description: The wait before a restart that follows a scheduling
                          failure. It must not be negative.
                        format: int64
                        type: integer
                      restartCounterResetMillis:
                        default: -1
                        description: |-
                          An attempt that runs this long resets the restart counters. Time spent
                          suspended, queued or backing off does not count. Negative means never, but -1 gives way to SparkDefaults.
                        format: int64
                        type: integer
                      restartPolicy:
                        description: Which endings lead to another attempt. The default
                          is Never.
                        enum:
                        - Always
                        - Never
                        - OnFailure
                        - OnInfrastructureFailure
                        type: string
                      unlimitedRestarts:
                        description: Restarts without limit, in place of maxRestartAttempts.
                          The narrower limits still apply.
                        type: boolean
                    type: object
                  ttlAfterStopMillis:
                    default: -1
                    description: |-
                      How long after its end the SparkApplication itself is deleted. Negative means never, but -1 gives way to SparkDefaults.
                      Do not set it on an application that Flux or Argo CD keeps in sync: once it is
                      deleted they create it again, and it runs again.
                    format: int64
                    type: integer
                type: object
              configMapSpecs:
                description: ConfigMaps that are created with each attempt and go
                  with it.
                items:
                  description: ConfigMapSpec describes a ConfigMap for the application's
                    pods to mount.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      description: The annotations of the ConfigMap.
                      type: object
                    data:
                      additionalProperties:
                        type: string
                      description: The content of the ConfigMap.
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      description: The labels of the ConfigMap.
                      type: object
                    name:
                      description: The name of the ConfigMap. No other ConfigMap in
                        the namespace may have it.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              deploymentMode:
                description: Where the driver runs. Only ClusterMode, the default,
                  is supported.
                enum:
                - ClientMode
                - ClusterMode
                type: string
              driverArgs:
                description: The arguments of the main class or file.
                items:
                  type: string
                type: array
              driverGrpcRouteList:
                description: Services for the driver, each with a Gateway API GRPCRoute.
                items:
                  description: DriverGRPCRoute exposes the driver through a GRPCRoute.
                  properties:
                    grpcRouteMetadata:
                      description: The meta/v1 ObjectMeta of the GRPCRoute.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    grpcRouteSpec:
                      description: A Gateway API v1 GRPCRouteSpec.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceMetadata:
                      description: The meta/v1 ObjectMeta of the Service.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceSpec:
                      description: A core/v1 ServiceSpec. The selector defaults to
                        the driver pod.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - grpcRouteMetadata
                  - serviceMetadata
                  - serviceSpec
                  type: object
                type: array
              driverHttpRouteList:
                description: Services for the driver, each with a Gateway API HTTPRoute.
                items:
                  description: DriverHTTPRoute exposes the driver through an HTTPRoute.
                  properties:
                    httpRouteMetadata:
                      description: The meta/v1 ObjectMeta of the HTTPRoute.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    httpRouteSpec:
                      description: A Gateway API v1 HTTPRouteSpec.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceMetadata:
                      description: The meta/v1 ObjectMeta of the Service.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceSpec:
                      description: A core/v1 ServiceSpec. The selector defaults to
                        the driver pod.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - httpRouteMetadata
                  - serviceMetadata
                  - serviceSpec
                  type: object
                type: array
              driverServiceIngressList:
                description: Services for the driver, each with an Ingress.
                items:
                  description: DriverServiceIngress exposes the driver through an
                    Ingress.
                  properties:
                    ingressMetadata:
                      description: The meta/v1 ObjectMeta of the Ingress.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    ingressSpec:
                      description: A networking/v1 IngressSpec. The default sends
                        everything to the Service's first port.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceMetadata:
                      description: The meta/v1 ObjectMeta of the Service.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceSpec:
                      description: A core/v1 ServiceSpec. The selector defaults to
                        the driver pod.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - ingressMetadata
                  - serviceMetadata
                  - serviceSpec
                  type: object
                type: array
              driverSpec:
                description: Customizes the driver pod.
                properties:
                  disruptionBudget:
                    description: 'Only for the driver: a PodDisruptionBudget keeps
                      drains from evicting it until it ends.'
                    type: boolean
                  podTemplateSpec:
                    description: A core/v1 PodTemplateSpec that Spark's own settings
                      are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              executorSpec:
                description: Customizes the executor pods.
                properties:
                  disruptionBudget:
                    description: 'Only for the driver: a PodDisruptionBudget keeps
                      drains from evicting it until it ends.'
                    type: boolean
                  podTemplateSpec:
                    description: A core/v1 PodTemplateSpec that Spark's own settings
                      are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              files:
                description: Comma-separated files for each executor's working directory,
                  as in spark.files.
                type: string
              jars:
                description: The main jar of a JVM application, as a URI that the
                  driver can read.
                type: string
              mainClass:
                description: The class that starts a JVM application.
                type: string
              managedBy:
                description: Hands it to MultiKueue, which runs it on a worker cluster.
                  It cannot change.
                enum:
                - kueue.x-k8s.io/multikueue
                type: string
              proxyUser:
                description: The user that the driver impersonates.
                type: string
              pyFiles:
                description: The main file of a Python application, as a URI that
                  the driver can read.
                type: string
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
                description: Spark properties. Values are strings, so quote numbers
                  and booleans.
                type: object
              sparkRFiles:
                description: The main file of an R application, as a URI that the
                  driver can read.
                type: string
              suspend:
                description: |-
                  While true, the application does not start, and a running one loses its
                  pods. Clearing it runs the job from the beginning and spends no restart.
                type: boolean
              updateStrategy:
                description: |-
                  When an edit that changes the pods takes effect. NextAttempt, the default, leaves a running
                  attempt alone. Restart stops it and starts another, which spends no restart.
                enum:
                - NextAttempt
                - Restart
                type: string
            required:
            - runtimeVersions
            type: object
          status:
            description: What the operator has done and seen.
            properties:
              activeExecutors:
                description: The executor pods that are pending or running, terminating
                  ones included.
                format: int32
                type: integer
              applicationState:
                description: The state in the words that Airflow's SparkKubernetesSensor
                  reads.
                properties:
                  state:
                    description: |-
                      SUBMITTED, RUNNING, SUSPENDED, SUCCEEDING, FAILING or PENDING_RERUN; and
                      COMPLETED or FAILED once no further attempt will follow.
                    type: string
                type: object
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
              defaults:
                description: The SparkDefaults of the latest attempt.
                properties:
                  activeDeadlineSeconds:
                    description: The deadline that the defaults of the first attempt
                      gave, since it spans all attempts.
                    format: int64
                    type: integer
                  applicationTolerations:
                    description: Their applicationTolerations, which hold for this
                      attempt whatever becomes of them.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  confidential:
                    description: Whether they hold a secret.
                    type: boolean
                  digest:
                    description: Identifies their content.
                    type: string
                  names:
                    description: Their names, the strongest first. The operator's
                      own are "(operator)".
                    items:
                      type: string
                    type: array
                type: object
              driverInfo:
                description: The latest driver pod. It is still named here after the
                  pod is gone.
                properties:
                  podName:
                    description: The name of the pod.
                    type: string
                  podUID:
                    description: The UID of the pod.
                    type: string
                type: object
              duration:
                description: The same, for people.
                type: string
              executors:
                description: The executors of a running application. Up to 15 seconds
                  old, as are the next two.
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
              lastExecutorFailure:
                description: The last executor that died or could not start, in this
                  attempt or an earlier one.
                properties:
                  attempt:
                    description: The attempt that it belonged to.
                    format: int64
                    type: integer
                  message:
                    description: The cause, in a sentence.
                    type: string
                  podName:
                    description: The name of the pod.
                    type: string
                  reason:
                    description: The cause, in one word, such as OOMKilled, Evicted
                      or ImagePullBackOff.
                    type: string
                  recordedTime:
                    description: When this was stored, in RFC 3339.
                    type: string
                  time:
                    description: When it failed, or if the pod does not say, when
                      that was created. In RFC 3339.
                    type: string
                type: object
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
              readyExecutors:
                description: The executor pods that are ready, and not terminating.
                format: int32
                type: integer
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
              sparkApplicationId:
                description: Spark's ID of the latest attempt whose driver started.
                type: string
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
              uiURL:
                description: The Spark UI while the driver runs, and the history server
                  afterwards, if the operator has their addresses.
                type: string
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
        description: 'SparkApplication runs one Spark job: a driver pod, which starts
          its executors.'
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
            description: |-
              What to run. An edit applies from the next attempt, except to suspend, activeDeadlineSeconds,
              updateStrategy and applicationTolerations, which apply at once.
            properties:
              activeDeadlineSeconds:
                description: |-
                  The most run time, summed over attempts. Time held, queued, suspended or backing off
                  does not count. Past it the application ends Failed, with no retry. 0 is no limit.
                format: int64
                type: integer
              applicationTolerations:
                description: Restarts, timeouts, executor thresholds and retention.
                properties:
                  applicationTimeoutConfig:
                    description: How long each phase of an attempt may take.
                    properties:
                      driverReadyTimeoutMillis:
                        description: How long a started driver may take to become
                          ready. The default is 300000. Zero or less means no limit.
                        format: int64
                        type: integer
                      driverStartTimeoutMillis:
                        description: How long the driver may take to start. The default
                          is 300000. Zero or less means no limit.
                        format: int64
                        type: integer
                      executorStartTimeoutMillis:
                        description: How long initExecutors executors may take to
                          become ready. The default is 300000. Zero or less means
                          no limit.
                        format: int64
                        type: integer
                      forceTerminationGracePeriodMillis:
                        description: How long a pod may stay terminating before it
                          is forced. The default is 300000. It must not be negative.
                        format: int64
                        type: integer
                      terminationRequeuePeriodMillis:
                        description: How often terminating pods are looked at again.
                          The default is 2000. It must not be negative.
                        format: int64
                        type: integer
                    type: object
                  instanceConfig:
                    description: How many executors count as healthy. It does not
                      set how many Spark starts.
                    properties:
                      initExecutors:
                        description: The executors that must be ready for the application
                          to count as running.
                        format: int64
                        type: integer
                      maxExecutors:
                        description: With fewer ready executors, a running application
                          has partial capacity.
                        format: int64
                        type: integer
                      minExecutors:
                        description: With fewer ready executors, a running application
                          is below its threshold.
                        format: int64
                        type: integer
                    type: object
                  resourceRetainDurationMillis:
                    default: -1
                    description: How long retained objects are kept. Negative means
                      for ever, but -1 gives way to SparkDefaults.
                    format: int64
                    type: integer
                  resourceRetainPolicy:
                    description: |-
                      When the driver pod and what it owns outlive the application. The default
                      is Never. It applies only with restartPolicy Never.
                    enum:
                    - Always
                    - Never
                    - OnFailure
                    type: string
                  restartConfig:
                    description: When and how often the application runs again.
                    properties:
                      maxRestartAttempts:
                        description: The most restarts, where no narrower limit applies.
                          The default is 3.
                        format: int64
                        type: integer
                      maxRestartOnFailure:
                        description: The most restarts after consecutive failures.
                        format: int64
                        type: integer
                      maxRestartOnSchedulingFailure:
                        description: The most restarts after consecutive scheduling
                          failures.
                        format: int64
                        type: integer
                      restartBackoffMillis:
                        description: The wait before a restart, where no narrower
                          one applies. The default is 30000. It must not be negative.
                        format: int64
                        type: integer
                      restartBackoffMillisForFailure:
                        description: The wait before a restart that follows a failure.
                          It must not be negative.
                        format: int64
                        type: integer
                      restartBackoffMillisForSchedulingFailure:
                        description: The wait before a restart that follows a scheduling
                          failure. It must not be negative.
                        format: int64
                        type: integer
                      restartCounterResetMillis:
                        default: -1
                        description: |-
                          An attempt that runs this long resets the restart counters. Time spent
                          suspended, queued or backing off does not count. Negative means never, but -1 gives way to SparkDefaults.
                        format: int64
                        type: integer
                      restartPolicy:
                        description: Which endings lead to another attempt. The default
                          is Never.
                        enum:
                        - Always
                        - Never
                        - OnFailure
                        - OnInfrastructureFailure
                        type: string
                      unlimitedRestarts:
                        description: Restarts without limit, in place of maxRestartAttempts.
                          The narrower limits still apply.
                        type: boolean
                    type: object
                  ttlAfterStopMillis:
                    default: -1
                    description: |-
                      How long after its end the SparkApplication itself is deleted. Negative means never, but -1 gives way to SparkDefaults.
                      Do not set it on an application that Flux or Argo CD keeps in sync: once it is
                      deleted they create it again, and it runs again.
                    format: int64
                    type: integer
                type: object
              configMapSpecs:
                description: ConfigMaps that are created with each attempt and go
                  with it.
                items:
                  description: ConfigMapSpec describes a ConfigMap for the application's
                    pods to mount.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      description: The annotations of the ConfigMap.
                      type: object
                    data:
                      additionalProperties:
                        type: string
                      description: The content of the ConfigMap.
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      description: The labels of the ConfigMap.
                      type: object
                    name:
                      description: The name of the ConfigMap. No other ConfigMap in
                        the namespace may have it.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              deploymentMode:
                description: Where the driver runs. Only ClusterMode, the default,
                  is supported.
                enum:
                - ClientMode
                - ClusterMode
                type: string
              driverArgs:
                description: The arguments of the main class or file.
                items:
                  type: string
                type: array
              driverGrpcRouteList:
                description: Services for the driver, each with a Gateway API GRPCRoute.
                items:
                  description: DriverGRPCRoute exposes the driver through a GRPCRoute.
                  properties:
                    grpcRouteMetadata:
                      description: The meta/v1 ObjectMeta of the GRPCRoute.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    grpcRouteSpec:
                      description: A Gateway API v1 GRPCRouteSpec.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceMetadata:
                      description: The meta/v1 ObjectMeta of the Service.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceSpec:
                      description: A core/v1 ServiceSpec. The selector defaults to
                        the driver pod.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - grpcRouteMetadata
                  - serviceMetadata
                  - serviceSpec
                  type: object
                type: array
              driverHttpRouteList:
                description: Services for the driver, each with a Gateway API HTTPRoute.
                items:
                  description: DriverHTTPRoute exposes the driver through an HTTPRoute.
                  properties:
                    httpRouteMetadata:
                      description: The meta/v1 ObjectMeta of the HTTPRoute.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    httpRouteSpec:
                      description: A Gateway API v1 HTTPRouteSpec.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceMetadata:
                      description: The meta/v1 ObjectMeta of the Service.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceSpec:
                      description: A core/v1 ServiceSpec. The selector defaults to
                        the driver pod.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - httpRouteMetadata
                  - serviceMetadata
                  - serviceSpec
                  type: object
                type: array
              driverServiceIngressList:
                description: Services for the driver, each with an Ingress.
                items:
                  description: DriverServiceIngress exposes the driver through an
                    Ingress.
                  properties:
                    ingressMetadata:
                      description: The meta/v1 ObjectMeta of the Ingress.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    ingressSpec:
                      description: A networking/v1 IngressSpec. The default sends
                        everything to the Service's first port.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceMetadata:
                      description: The meta/v1 ObjectMeta of the Service.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceSpec:
                      description: A core/v1 ServiceSpec. The selector defaults to
                        the driver pod.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - ingressMetadata
                  - serviceMetadata
                  - serviceSpec
                  type: object
                type: array
              driverSpec:
                description: Customizes the driver pod.
                properties:
                  disruptionBudget:
                    description: 'Only for the driver: a PodDisruptionBudget keeps
                      drains from evicting it until it ends.'
                    type: boolean
                  podTemplateSpec:
                    description: A core/v1 PodTemplateSpec that Spark's own settings
                      are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              executorSpec:
                description: Customizes the executor pods.
                properties:
                  disruptionBudget:
                    description: 'Only for the driver: a PodDisruptionBudget keeps
                      drains from evicting it until it ends.'
                    type: boolean
                  podTemplateSpec:
                    description: A core/v1 PodTemplateSpec that Spark's own settings
                      are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              files:
                description: Comma-separated files for each executor's working directory,
                  as in spark.files.
                type: string
              jars:
                description: The main jar of a JVM application, as a URI that the
                  driver can read.
                type: string
              mainClass:
                description: The class that starts a JVM application.
                type: string
              managedBy:
                description: Hands it to MultiKueue, which runs it on a worker cluster.
                  It cannot change.
                enum:
                - kueue.x-k8s.io/multikueue
                type: string
              proxyUser:
                description: The user that the driver impersonates.
                type: string
              pyFiles:
                description: The main file of a Python application, as a URI that
                  the driver can read.
                type: string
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
                description: Spark properties. Values are strings, so quote numbers
                  and booleans.
                type: object
              sparkRFiles:
                description: The main file of an R application, as a URI that the
                  driver can read.
                type: string
              suspend:
                description: |-
                  While true, the application does not start, and a running one loses its
                  pods. Clearing it runs the job from the beginning and spends no restart.
                type: boolean
              updateStrategy:
                description: |-
                  When an edit that changes the pods takes effect. NextAttempt, the default, leaves a running
                  attempt alone. Restart stops it and starts another, which spends no restart.
                enum:
                - NextAttempt
                - Restart
                type: string
            required:
            - runtimeVersions
            type: object
          status:
            description: What the operator has done and seen.
            properties:
              activeExecutors:
                description: The executor pods that are pending or running, terminating
                  ones included.
                format: int32
                type: integer
              applicationState:
                description: The state in the words that Airflow's SparkKubernetesSensor
                  reads.
                properties:
                  state:
                    description: |-
                      SUBMITTED, RUNNING, SUSPENDED, SUCCEEDING, FAILING or PENDING_RERUN; and
                      COMPLETED or FAILED once no further attempt will follow.
                    type: string
                type: object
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
              defaults:
                description: The SparkDefaults of the latest attempt.
                properties:
                  activeDeadlineSeconds:
                    description: The deadline that the defaults of the first attempt
                      gave, since it spans all attempts.
                    format: int64
                    type: integer
                  applicationTolerations:
                    description: Their applicationTolerations, which hold for this
                      attempt whatever becomes of them.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  confidential:
                    description: Whether they hold a secret.
                    type: boolean
                  digest:
                    description: Identifies their content.
                    type: string
                  names:
                    description: Their names, the strongest first. The operator's
                      own are "(operator)".
                    items:
                      type: string
                    type: array
                type: object
              driverInfo:
                description: The latest driver pod. It is still named here after the
                  pod is gone.
                properties:
                  podName:
                    description: The name of the pod.
                    type: string
                  podUID:
                    description: The UID of the pod.
                    type: string
                type: object
              duration:
                description: The same, for people.
                type: string
              executors:
                description: The executors of a running application. Up to 15 seconds
                  old, as are the next two.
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
              lastExecutorFailure:
                description: The last executor that died or could not start, in this
                  attempt or an earlier one.
                properties:
                  attempt:
                    description: The attempt that it belonged to.
                    format: int64
                    type: integer
                  message:
                    description: The cause, in a sentence.
                    type: string
                  podName:
                    description: The name of the pod.
                    type: string
                  reason:
                    description: The cause, in one word, such as OOMKilled, Evicted
                      or ImagePullBackOff.
                    type: string
                  recordedTime:
                    description: When this was stored, in RFC 3339.
                    type: string
                  time:
                    description: When it failed, or if the pod does not say, when
                      that was created. In RFC 3339.
                    type: string
                type: object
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
              readyExecutors:
                description: The executor pods that are ready, and not terminating.
                format: int32
                type: integer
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
              sparkApplicationId:
                description: Spark's ID of the latest attempt whose driver started.
                type: string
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
              uiURL:
                description: The Spark UI while the driver runs, and the history server
                  afterwards, if the operator has their addresses.
                type: string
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
        description: 'SparkApplication runs one Spark job: a driver pod, which starts
          its executors.'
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
            description: |-
              What to run. An edit applies from the next attempt, except to suspend, activeDeadlineSeconds,
              updateStrategy and applicationTolerations, which apply at once.
            properties:
              activeDeadlineSeconds:
                description: |-
                  The most run time, summed over attempts. Time held, queued, suspended or backing off
                  does not count. Past it the application ends Failed, with no retry. 0 is no limit.
                format: int64
                type: integer
              applicationTolerations:
                description: Restarts, timeouts, executor thresholds and retention.
                properties:
                  applicationTimeoutConfig:
                    description: How long each phase of an attempt may take.
                    properties:
                      driverReadyTimeoutMillis:
                        description: How long a started driver may take to become
                          ready. The default is 300000. Zero or less means no limit.
                        format: int64
                        type: integer
                      driverStartTimeoutMillis:
                        description: How long the driver may take to start. The default
                          is 300000. Zero or less means no limit.
                        format: int64
                        type: integer
                      executorStartTimeoutMillis:
                        description: How long initExecutors executors may take to
                          become ready. The default is 300000. Zero or less means
                          no limit.
                        format: int64
                        type: integer
                      forceTerminationGracePeriodMillis:
                        description: How long a pod may stay terminating before it
                          is forced. The default is 300000. It must not be negative.
                        format: int64
                        type: integer
                      terminationRequeuePeriodMillis:
                        description: How often terminating pods are looked at again.
                          The default is 2000. It must not be negative.
                        format: int64
                        type: integer
                    type: object
                  instanceConfig:
                    description: How many executors count as healthy. It does not
                      set how many Spark starts.
                    properties:
                      initExecutors:
                        description: The executors that must be ready for the application
                          to count as running.
                        format: int64
                        type: integer
                      maxExecutors:
                        description: With fewer ready executors, a running application
                          has partial capacity.
                        format: int64
                        type: integer
                      minExecutors:
                        description: With fewer ready executors, a running application
                          is below its threshold.
                        format: int64
                        type: integer
                    type: object
                  resourceRetainDurationMillis:
                    default: -1
                    description: How long retained objects are kept. Negative means
                      for ever, but -1 gives way to SparkDefaults.
                    format: int64
                    type: integer
                  resourceRetainPolicy:
                    description: |-
                      When the driver pod and what it owns outlive the application. The default
                      is Never. It applies only with restartPolicy Never.
                    enum:
                    - Always
                    - Never
                    - OnFailure
                    type: string
                  restartConfig:
                    description: When and how often the application runs again.
                    properties:
                      maxRestartAttempts:
                        description: The most restarts, where no narrower limit applies.
                          The default is 3.
                        format: int64
                        type: integer
                      maxRestartOnFailure:
                        description: The most restarts after consecutive failures.
                        format: int64
                        type: integer
                      maxRestartOnSchedulingFailure:
                        description: The most restarts after consecutive scheduling
                          failures.
                        format: int64
                        type: integer
                      restartBackoffMillis:
                        description: The wait before a restart, where no narrower
                          one applies. The default is 30000. It must not be negative.
                        format: int64
                        type: integer
                      restartBackoffMillisForFailure:
                        description: The wait before a restart that follows a failure.
                          It must not be negative.
                        format: int64
                        type: integer
                      restartBackoffMillisForSchedulingFailure:
                        description: The wait before a restart that follows a scheduling
                          failure. It must not be negative.
                        format: int64
                        type: integer
                      restartCounterResetMillis:
                        default: -1
                        description: |-
                          An attempt that runs this long resets the restart counters. Time spent
                          suspended, queued or backing off does not count. Negative means never, but -1 gives way to SparkDefaults.
                        format: int64
                        type: integer
                      restartPolicy:
                        description: Which endings lead to another attempt. The default
                          is Never.
                        enum:
                        - Always
                        - Never
                        - OnFailure
                        - OnInfrastructureFailure
                        type: string
                      unlimitedRestarts:
                        description: Restarts without limit, in place of maxRestartAttempts.
                          The narrower limits still apply.
                        type: boolean
                    type: object
                  ttlAfterStopMillis:
                    default: -1
                    description: |-
                      How long after its end the SparkApplication itself is deleted. Negative means never, but -1 gives way to SparkDefaults.
                      Do not set it on an application that Flux or Argo CD keeps in sync: once it is
                      deleted they create it again, and it runs again.
                    format: int64
                    type: integer
                type: object
              configMapSpecs:
                description: ConfigMaps that are created with each attempt and go
                  with it.
                items:
                  description: ConfigMapSpec describes a ConfigMap for the application's
                    pods to mount.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      description: The annotations of the ConfigMap.
                      type: object
                    data:
                      additionalProperties:
                        type: string
                      description: The content of the ConfigMap.
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      description: The labels of the ConfigMap.
                      type: object
                    name:
                      description: The name of the ConfigMap. No other ConfigMap in
                        the namespace may have it.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              deploymentMode:
                description: Where the driver runs. Only ClusterMode, the default,
                  is supported.
                enum:
                - ClientMode
                - ClusterMode
                type: string
              driverArgs:
                description: The arguments of the main class or file.
                items:
                  type: string
                type: array
              driverGrpcRouteList:
                description: Services for the driver, each with a Gateway API GRPCRoute.
                items:
                  description: DriverGRPCRoute exposes the driver through a GRPCRoute.
                  properties:
                    grpcRouteMetadata:
                      description: The meta/v1 ObjectMeta of the GRPCRoute.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    grpcRouteSpec:
                      description: A Gateway API v1 GRPCRouteSpec.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceMetadata:
                      description: The meta/v1 ObjectMeta of the Service.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceSpec:
                      description: A core/v1 ServiceSpec. The selector defaults to
                        the driver pod.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - grpcRouteMetadata
                  - serviceMetadata
                  - serviceSpec
                  type: object
                type: array
              driverHttpRouteList:
                description: Services for the driver, each with a Gateway API HTTPRoute.
                items:
                  description: DriverHTTPRoute exposes the driver through an HTTPRoute.
                  properties:
                    httpRouteMetadata:
                      description: The meta/v1 ObjectMeta of the HTTPRoute.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    httpRouteSpec:
                      description: A Gateway API v1 HTTPRouteSpec.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceMetadata:
                      description: The meta/v1 ObjectMeta of the Service.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceSpec:
                      description: A core/v1 ServiceSpec. The selector defaults to
                        the driver pod.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - httpRouteMetadata
                  - serviceMetadata
                  - serviceSpec
                  type: object
                type: array
              driverServiceIngressList:
                description: Services for the driver, each with an Ingress.
                items:
                  description: DriverServiceIngress exposes the driver through an
                    Ingress.
                  properties:
                    ingressMetadata:
                      description: The meta/v1 ObjectMeta of the Ingress.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    ingressSpec:
                      description: A networking/v1 IngressSpec. The default sends
                        everything to the Service's first port.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceMetadata:
                      description: The meta/v1 ObjectMeta of the Service.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    serviceSpec:
                      description: A core/v1 ServiceSpec. The selector defaults to
                        the driver pod.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - ingressMetadata
                  - serviceMetadata
                  - serviceSpec
                  type: object
                type: array
              driverSpec:
                description: Customizes the driver pod.
                properties:
                  disruptionBudget:
                    description: 'Only for the driver: a PodDisruptionBudget keeps
                      drains from evicting it until it ends.'
                    type: boolean
                  podTemplateSpec:
                    description: A core/v1 PodTemplateSpec that Spark's own settings
                      are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              executorSpec:
                description: Customizes the executor pods.
                properties:
                  disruptionBudget:
                    description: 'Only for the driver: a PodDisruptionBudget keeps
                      drains from evicting it until it ends.'
                    type: boolean
                  podTemplateSpec:
                    description: A core/v1 PodTemplateSpec that Spark's own settings
                      are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              files:
                description: Comma-separated files for each executor's working directory,
                  as in spark.files.
                type: string
              jars:
                description: The main jar of a JVM application, as a URI that the
                  driver can read.
                type: string
              mainClass:
                description: The class that starts a JVM application.
                type: string
              managedBy:
                description: Hands it to MultiKueue, which runs it on a worker cluster.
                  It cannot change.
                enum:
                - kueue.x-k8s.io/multikueue
                type: string
              proxyUser:
                description: The user that the driver impersonates.
                type: string
              pyFiles:
                description: The main file of a Python application, as a URI that
                  the driver can read.
                type: string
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
                description: Spark properties. Values are strings, so quote numbers
                  and booleans.
                type: object
              sparkRFiles:
                description: The main file of an R application, as a URI that the
                  driver can read.
                type: string
              suspend:
                description: |-
                  While true, the application does not start, and a running one loses its
                  pods. Clearing it runs the job from the beginning and spends no restart.
                type: boolean
              updateStrategy:
                description: |-
                  When an edit that changes the pods takes effect. NextAttempt, the default, leaves a running
                  attempt alone. Restart stops it and starts another, which spends no restart.
                enum:
                - NextAttempt
                - Restart
                type: string
            required:
            - runtimeVersions
            type: object
          status:
            description: What the operator has done and seen.
            properties:
              activeExecutors:
                description: The executor pods that are pending or running, terminating
                  ones included.
                format: int32
                type: integer
              applicationState:
                description: The state in the words that Airflow's SparkKubernetesSensor
                  reads.
                properties:
                  state:
                    description: |-
                      SUBMITTED, RUNNING, SUSPENDED, SUCCEEDING, FAILING or PENDING_RERUN; and
                      COMPLETED or FAILED once no further attempt will follow.
                    type: string
                type: object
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
              defaults:
                description: The SparkDefaults of the latest attempt.
                properties:
                  activeDeadlineSeconds:
                    description: The deadline that the defaults of the first attempt
                      gave, since it spans all attempts.
                    format: int64
                    type: integer
                  applicationTolerations:
                    description: Their applicationTolerations, which hold for this
                      attempt whatever becomes of them.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  confidential:
                    description: Whether they hold a secret.
                    type: boolean
                  digest:
                    description: Identifies their content.
                    type: string
                  names:
                    description: Their names, the strongest first. The operator's
                      own are "(operator)".
                    items:
                      type: string
                    type: array
                type: object
              driverInfo:
                description: The latest driver pod. It is still named here after the
                  pod is gone.
                properties:
                  podName:
                    description: The name of the pod.
                    type: string
                  podUID:
                    description: The UID of the pod.
                    type: string
                type: object
              duration:
                description: The same, for people.
                type: string
              executors:
                description: The executors of a running application. Up to 15 seconds
                  old, as are the next two.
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
              lastExecutorFailure:
                description: The last executor that died or could not start, in this
                  attempt or an earlier one.
                properties:
                  attempt:
                    description: The attempt that it belonged to.
                    format: int64
                    type: integer
                  message:
                    description: The cause, in a sentence.
                    type: string
                  podName:
                    description: The name of the pod.
                    type: string
                  reason:
                    description: The cause, in one word, such as OOMKilled, Evicted
                      or ImagePullBackOff.
                    type: string
                  recordedTime:
                    description: When this was stored, in RFC 3339.
                    type: string
                  time:
                    description: When it failed, or if the pod does not say, when
                      that was created. In RFC 3339.
                    type: string
                type: object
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
              readyExecutors:
                description: The executor pods that are ready, and not terminating.
                format: int32
                type: integer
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
              sparkApplicationId:
                description: Spark's ID of the latest attempt whose driver started.
                type: string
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
              uiURL:
                description: The Spark UI while the driver runs, and the history server
                  afterwards, if the operator has their addresses.
                type: string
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
