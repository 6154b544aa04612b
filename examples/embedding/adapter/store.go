// Package adapter shows how to implement a port: it keeps each application in a JSON file.
package adapter

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// store implements ports.ApplicationStore for one process.
type store struct {
	folder string
	mutex  sync.Mutex
}

var _ ports.ApplicationStore = (*store)(nil)

type file struct {
	Resource ports.Resource
	Policy   application.Policy
}

func (s *store) path(key ports.Key) string {
	return filepath.Join(s.folder, url.QueryEscape(key.String())+".json")
}

func (s *store) Get(_ context.Context, key ports.Key) (ports.Resource, application.Policy, bool, error) {
	var f file
	text, err := os.ReadFile(s.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return f.Resource, f.Policy, false, nil
	}
	// Any other error must not read as absence.
	if err == nil {
		err = json.Unmarshal(text, &f)
	}
	return f.Resource, f.Policy, err == nil, err
}

func (s *store) Verify(ctx context.Context, resource ports.Resource) error {
	current, _, _, err := s.Get(ctx, resource.Key)
	if err == nil && current.Version != resource.Version {
		return fmt.Errorf("%w: %s has changed or gone", plan.ErrConflict, resource.Key)
	}
	return err
}

func (s *store) SaveStatus(ctx context.Context, resource ports.Resource, status lifecycle.Status) (string, error) {
	return s.update(ctx, resource, func(f *file) { f.Resource.Status = status })
}

func (s *store) SetFinalizer(ctx context.Context, resource ports.Resource, present bool) (string, error) {
	return s.update(ctx, resource, func(f *file) { f.Policy.Finalizer = present })
}

func (s *store) Delete(ctx context.Context, resource ports.Resource) error {
	current, _, _, err := s.Get(ctx, resource.Key)
	if err == nil && current.UID == resource.UID {
		_, err = s.update(ctx, current, func(f *file) { f.Policy.Deleting = true })
	}
	return err
}

func (s *store) create(key ports.Key, policy application.Policy) error {
	policy.Generation = 1
	return s.write(&file{ports.Resource{Kind: lifecycle.Application, Key: key, UID: rand.Text()}, policy})
}

// update changes an application only if it is still as the caller read it.
func (s *store) update(ctx context.Context, resource ports.Resource, change func(*file)) (version string, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var f file
	if err = s.Verify(ctx, resource); err == nil {
		f.Resource, f.Policy, _, err = s.Get(ctx, resource.Key)
	}
	if err != nil {
		return "", err
	}
	change(&f)
	err = s.write(&f)
	return f.Resource.Version, err
}

func (s *store) write(f *file) error {
	f.Resource.Version, f.Resource.Generation = rand.Text(), f.Policy.Generation
	path := s.path(f.Resource.Key)
	if f.Policy.Deleting && !f.Policy.Finalizer {
		return os.Remove(path)
	}
	text, err := json.Marshal(f)
	if err == nil {
		err = os.WriteFile(path+".new", text, 0o600)
	}
	if err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
