"""Runs Spark's Pi example as a SparkApplication, and waits for its outcome."""

import hashlib

from airflow.providers.cncf.kubernetes.operators.resource import (
    KubernetesCreateResourceOperator,
)
from airflow.providers.cncf.kubernetes.sensors.spark_kubernetes import (
    SparkKubernetesSensor,
)
from airflow.sdk import DAG

NAME = "{{ application_name(run_id) }}"

MANIFEST = """
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata:
  name: {{ application_name(run_id) }}
  namespace: {{ params.namespace | tojson }}
spec:
  runtimeVersions:
    sparkVersion: "4.1.2"
  mainClass: org.apache.spark.examples.SparkPi
  jars: local:///opt/spark/examples/jars/spark-examples.jar
  sparkConf:
    spark.kubernetes.container.image: apache/spark:4.1.2
    spark.kubernetes.authenticate.driver.serviceAccountName: spark
    spark.executor.instances: "1"
  applicationTolerations:
    # Keep the driver pod, so that the sensor finds its log. All goes after a day.
    resourceRetainPolicy: Always
    ttlAfterStopMillis: 86400000
"""


def application_name(run_id: str) -> str:
    """Give each run its own name. A run id is not a valid Kubernetes name."""
    return "pi-" + hashlib.sha256(run_id.encode()).hexdigest()[:12]


with DAG(
    dag_id="spark_pi",
    schedule=None,
    params={"namespace": "default"},
    user_defined_macros={"application_name": application_name},
) as dag:
    submit = KubernetesCreateResourceOperator(
        task_id="submit",
        yaml_conf=MANIFEST,
        custom_resource_definition=True,
    )
    wait = SparkKubernetesSensor(
        task_id="wait",
        application_name=NAME,
        namespace="{{ params.namespace }}",
        api_group="spark.apache.org",
        api_version="v1",
        attach_log=True,
        poke_interval=10,
    )
    submit.set_downstream(wait)
