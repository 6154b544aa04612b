package kueue

import (
	"errors"
	"fmt"
	"strconv"

	kueuev1 "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// topologyRequest turns a pod template's topology annotations into a request, or nil if it has none.
func topologyRequest(annotations map[string]string) (*kueuev1.PodSetTopologyRequest, error) {
	text := func(key string) *string {
		if value, found := annotations[key]; found {
			return &value
		}
		return nil
	}
	request := &kueuev1.PodSetTopologyRequest{
		Required:                    text(kueuev1.PodSetRequiredTopologyAnnotation),
		Preferred:                   text(kueuev1.PodSetPreferredTopologyAnnotation),
		PodSetGroupName:             text(kueuev1.PodSetGroupName),
		PodSetSliceRequiredTopology: text(kueuev1.PodSetSliceRequiredTopologyAnnotation),
	}
	if value := text(kueuev1.PodSetUnconstrainedTopologyAnnotation); value != nil {
		if *value != "true" {
			return nil, fmt.Errorf(`annotation %s is %q; write "true" or remove it`, kueuev1.PodSetUnconstrainedTopologyAnnotation, *value)
		}
		request.Unconstrained = new(true)
	}
	if value := text(kueuev1.PodSetSliceSizeAnnotation); value != nil {
		size, err := strconv.ParseInt(*value, 10, 32)
		if err != nil || size < 1 {
			return nil, fmt.Errorf("annotation %s is %q; write a positive whole number", kueuev1.PodSetSliceSizeAnnotation, *value)
		}
		request.PodSetSliceSize = new(int32(size))
	}
	level := request.Required != nil || request.Preferred != nil
	switch {
	case text(kueuev1.PodSetSliceRequiredTopologyConstraintsAnnotation) != nil:
		return nil, fmt.Errorf("annotation %s is not supported; use %s", kueuev1.PodSetSliceRequiredTopologyConstraintsAnnotation, kueuev1.PodSetSliceRequiredTopologyAnnotation)
	case request.Required != nil && request.Preferred != nil, level && request.Unconstrained != nil:
		return nil, errors.New("the required, preferred and unconstrained topology annotations exclude each other; keep one")
	case (request.PodSetSliceSize == nil) != (request.PodSetSliceRequiredTopology == nil):
		return nil, fmt.Errorf("annotations %s and %s need each other; set both", kueuev1.PodSetSliceRequiredTopologyAnnotation, kueuev1.PodSetSliceSizeAnnotation)
	case request.PodSetGroupName != nil && !level:
		return nil, fmt.Errorf("annotation %s needs a topology level; add %s", kueuev1.PodSetGroupName, kueuev1.PodSetRequiredTopologyAnnotation)
	case !level && request.Unconstrained == nil && request.PodSetSliceSize == nil:
		return nil, nil
	}
	return request, nil
}
