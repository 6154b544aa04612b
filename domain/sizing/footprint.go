package sizing

// Footprint is what one pod requests, by resource name. "cpu" is in
// millicores, everything else in whole units such as bytes or GPUs.
type Footprint map[string]int64
