package memory

import (
	"context"
	"slices"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/ports"
)

var (
	_ ports.Exposer      = drivers{}
	_ ports.EndForgetter = applicationStore{}
)

func (d drivers) Expose(_ context.Context, resource ports.Resource) (exposure lifecycle.Exposure, err error) {
	o := d.w.ownerOf(resource)
	call := writing("Drivers.Expose", resource)
	call.Write = !resource.Status.Exposure.Done // A server's is repeated, and then only reads.
	err = d.w.call(call, func() error {
		r, err := o.specOf(resource)
		if err != nil {
			return err
		}
		for _, companion := range r.policy.Companions {
			if exposure.Service = companion.Name; !slices.Contains(o.companions, companion) {
				o.companions = append(slices.Clip(o.companions), companion)
				d.w.note(o, OfPart, "applied", companion.Kind+" "+companion.Name)
			}
		}
		return nil
	})
	return exposure, err
}

func (d drivers) Withdraw(_ context.Context, resource ports.Resource) error {
	o := d.w.ownerOf(resource)
	return d.w.call(writing("Drivers.Withdraw", resource), func() error {
		for _, companion := range resource.Status.Companions {
			if at := slices.Index(o.companions, companion); at >= 0 {
				o.companions = slices.Delete(slices.Clone(o.companions), at, at+1)
				d.w.note(o, OfPart, "deleted", companion.Kind+" "+companion.Name)
			}
		}
		return nil
	})
}
