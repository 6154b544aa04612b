---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sparkschedules.firesteel-operator.github.io
spec:
  group: firesteel-operator.github.io
  names:
    kind: SparkSchedule
    listKind: SparkScheduleList
    plural: sparkschedules
    shortNames:
    - sparksched
    singular: sparkschedule
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .spec.timeZone
      name: Timezone
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.lastRun.name
      name: Last Run
      type: string
    - jsonPath: .status.nextScheduleTime
      name: Next
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: SparkSchedule creates a SparkApplication at each due time, and
          never two for one.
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
            description: What to run, and when. An edit leaves the runs that exist
              alone.
            properties:
              concurrencyPolicy:
                description: |-
                  What a due time does while an earlier run has not ended: Forbid, the default, waits for it.
                  Replace deletes it, and waits for its pods. Allow starts beside it.
                enum:
                - Allow
                - Forbid
                - Replace
                type: string
              failedJobsHistoryLimit:
                description: How many runs that have failed are kept. The default
                  is 1.
                format: int64
                type: integer
              schedule:
                description: Five cron fields such as "30 2 * * *", a name such as
                  "@daily", or "@every 10m".
                type: string
              startingDeadlineSeconds:
                description: How late a run may start. Without it, a run may start
                  until the next is due.
                format: int64
                type: integer
              successfulJobsHistoryLimit:
                description: How many runs that have succeeded are kept. The default
                  is 3.
                format: int64
                type: integer
              suspend:
                description: While true, no run starts. Those that exist go on.
                type: boolean
              template:
                description: The SparkApplication of each run.
                properties:
                  metadata:
                    description: The run's labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: The annotations.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: The labels, such as the queue's.
                        type: object
                    type: object
                  spec:
                    description: The run's spec.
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
                                description: How long a started driver may take to
                                  become ready. The default is 300000. Zero or less
                                  means no limit.
                                format: int64
                                type: integer
                              driverStartTimeoutMillis:
                                description: How long the driver may take to start.
                                  The default is 300000. Zero or less means no limit.
                                format: int64
                                type: integer
                              executorStartTimeoutMillis:
                                description: How long initExecutors executors may
                                  take to become ready. The default is 300000. Zero
                                  or less means no limit.
                                format: int64
                                type: integer
                              forceTerminationGracePeriodMillis:
                                description: How long a pod may stay terminating before
                                  it is forced. The default is 300000. It must not
                                  be negative.
                                format: int64
                                type: integer
                              terminationRequeuePeriodMillis:
                                description: How often terminating pods are looked
                                  at again. The default is 2000. It must not be negative.
                                format: int64
                                type: integer
                            type: object
                          instanceConfig:
                            description: How many executors count as healthy. It does
                              not set how many Spark starts.
                            properties:
                              initExecutors:
                                description: The executors that must be ready for
                                  the application to count as running.
                                format: int64
                                type: integer
                              maxExecutors:
                                description: With fewer ready executors, a running
                                  application has partial capacity.
                                format: int64
                                type: integer
                              minExecutors:
                                description: With fewer ready executors, a running
                                  application is below its threshold.
                                format: int64
                                type: integer
                            type: object
                          resourceRetainDurationMillis:
                            default: -1
                            description: How long retained objects are kept. Negative
                              means for ever, but -1 gives way to SparkDefaults.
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
                                description: The most restarts, where no narrower
                                  limit applies. The default is 3.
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
                                  one applies. The default is 30000. It must not be
                                  negative.
                                format: int64
                                type: integer
                              restartBackoffMillisForFailure:
                                description: The wait before a restart that follows
                                  a failure. It must not be negative.
                                format: int64
                                type: integer
                              restartBackoffMillisForSchedulingFailure:
                                description: The wait before a restart that follows
                                  a scheduling failure. It must not be negative.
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
                                description: Which endings lead to another attempt.
                                  The default is Never.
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
                        description: ConfigMaps that are created with each attempt
                          and go with it.
                        items:
                          description: ConfigMapSpec describes a ConfigMap for the
                            application's pods to mount.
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
                              description: The name of the ConfigMap. No other ConfigMap
                                in the namespace may have it.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      deploymentMode:
                        description: Where the driver runs. Only ClusterMode, the
                          default, is supported.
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
                        description: Services for the driver, each with a Gateway
                          API GRPCRoute.
                        items:
                          description: DriverGRPCRoute exposes the driver through
                            a GRPCRoute.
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
                              description: A core/v1 ServiceSpec. The selector defaults
                                to the driver pod.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          required:
                          - grpcRouteMetadata
                          - serviceMetadata
                          - serviceSpec
                          type: object
                        type: array
                      driverHttpRouteList:
                        description: Services for the driver, each with a Gateway
                          API HTTPRoute.
                        items:
                          description: DriverHTTPRoute exposes the driver through
                            an HTTPRoute.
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
                              description: A core/v1 ServiceSpec. The selector defaults
                                to the driver pod.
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
                          description: DriverServiceIngress exposes the driver through
                            an Ingress.
                          properties:
                            ingressMetadata:
                              description: The meta/v1 ObjectMeta of the Ingress.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            ingressSpec:
                              description: A networking/v1 IngressSpec. The default
                                sends everything to the Service's first port.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            serviceMetadata:
                              description: The meta/v1 ObjectMeta of the Service.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            serviceSpec:
                              description: A core/v1 ServiceSpec. The selector defaults
                                to the driver pod.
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
                            description: 'Only for the driver: a PodDisruptionBudget
                              keeps drains from evicting it until it ends.'
                            type: boolean
                          podTemplateSpec:
                            description: A core/v1 PodTemplateSpec that Spark's own
                              settings are added to.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                      executorSpec:
                        description: Customizes the executor pods.
                        properties:
                          disruptionBudget:
                            description: 'Only for the driver: a PodDisruptionBudget
                              keeps drains from evicting it until it ends.'
                            type: boolean
                          podTemplateSpec:
                            description: A core/v1 PodTemplateSpec that Spark's own
                              settings are added to.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                      files:
                        description: Comma-separated files for each executor's working
                          directory, as in spark.files.
                        type: string
                      jars:
                        description: The main jar of a JVM application, as a URI that
                          the driver can read.
                        type: string
                      mainClass:
                        description: The class that starts a JVM application.
                        type: string
                      managedBy:
                        description: Hands it to MultiKueue, which runs it on a worker
                          cluster. It cannot change.
                        enum:
                        - kueue.x-k8s.io/multikueue
                        type: string
                      proxyUser:
                        description: The user that the driver impersonates.
                        type: string
                      pyFiles:
                        description: The main file of a Python application, as a URI
                          that the driver can read.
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
                            description: The Spark version, such as 4.1.0. It becomes
                              the spark-version label.
                            type: string
                        required:
                        - sparkVersion
                        type: object
                      sparkConf:
                        additionalProperties:
                          type: string
                        description: Spark properties. Values are strings, so quote
                          numbers and booleans.
                        type: object
                      sparkRFiles:
                        description: The main file of an R application, as a URI that
                          the driver can read.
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
                required:
                - spec
                type: object
              timeZone:
                description: A zone such as Europe/Berlin. The default is UTC.
                type: string
            required:
            - schedule
            - template
            type: object
          status:
            description: What the operator has done and seen.
            properties:
              active:
                description: The names of the runs that have not ended, 100 at most.
                items:
                  type: string
                type: array
              conditions:
                description: Ready is false while the spec is invalid or a run cannot
                  be created.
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
              lastRun:
                description: That run.
                properties:
                  name:
                    description: The name of the SparkApplication.
                    type: string
                  uid:
                    description: Its UID.
                    type: string
                type: object
              lastScheduleTime:
                description: The latest due time that got a run.
                type: string
              lastSkipped:
                description: The due times that were last passed over.
                properties:
                  message:
                    description: The times and the cause, in a sentence.
                    type: string
                  reason:
                    description: The cause, in one word.
                    type: string
                  time:
                    description: The first of them.
                    type: string
                type: object
              lastSuccessfulTime:
                description: When a run last ended in success.
                type: string
              nextScheduleTime:
                description: The next due time. It is in the past while its run waits.
                type: string
              observedGeneration:
                description: The generation of the spec that this status answers.
                format: int64
                type: integer
              settledThrough:
                description: Each due time up to this has its run, or will never get
                  one.
                type: string
              shard:
                description: The label selector of the operator that serves it. A
                  run gets the labels that this names.
                type: string
              timetable:
                description: The schedule and zone that these times were worked out
                  from.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
