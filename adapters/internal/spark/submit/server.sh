#!/usr/bin/env bash
# Runs a Spark Connect server. Its settings are in a file, and win over the image's defaults.
set -em
defaults=${SPARK_CONF_DIR:-$SPARK_HOME/conf}/spark-defaults.conf
settings=/run/spark-connect/spark.properties
{
  if [[ -f $defaults ]]; then cat "$defaults"; fi
  printf '\n\n'
  cat /etc/spark-connect/spark.properties
} >"$settings"

host=$POD_IP api=$KUBERNETES_SERVICE_HOST
if [[ $host == *:* ]]; then host="[$host]"; fi
if [[ $api == *:* ]]; then api="[$api]"; fi
"$SPARK_HOME/sbin/start-connect-server.sh" --master "k8s://https://$api:$KUBERNETES_SERVICE_PORT" --deploy-mode client \
  --properties-file "$settings" --conf "spark.driver.host=$host" --conf spark.driver.bindAddress=0.0.0.0 &
server=$!
set +m

# Spark's scripts pass no signal on to the JVM, and do not wait for it.
trap 'kill -- -$server; while kill -0 -- -$server 2>/dev/null; do sleep 0.2; done' TERM
wait $server
