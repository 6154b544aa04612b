package main

// dispatchMutants are hunted by the simulation of MultiKueue.
var dispatchMutants = []mutant{
	{"a MultiKueue manager yields before its worker's pods are gone",
		"domain/internal/reconcile/manager.go", " && r.Stored.Launch == nil", "",
		"runs on two workers at once|ended as killed, but runs on a worker"},
	{"a MultiKueue manager suspends without asking its worker",
		"domain/internal/reconcile/manager.go", "r.once(plan.RecallClaim,", "r.once(plan.ReleaseQuota,",
		"runs on two workers at once|ended as killed, but runs on a worker"},
	{"a MultiKueue copy grows on its worker",
		"domain/internal/reconcile/slots.go", "grows = false", "",
		"quota that the manager has not reserved"},
	{"a MultiKueue manager takes every recorded end for a success",
		"domain/application/stopping.go", "if !d.policy.FailureRecorded {", "if true {",
		"the manager's outcome"},
	{"a MultiKueue manager leaves an end that Kueue has torn",
		"domain/internal/reconcile/manager.go", "r.Spec.Managed && r.endIsTorn()", "false",
		"does not come to rest"},
	{"the deletion of a MultiKueue copy passes for the job's end",
		"domain/internal/reconcile/cleanup.go", "!r.Spec.Copy && (", "(",
		"the manager's outcome is"},
}
