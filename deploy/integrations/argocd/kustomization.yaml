# Adds the health checks to the argocd-cm of an Argo CD that is installed with Kustomize.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: argocd-cm
    behavior: merge
    options:
      disableNameSuffixHash: true
    files:
      - resource.customizations.health.spark.apache.org_SparkApplication=sparkapplication.lua
      - resource.customizations.health.spark.apache.org_SparkCluster=sparkcluster.lua
