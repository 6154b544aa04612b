package config

import "github.com/firesteel-operator/firesteel/domain/plan"

// Rules returns the settings that the rules read.
func (s Settings) Rules() plan.Settings {
	return plan.Settings{
		Queueing:              s.KueueEnabled,
		ReleaseOnly:           !s.KueueEnabled,
		DefaultQueue:          s.Kueue.DefaultQueue,
		WorkerStopTimeout:     s.Kueue.WorkerStopTimeout,
		Gating:                s.Kueue.Gating,
		Growth:                s.Kueue.Growth,
		Metering:              true,
		CountExecutors:        s.Reconciler.CountExecutors,
		LiveURL:               s.LiveURL,
		HistoryURL:            s.HistoryURL,
		TrimHistory:           s.Reconciler.TrimHistory,
		OmitOutput:            !s.Reconciler.StoreOutput,
		Interval:              s.Reconciler.Interval,
		HoldInterval:          s.Reconciler.SuspendHoldInterval,
		MissingDriverGrace:    s.Reconciler.MissingDriverGracePeriod,
		MissingDriverInterval: s.Reconciler.MissingDriverRequeueInterval,
	}
}
