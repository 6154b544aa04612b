package simulator_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

const (
	records   = "testdata/spark/"
	nightlyID = "app-20261230091712-0000"
	burstyID  = "app-20261230092204-0000"
	rollingID = "app-20261230093458-0000"
	nightly   = records + "logs/" + nightlyID
	bursty    = records + "logs/eventlog_v2_" + burstyID
	rolling   = records + "logs/eventlog_v2_" + rollingID
	zipped    = records + "eventLogs-" + rollingID + ".zip"
	listed    = records + "history/applications.json"
	// roomy admits everything at once, and counts it.
	roomy = `{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: any}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: team}, spec: {clusterQueue: main}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: main}
spec:
  namespaceSelector: {}
  resourceGroups:
    - coveredResources: [cpu, memory, nvidia.com/gpu]
      flavors: [{name: any, resources: [{name: cpu, nominalQuota: 100}, {name: memory, nominalQuota: 1Ti}, {name: nvidia.com/gpu, nominalQuota: 10}]}]
`
)

var codecLogs = map[string]float64{
	"app-20261230093338-0000.lz4": 20.569, "app-20261230093358-0000.lzf": 18.712, "app-20261230093418-0000.snappy": 25.797, "app-20261230093444-0000.zstd": 14.051,
}

func contentOf(t *testing.T, path string) string { return edited(t, path) }

// folder writes files, given as a name and then its content.
func folder(t *testing.T, namesAndContents ...string) string {
	root := t.TempDir()
	for i := 0; i < len(namesAndContents); i += 2 {
		path := filepath.Join(root, namesAndContents[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(namesAndContents[i+1]), 0o600))
	}
	return root
}

func recalled(t *testing.T, options simulator.Options, inputs ...string) output {
	options.Files = files(t, append(inputs, roomy, instant)...)
	return simulate(t, options)
}

func replayed(t *testing.T, inputs ...string) output {
	return recalled(t, simulator.Options{}, inputs...)
}

func lengthOf(j job) float64 { return j.Spans[len(j.Spans)-1].ToSeconds - j.Spans[0].FromSeconds }

// peaks returns the most cores, MiB and GPUs that were reserved.
func peaks(out output) [3]int64 {
	q := out.Runs[0].Quota
	return [3]int64{int64(q[0].Peak) / 1000, int64(q[1].Peak) >> 20, int64(q[2].Peak)}
}

func refusal(t *testing.T, inputs ...string) string {
	err := simulator.Run(t.Context(), simulator.Options{Files: files(t, inputs...)})
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "hunter2")
	return err.Error()
}

func TestAPlainLogGivesItsJobsTimesAndSizes(t *testing.T) {
	out := replayed(t, nightly)
	assert.Empty(t, out.Warnings)
	assert.Equal(t, "2026-12-30T09:17:09.874Z", out.Start)
	assert.Equal(t, []job{{Name: "Nightly ETL", Outcome: "Succeeded", Spans: []span{{"queued", 0, 0}, {"admitted", 0, 10.45}}}}, out.Runs[0].Jobs)
	assert.Equal(t, [3]int64{3, 2048 + 384 + 2*(600+512), 0}, peaks(out))
	assert.Equal(t, []string{"etl/team"}, queuesOf(out))
}

func TestALogGivesTheSameJobHoweverItComes(t *testing.T) {
	log, want := contentOf(t, nightly), replayed(t, nightly).Runs[0].Jobs
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(log))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	for name, form := range map[string]string{
		"as written": log, "gzip": packed.String(), "CRLF": "\ufeff" + strings.ReplaceAll(log, "\n", "\r\n\r\n"), "no last line break": strings.TrimSpace(log),
		"written again": strings.ReplaceAll(log, `{"Event":"`, `{"a": 1, "Event": "`),
		"a long line":   strings.Replace(log, `TaskStart",`, `TaskStart","Plan":"`+strings.Repeat("x", 1<<20)+`",`, 1),
	} {
		assert.Equal(t, want, recalled(t, simulator.Options{Stdin: strings.NewReader(form)}, "-").Runs[0].Jobs, name)
		assert.Equal(t, want, replayed(t, folder(t, "deep/log.json", form, "notes.txt", "not input", "environment", "A=b", ".hidden.crc", "\x00")).Runs[0].Jobs, name)
	}
}

func TestEachCodecOfSparksIsRead(t *testing.T) {
	for name, seconds := range codecLogs {
		log := contentOf(t, records+"logs/"+name)
		for _, out := range []output{replayed(t, records+"logs/"+name), recalled(t, simulator.Options{Stdin: strings.NewReader(log)}, "-")} {
			assert.Empty(t, out.Warnings, name)
			assert.InDelta(t, seconds, lengthOf(out.Runs[0].Jobs[0]), 0.001, name)
			assert.Equal(t, [3]int64{2, 1024 + 384 + 600 + 384, 0}, peaks(out), name)
		}
		twice := recalled(t, simulator.Options{Stdin: strings.NewReader(log + log)}, "-")
		assert.Regexp(t, "given twice", twice.Warnings, name)

		for _, length := range []int{5, 30, len(log) / 2, len(log) - 300} {
			assert.Regexp(t, name+`:\d+: the event log (is cut short|has no|cannot be read)`, refusal(t, folder(t, name, log[:length])), length)
		}
		damaged := log[:len(log)/2] + strings.Repeat("\xff", 2000) + log[len(log)/2+2000:]
		assert.Regexp(t, name+`:\d+: the event log cannot be read`, refusal(t, folder(t, name, damaged)))
	}
}

func TestAFolderOfLogsIsSortedIntoQueues(t *testing.T) {
	out := simulate(t, simulator.Options{Files: []string{records + "logs"}, QueueBy: "namespace"})
	assert.Equal(t, map[string]int{"Succeeded": 7}, out.Runs[0].Outcomes)
	assert.Equal(t, []string{"analytics/analytics", "etl/etl"}, queuesOf(out))

	out = recalled(t, simulator.Options{}, records+"logs")
	assert.InDelta(t, 1798623298.014-1798622229.874, out.Runs[0].Jobs[6].Spans[0].FromSeconds, 0.001, "those of one JVM arrive at their starts")

	options := simulator.Options{Files: []string{records + "logs", records + "history"}, QueueBy: "label:team"}
	assert.ElementsMatch(t, []string{"/", "etl/data", "analytics/ml"}, queuesOf(simulate(t, options)))
	options.JSON = true
	assert.NotContains(t, text(t, options), "hunter2")
}

func TestExecutorsComingAndGoingDriveTheDemand(t *testing.T) {
	// Of its 709.1 seconds, it has two executors beyond the first from the 78th to the 690th.
	for _, source := range [][]string{{bursty}, {savedFor(t, burstyID)}} {
		elastic, reserving := replayed(t, source...), recalled(t, simulator.Options{ReserveMax: true}, source...)
		assert.Empty(t, elastic.Warnings)
		assert.InDelta(t, 709.131, lengthOf(elastic.Runs[0].Jobs[0]), 0.001)
		assert.Zero(t, elastic.Runs[0].Jobs[0].WaitSeconds)
		assert.EqualValues(t, 4, peaks(elastic)[0])
		assert.InDelta(t, 2000+2000*(612+5)/709.1, elastic.Runs[0].Quota[0].Mean, 16, "spare slots go back within ten seconds")
		assert.InDelta(t, 4000, reserving.Runs[0].Quota[0].Mean, 1)
	}
	tight := runOf(t, bursty, instant, strings.Replace(roomy, "nominalQuota: 100", "nominalQuota: 2", 1))
	assert.InDelta(t, 2*612, tight.Jobs[0].WaitSeconds, 1)
}

// savedFor returns a folder with the History Server's answers on one application.
func savedFor(t *testing.T, id string) string {
	return folder(t, "applications.json", listing(t, id), id+"/environment.json", answer(t, id, "environment"), id+"/allexecutors.json", answer(t, id, "allexecutors"))
}

func listing(t *testing.T, id string) string {
	return "[ " + regexp.MustCompile(`(?s)\{\s*"id" : "`+id+`".*?\]\s*\}`).FindString(contentOf(t, listed)) + " ]"
}

func answer(t *testing.T, id, endpoint string) string {
	return contentOf(t, records+"history/"+id+"/"+endpoint+".json")
}

func TestSavedAnswersMayLieInSeveralWays(t *testing.T) {
	both := listing(t, burstyID) + listing(t, rollingID)
	env, executors := func(id string) string { return answer(t, id, "environment") }, func(id string) string { return answer(t, id, "allexecutors") }
	want := replayed(t, bursty, rolling).Runs[0]
	for name, input := range map[string]string{
		"one stream":   both + env(burstyID) + executors(burstyID) + env(rollingID) + executors(rollingID) + "\n",
		"IDs in names": folder(t, "a.json", both, "e/1.json", env(burstyID), "e/2.json", env(rollingID), "x/"+burstyID+"_x.json", executors(burstyID), "x/x-"+rollingID+".json", executors(rollingID)),
		"like names":   folder(t, "a.json", both, "1-environment.json", env(burstyID), "2-environment.json", env(rollingID), "1-allexecutors.json", executors(burstyID), "2-allexecutors.json", executors(rollingID)),
		"downloads":    folder(t, "applications", both, "1/environment", env(burstyID), "2/environment", env(rollingID), "1/allexecutors", executors(burstyID), "2/allexecutors", executors(rollingID)),
	} {
		assert.Equal(t, want, replayed(t, input).Runs[0], name)
	}
}

func TestAListAloneSaysWhatItLacks(t *testing.T) {
	out := replayed(t, listed)
	assert.Equal(t, map[string]int{"Succeeded": 7}, out.Runs[0].Outcomes)
	assert.Regexp(t, `no record of their settings \(7, such as "`+nightlyID+`" at .*applications.json:76\) get Spark's default sizes.*has no end \(1,`, out.Warnings)
}

func TestARollingLogIsReadInAllItsForms(t *testing.T) {
	whole := replayed(t, rolling)
	assert.InDelta(t, 204.98, lengthOf(whole.Runs[0].Jobs[0]), 0.001)
	assert.EqualValues(t, 1+1+2, peaks(whole)[0], "the executor of two cores counts as two")
	assert.Regexp(t, "several resource profiles", whole.Warnings)

	for _, out := range []output{replayed(t, zipped), recalled(t, simulator.Options{Stdin: strings.NewReader(contentOf(t, zipped))}, "-")} {
		assert.Equal(t, whole.Runs[0], out.Runs[0])
		assert.Regexp(t, "whose log was compacted", out.Warnings)
	}
	assert.NotRegexp(t, "compacted", replayed(t, zipped, rolling).Warnings, "the fuller record counts")
	assert.Regexp(t, "reserve the most executors that they had", recalled(t, simulator.Options{ReserveMax: true}, rolling).Warnings)

	var parts []string
	for i, line := range strings.SplitAfter(strings.TrimSpace(contentOf(t, nightly)), "\n") {
		parts = append(parts, "events_"+strconv.Itoa(i+1)+"_"+nightlyID, line)
	}
	require.Greater(t, len(parts), 2*10)
	assert.Equal(t, replayed(t, nightly).Runs[0], replayed(t, folder(t, parts...)).Runs[0], "part 10 follows part 9")
}

func rollingParts(t *testing.T, numbers ...string) (parts []string) {
	for _, number := range numbers {
		name := "events_" + number + "_" + rollingID + ".zstd"
		parts = append(parts, name, contentOf(t, rolling+"/"+name))
	}
	return parts
}

func TestALogInProgressRunsToItsLastEvent(t *testing.T) {
	out := replayed(t, records+"running")
	assert.Regexp(t, `lzf.inprogress: is passed over.*record has no end \(1, such as "app-20261230093444-0000"`, out.Warnings)
	assert.InDelta(t, 12.032, lengthOf(out.Runs[0].Jobs[0]), 0.001)

	log := contentOf(t, nightly)
	out = replayed(t, folder(t, nightlyID+".inprogress", log[:len(log)-20]))
	assert.InDelta(t, 10.45, lengthOf(out.Runs[0].Jobs[0]), 0.1)
	assert.Regexp(t, "has no end", replayed(t, folder(t, append(rollingParts(t, "1", "2"), "appstatus_"+rollingID+".inprogress", "")...)).Warnings)
}

func TestAJobThatThrewLeavesNoMark(t *testing.T) {
	out := replayed(t, records+"threw")
	assert.Equal(t, "Succeeded", out.Runs[0].Jobs[0].Outcome)
	assert.InDelta(t, 26.004, lengthOf(out.Runs[0].Jobs[0]), 0.001)
	assert.EqualValues(t, 2, peaks(out)[0])
	assert.Equal(t, "Failed", replayed(t, edited(t, nightly, `ApplicationEnd",`, `ApplicationEnd","ExitCode":1,`)).Runs[0].Jobs[0].Outcome)
}

func withSettings(t *testing.T, settings string, oldAndNew ...string) string {
	return edited(t, nightly, append(oldAndNew, `"spark.app.id":`, settings+`,"spark.app.id":`)...)
}

func TestSettingsAndExecutorsSizeTheJob(t *testing.T) {
	const driver, executor, end = 2048 + 384, 600 + 512, `{"Event":"SparkListenerApplicationEnd"`
	replaced := `{"Event":"SparkListenerExecutorRemoved","Timestamp":1798622238000,"Executor ID":"0"}` + "\n" +
		`{"Event":"SparkListenerExecutorAdded","Timestamp":1798622238000,"Executor ID":"2","Executor Info":{"Total Cores":1}}` + "\n" +
		`{"Event":"SparkListenerExecutorAdded","Timestamp":1798622238000,"Executor ID":"driver","Executor Info":{"Total Cores":8}}` + "\n"
	for name, c := range map[string]struct {
		log  string
		want [3]int64
	}{
		"a replacement":  {edited(t, nightly, end, replaced+end), [3]int64{3, driver + 2*executor, 0}},
		"cores as given": {edited(t, nightly, `"Total Cores":1`, `"Total Cores":4`), [3]int64{9, driver + 2*executor, 0}},
		"a CPU request":  {withSettings(t, `"spark.kubernetes.executor.request.cores":"500m"`), [3]int64{2, driver + 2*executor, 0}},
		"a GPU":          {withSettings(t, `"spark.executor.resource.gpu.amount":"2"`), [3]int64{3, driver + 2*executor, 4}},
		"off the heap":   {edited(t, nightly, `"offHeap","Amount":0`, `"offHeap","Amount":100`), [3]int64{3, driver + 2*(executor+100), 0}},
		"Python":         {withSettings(t, `"spark.kubernetes.resource.type":"python","spark.executor.pyspark.memory":"1g"`), [3]int64{3, 2048 + 819 + 2*(executor+1024), 0}},
		"a local master": {edited(t, nightly, "local-cluster[2,1,1024]", "local[*]"), [3]int64{1, driver, 0}},
		"none came":      {edited(t, nightly, "ExecutorAdded", "Other", `instances":"2"`, `instances":"5"`), [3]int64{6, driver + 5*executor, 0}},
	} {
		assert.Equal(t, c.want, peaks(replayed(t, c.log)), name)
	}
	out := recalled(t, simulator.Options{QueueBy: "namespace"}, withSettings(t, `"spark.kubernetes.driver.label.kueue.x-k8s.io/queue-name":"team"`, "Nightly ETL", `a\u001b[0m\nb`))
	assert.Equal(t, []string{"etl/team"}, queuesOf(out))
	assert.Equal(t, "a [0m b", out.Runs[0].Jobs[0].Name)
}

func TestNothingIsCountedTwiceSilently(t *testing.T) {
	attempt := func(id, hour string) string {
		return edited(t, nightly, `"App ID":`, `"App Attempt ID":"`+id+`","App ID":`, "17986222", "17986"+hour)
	}
	export := strings.NewReplacer("2026-03-25T08:0", "2026-12-30T09:2", "name: pi,", "name: pi, namespace: analytics,").
		Replace(exported(strings.TrimPrefix(upToThree, pi), "Submitted DriverRequested RunningHealthy RunningHealthy Succeeded ResourceReleased"))
	decoder, err := zstd.NewReader(nil)
	require.NoError(t, err)
	plain, err := decoder.DecodeAll([]byte(contentOf(t, bursty+"/events_1_"+burstyID+".zstd")), nil)
	require.NoError(t, err)
	ofExport := strings.ReplaceAll(string(plain), `label.team":"ml"`, `label.spark.operator/spark-app-name":"pi"`)
	for warning, c := range map[string]struct {
		inputs           []string
		jobs, admissions int
	}{
		"given twice .1, such as .* count once":     {[]string{bursty, savedFor(t, burstyID)}, 1, 1},
		"further attempts .* retries of one job":    {[]string{attempt("2", "322"), attempt("1", "222")}, 1, 2},
		"another start .* jobs of their own":        {[]string{attempt("", "222"), attempt("", "322")}, 2, 1},
		"both in an export and in Spark's history ": {[]string{export, ofExport}, 1, 1},
	} {
		out := replayed(t, c.inputs...)
		require.Len(t, out.Warnings, 1, warning)
		assert.Regexp(t, warning, out.Warnings[0])
		assert.Len(t, out.Runs[0].Jobs, c.jobs, warning)
		assert.Len(t, out.Runs[0].Jobs[0].Spans, 2*c.admissions, warning)
	}
	assert.InDelta(t, 2000+2000*(120-78)/180.0, replayed(t, export, ofExport).Runs[0].Quota[0].Mean, 10, "the log gives the export its executors")
	limitless := strings.Replace(export, strings.TrimPrefix(upToThree, unbounded), "", 1)
	assert.EqualValues(t, 4, peaks(recalled(t, simulator.Options{ReserveMax: true}, limitless, ofExport))[0], "and what to reserve")
}

func TestARecordThatIsCutShortOrAmbiguousGetsItsPlaceAndCause(t *testing.T) {
	log, env, executors := contentOf(t, nightly), answer(t, burstyID, "environment"), answer(t, burstyID, "allexecutors")
	lines := strings.SplitAfter(log, "\n")
	for message, input := range map[string]string{
		"log:4: the event log is cut short in the middle of an event":                    folder(t, "log", log[:strings.Index(log, "hunter2")+7]),
		"log:17: the event log is cut short, as it has no SparkListenerApplicationEnd":   folder(t, "log", strings.Join(lines[:17], "")),
		"the event log has no SparkListenerApplicationStart":                             folder(t, "log", strings.Join(lines[5:], "")),
		"log:10: the event log cannot be read: the line is not one whole event":          folder(t, "log", strings.Replace(log, lines[9], lines[9][:60]+"\n", 1)),
		"log:1: the event log cannot be read: the line is not one whole event":           folder(t, "log", strings.ReplaceAll(log, `{"Event"`, "{\n  \"Event\"")),
		"a.json:1: the event log cannot be read: the line is not one whole event":        folder(t, "a.json", "[\n"+strings.Join(lines[:18], ",")+"]"),
		"log:18: the event log cannot be read: a new log starts here":                    folder(t, "log", strings.Join(lines[:17], "")+log),
		"log:5: the event log cannot be read: the Timestamp is no Unix time":             folder(t, "log", strings.Replace(log, ":1798622229985", ":1798622229", 1)),
		`log:5: the event log cannot be read: the field "Timestamp" has another type`:    folder(t, "log", strings.Replace(log, ":1798622229985", `:"hunter2"`, 1)),
		"log:18: the event log cannot be read: the application ends before it starts":    folder(t, "log", strings.Replace(log, ":1798622240435", ":1798622000000", 1)),
		`log:5: the application's setting "spark.driver.memory"`:                         folder(t, "log", strings.Replace(log, `memory":"2g"`, `memory":"hunter2"`, 1)),
		nightlyID + ":1: the event log has no SparkListenerApplicationStart":             folder(t, nightlyID, ""),
		"part 2 of the rolling log is missing":                                           folder(t, rollingParts(t, "1", "3", "4")...),
		"part 1 of the rolling log is missing":                                           folder(t, rollingParts(t, "2", "3", "4")...),
		"events_3_" + rollingID + ".zstd:6: the event log is cut short":                  folder(t, rollingParts(t, "1", "2", "3")...),
		"a.zip: the zip file is cut short":                                               folder(t, "a.zip", contentOf(t, zipped)[:20000]),
		"a.json:8: the History Server's answer is cut short":                             folder(t, "a.json", strings.Join(strings.SplitAfter(contentOf(t, listed), "\n")[:8], "")),
		"e.json:7: the History Server's answer is not valid JSON":                        folder(t, "e.json", strings.Replace(env, "hunter2", "\"hunter2", 1)),
		"e.json:1: nothing says when its application ran":                                folder(t, "e.json", env),
		`e.json:1: application "` + burstyID + `" is in no list`:                         folder(t, "a.json", listing(t, rollingID), "e.json", env),
		"x.json:1: nothing says which application this belongs to":                       folder(t, "a.json", contentOf(t, listed), "x.json", executors),
		`x.json:1: these executors did not come while application "` + nightlyID + `" r`: folder(t, "a.json", listing(t, nightlyID), "x.json", executors),
		"x.json:1: addTime and removeTime must be dates":                                 folder(t, "x.json", strings.ReplaceAll(executors, "GMT", "CET")),
		"needs an id, and a startTimeEpoch":                                              folder(t, "a.json", strings.Replace(listing(t, nightlyID), "startTimeEpoch", "start", 1)),
		"this folder has no file that ends in":                                           folder(t, "notes.txt", "a"),
	} {
		assert.Contains(t, refusal(t, input), message)
	}
}

func TestAnUnreadableFileIsTheOnlyProblemNamed(t *testing.T) {
	assert.Regexp(t, `^\S*a.json:\d+: [^\n]*cut short[^\n]*$`, refusal(t, folder(t, "a.json", contentOf(t, listed)[:400], "e.json", answer(t, burstyID, "environment"))))
	err := simulator.Run(t.Context(), simulator.Options{Files: files(t, "\n"), Columns: []string{"size=N"}})
	assert.Regexp(t, `^\S*: is empty[^\n]*$`, err)
}

func TestReadingALogCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, simulator.Run(ctx, simulator.Options{Files: []string{nightly}}), context.Canceled)
}

func TestAFolderDoesNotStandForWhatIsCompared(t *testing.T) {
	smaller := edited(t, fourCores, "nominalQuota: 4", "nominalQuota: 2")
	for _, compared := range []string{"what-if/smaller.yaml", "what-if", "./what-if/../what-if/smaller.yaml"} {
		root := folder(t, "queues.yaml", contentOf(t, fourCores), "jobs.csv", header+"a,0,1,1,team,,\n", "what-if/smaller.yaml", smaller)
		out := simulate(t, simulator.Options{Files: []string{root}, Compare: []string{root + "/" + compared}})
		assert.EqualValues(t, []int64{4000, 2000}, []int64{int64(out.Runs[0].Quota[0].Nominal), int64(out.Runs[1].Quota[0].Nominal)})
	}
	err := simulator.Run(t.Context(), simulator.Options{Files: []string{nightly}, Compare: []string{fourCores, bursty}})
	assert.ErrorContains(t, err, "must hold Kueue objects and no jobs")
}
