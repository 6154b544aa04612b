"""Gives a manifest to Airflow's SparkKubernetesOperator, with all its defaults."""

from airflow.providers.cncf.kubernetes.operators.spark_kubernetes import (
    SparkKubernetesOperator,
)
from airflow.sdk import DAG

with DAG(dag_id="job", schedule=None, params={"namespace": "", "manifest": ""}):
    SparkKubernetesOperator(
        task_id="run",
        namespace="{{ params.namespace }}",
        application_file="{{ params.manifest }}",
    )
