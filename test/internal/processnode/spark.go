//go:build cluster

package processnode

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	sparkHome  = "/opt/spark"
	pythonHome = "/opt/python"
	// lightJVM trades peak speed, which short jobs never reach, for a cheap start.
	lightJVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"

	daemonScript  = "#!/bin/sh\nexec " + sparkHome + "/sbin/spark-daemon.sh start org.apache.spark.deploy.%s \"$@\"\n"
	connectScript = "#!/bin/sh\nexec " + sparkHome + "/sbin/spark-daemon.sh submit org.apache.spark.sql.connect.service.SparkConnectServer 1 --name 'Spark Connect server' \"$@\"\n"
)

// sparkImage lays the pyspark package out as the official image lays out Spark.
func (p Programs) sparkImage(packages string) (image, error) {
	pyspark, pysparkErr := filepath.EvalSymlinks(filepath.Join(packages, "pyspark"))
	java, javaErr := filepath.EvalSymlinks(p.Java)
	_, jobsErr := os.Stat(p.Jobs)
	if err := errors.Join(pysparkErr, javaErr, jobsErr); err != nil {
		return image{}, fmt.Errorf("run make spark-tools: %w", err)
	}

	spark := shellImage()
	bind := func(source, target string) { spark.mounts = append(spark.mounts, "--ro-bind", source, target) }
	if prefix, err := filepath.EvalSymlinks(p.JavaPrefix); err == nil {
		bind(prefix, prefix)
	}
	bind(java, java)
	bind(p.Python, pythonHome)
	bind(p.Jobs, sparkHome+"/examples/jars/spark-examples.jar")
	// One by one, so that conf can be a mount point and files can be added beside them.
	for _, part := range []string{"bin", "jars", "python", "data", "examples/src", "sbin/spark-config.sh", "sbin/spark-daemon.sh", "sbin/start-history-server.sh"} {
		bind(filepath.Join(pyspark, part), sparkHome+"/"+part)
	}
	spark.files = map[string]string{
		sparkHome + "/sbin/start-master.sh":         fmt.Sprintf(daemonScript, `master.Master 1 --host "$HOSTNAME" --port 7077 --webui-port 8080`),
		sparkHome + "/sbin/start-connect-server.sh": connectScript,
		sparkHome + "/sbin/start-worker.sh":         fmt.Sprintf(daemonScript, "worker.Worker 1 --webui-port 8081"),
	}
	spark.workingDir = sparkHome + "/work-dir"
	spark.writable = append(spark.writable, spark.workingDir, sparkHome+"/work", sparkHome+"/logs")
	spark.env = merged(spark.env, map[string]string{
		"SPARK_HOME": sparkHome, "JAVA_HOME": java, "JAVA_TOOL_OPTIONS": lightJVM,
		"PATH": java + "/bin:" + pythonHome + "/bin:" + spark.env["PATH"],
	})
	spark.userName = "spark"
	spark.entrypoint = sparkEntrypoint
	return spark, nil
}

// sparkEntrypoint understands the arguments that Spark gives its driver and executor containers.
func sparkEntrypoint(args []string, env map[string]string) (command []string, hasInit bool) {
	switch {
	case len(args) > 0 && args[0] == "driver":
		address := env["SPARK_DRIVER_BIND_ADDRESS"]
		return append([]string{
			sparkHome + "/bin/spark-submit", "--deploy-mode", "client",
			"--conf", "spark.driver.bindAddress=" + address,
			"--conf", "spark.executorEnv.SPARK_DRIVER_POD_IP=" + address,
		}, args[1:]...), true
	case len(args) > 0 && args[0] == "executor":
		return executorCommand(env), true
	default:
		return args, false
	}
}

func executorCommand(env map[string]string) []string {
	command := []string{"java"}
	for i := 0; ; i++ {
		option, found := env["SPARK_JAVA_OPT_"+strconv.Itoa(i)]
		if !found {
			break
		}
		command = append(command, option)
	}
	var classPath []string
	for _, entry := range []string{env["SPARK_CONF_DIR"], env["SPARK_CLASSPATH"], sparkHome + "/jars/*", env["SPARK_EXTRA_CLASSPATH"], "."} {
		if entry != "" {
			classPath = append(classPath, entry)
		}
	}
	return append(command,
		"-Xmx"+env["SPARK_EXECUTOR_MEMORY"], "-cp", strings.Join(classPath, ":"),
		"org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBackend",
		"--driver-url", env["SPARK_DRIVER_URL"],
		"--executor-id", env["SPARK_EXECUTOR_ID"],
		"--cores", env["SPARK_EXECUTOR_CORES"],
		"--app-id", env["SPARK_APPLICATION_ID"],
		"--hostname", env["SPARK_EXECUTOR_POD_IP"],
		"--resourceProfileId", env["SPARK_RESOURCE_PROFILE_ID"],
		"--podName", env["SPARK_EXECUTOR_POD_NAME"],
	)
}
