package input

import (
	"errors"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/jobcsv"
)

// Validate says what is wrong with the sources, as far as it shows without reading them.
func (s Sources) Validate() error {
	_, ruleErr := parseQueueRule(s.QueueBy)
	_, mappingErr := jobcsv.ParseMappings(s.Columns)
	return errors.Join(ruleErr, mappingErr)
}
