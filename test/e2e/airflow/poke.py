"""Pokes Airflow's own sensor once for each "NAMESPACE NAME" line on standard input.

Each answer is one JSON line, appended to the file named by the first argument,
because Airflow writes its own messages to standard output. Two more arguments may
give the API group and version.
"""

import json
import sys
from pathlib import Path
from unittest.mock import Mock, patch

from airflow.providers.cncf.kubernetes.sensors.spark_kubernetes import (
    SparkKubernetesSensor,
)
from airflow.sdk.exceptions import AirflowException


def poke(namespace: str, name: str) -> dict[str, str]:
    """Return the sensor's verdict, and what it wrote to the task's log."""
    sensor = SparkKubernetesSensor(
        task_id="wait",
        application_name=name,
        namespace=namespace,
        attach_log=True,
    )
    if api := sys.argv[2:]:
        sensor.api_group, sensor.api_version = api
    log = Mock()
    with patch.object(SparkKubernetesSensor, "log", log):
        try:
            verdict = "success" if sensor.poke({}) else "waiting"
        except AirflowException as error:
            verdict = str(error)
    return {"verdict": verdict, "log": str(log.mock_calls)}


if __name__ == "__main__":
    for line in sys.stdin:
        with Path(sys.argv[1]).open("a", encoding="utf-8") as answers:
            print(json.dumps(poke(*line.split())), file=answers)
