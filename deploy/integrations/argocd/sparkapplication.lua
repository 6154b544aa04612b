-- Argo CD health of a SparkApplication, from the conditions that Firesteel sets.

---@type SparkStatus
local status = obj.status or {}
local spec = obj.spec or {}
local state = (status.currentState or {}).currentStateSummary

---@type table<string, boolean>
local terminal = { ResourceReleased = true, TerminatedWithoutReleaseResources = true }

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

-- The latest state before the clean-up. The history's keys are numbers in text.
---@return string?
local function last_before_release()
  local last_key = -1 ---@type number
  local last = nil ---@type string?
  for text, entry in pairs(status.stateTransitionHistory or {}) do
    local key = tonumber(text)
    if key and key > last_key and not terminal[entry.currentStateSummary] then
      last_key, last = key, entry.currentStateSummary
    end
  end
  return last
end

-- An outcome is final, whatever is edited later.
if holds.Complete then
  return health("Healthy", holds.Complete)
end
if holds.Failed then
  return health("Degraded", holds.Failed)
end
-- One that ended under the Java operator has no conditions.
if state and terminal[state] then
  local outcome = last_before_release()
  return { status = outcome == "Succeeded" and "Healthy" or "Degraded", message = outcome or state }
end
-- A sentinel runs nothing, and never gets a status.
if (obj.metadata.labels or {})["spark.operator/sentinel"] == "true" and state == nil then
  return { status = "Healthy", message = "It is a sentinel." }
end
if (status.observedGeneration or 0) < (obj.metadata.generation or 1) then
  return { status = "Progressing", message = "Waiting for the operator to see this spec." }
end
-- An application that Kueue evicted resumes by itself, so it is still progressing.
if spec.suspend and holds.Suspended then
  return health("Suspended", holds.Suspended)
end
-- An application that always restarts is a service: running is its goal.
local restart = (spec.applicationTolerations or {}).restartConfig or {}
if restart.restartPolicy == "Always" and holds.Ready then
  return health("Healthy", holds.Ready)
end
return health("Progressing", holds.Reconciling)
