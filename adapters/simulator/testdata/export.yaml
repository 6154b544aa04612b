apiVersion: v1
kind: List
items:
  - apiVersion: spark.apache.org/v1
    kind: SparkApplication
    metadata:
      name: retried
      namespace: jobs
      creationTimestamp: "2026-03-25T08:00:00Z"
      labels: {kueue.x-k8s.io/queue-name: team}
    spec: &spec
      mainClass: org.example.Job
      jars: local:///job.jar
      runtimeVersions: {sparkVersion: 4.1.2}
      sparkConf: {spark.kubernetes.container.image: spark, spark.executor.instances: "3"}
      applicationTolerations:
        restartConfig: {restartPolicy: OnFailure, maxRestartAttempts: 1, restartBackoffMillis: 600000}
    status:
      currentAttemptSummary: {attemptInfo: {id: 1, restartCounter: 1}}
      previousAttemptSummary:
        attemptInfo: {id: 0, restartCounter: 0}
        stateTransitionHistory:
          "0": {currentStateSummary: Submitted, lastTransitionTime: "2026-03-25T08:00:00Z"}
          "1": {currentStateSummary: DriverRequested, lastTransitionTime: "2026-03-25T09:00:00Z"}
          "2": {currentStateSummary: DriverStarted, lastTransitionTime: "2026-03-25T09:00:20Z"}
          "3": {currentStateSummary: Failed, lastTransitionTime: "2026-03-25T09:05:20Z"}
      stateTransitionHistory:
        "4": {currentStateSummary: ScheduledToRestart, lastTransitionTime: "2026-03-25T09:05:21Z"}
        "5": {currentStateSummary: DriverRequested, lastTransitionTime: "2026-03-25T09:16:00Z"}
        "6": {currentStateSummary: DriverStarted, lastTransitionTime: "2026-03-25T09:16:20Z"}
        "7": {currentStateSummary: Succeeded, lastTransitionTime: "2026-03-25T09:46:20Z"}
        "8": {currentStateSummary: ResourceReleased, lastTransitionTime: "2026-03-25T09:46:21Z"}
  - apiVersion: spark.apache.org/v1
    kind: SparkApplication
    metadata:
      name: second
      namespace: jobs
      creationTimestamp: "2026-03-25T08:01:00Z"
      labels: {kueue.x-k8s.io/queue-name: team}
    spec: *spec
    status:
      stateTransitionHistory:
        "0": {currentStateSummary: Submitted, lastTransitionTime: "2026-03-25T08:01:00Z"}
        "1": {currentStateSummary: DriverRequested, lastTransitionTime: "2026-03-25T08:01:00Z"}
        "2": {currentStateSummary: RunningHealthy, lastTransitionTime: "2026-03-25T08:01:10Z"}
        "3": {currentStateSummary: Succeeded, lastTransitionTime: "2026-03-25T08:03:10Z"}
        "4": {currentStateSummary: ResourceReleased, lastTransitionTime: "2026-03-25T08:03:11Z"}
