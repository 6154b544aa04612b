---@meta
-- What Argo CD gives a health check and expects back. Only the type checker reads this file.

---@alias HealthStatus "Healthy"|"Progressing"|"Suspended"|"Degraded"

---@class (exact) Health
---@field status HealthStatus
---@field message string?

---@class (exact) Condition
---@field type string
---@field status "True"|"False"|"Unknown"
---@field message string?

---@class (exact) State
---@field currentStateSummary string

---@class (exact) SparkStatus
---@field observedGeneration integer?
---@field conditions Condition[]?
---@field currentState State?
---@field stateTransitionHistory table<string, State>?

---@class (exact) SparkSpec
---@field suspend boolean?
---@field applicationTolerations { restartConfig: { restartPolicy: string? }? }?

---@class (exact) SparkResource
---@field metadata { generation: integer?, labels: table<string, string>? }
---@field spec SparkSpec?
---@field status SparkStatus?

---@type SparkResource
obj = { metadata = {} }
