# With kubeflow.kueue.enabled, merge this into Kueue's configuration beside ../config.yaml, and restart Kueue.
# Take sparkoperator.k8s.io/sparkapplication out of integrations.frameworks: Kueue refuses to have both.
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
integrations:
  externalFrameworks:
    - SparkApplication.v1beta2.sparkoperator.k8s.io
    - SparkConnect.v1alpha1.sparkoperator.k8s.io
