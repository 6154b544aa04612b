-- Argo CD health of a SparkCluster, from the conditions that Firesteel sets.

---@type SparkStatus
local status = obj.status or {}
local spec = obj.spec or {}
local state = (status.currentState or {}).currentStateSummary

---@type table<string, Condition>
local holds = {}
for _, condition in ipairs(status.conditions or {}) do
  if condition.status == "True" then
    holds[condition.type] = condition
  end
end

---@param name HealthStatus
---@param condition Condition?
---@return Health
local function health(name, condition)
  local message = condition and condition.message
  if message == nil or message == "" then
    message = state
  end
  return { status = name, message = message }
end

-- A failure is final, whatever is edited later.
if holds.Failed then
  return health("Degraded", holds.Failed)
end
-- One that ended under the Java operator has no conditions, and a cluster ends only by failing.
if state == "Failed" or state == "ResourceReleased" then
  return health("Degraded", nil)
end
-- A sentinel runs nothing, and never gets a status.
if (obj.metadata.labels or {})["spark.operator/sentinel"] == "true" and state == nil then
  return { status = "Healthy", message = "It is a sentinel." }
end
if (status.observedGeneration or 0) < (obj.metadata.generation or 1) then
  return { status = "Progressing", message = "Waiting for the operator to see this spec." }
end
-- A cluster that Kueue evicted resumes by itself, so it is still progressing.
if spec.suspend and holds.Suspended then
  return health("Suspended", holds.Suspended)
end
if holds.Ready then
  return health("Healthy", holds.Ready)
end
return health("Progressing", holds.Reconciling)
