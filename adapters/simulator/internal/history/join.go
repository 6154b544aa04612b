package history

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// joinSaved returns the listed attempts, each with the settings and executors that other answers give for it.
func (r *Reader) joinSaved() []*Attempt {
	o := owners{listed: map[string][]*Attempt{}, logged: map[string]bool{}, beside: map[string][]string{}}
	for _, attempt := range r.saved.attempts {
		o.listed[attempt.ID] = append(o.listed[attempt.ID], attempt)
	}
	for _, attempt := range r.attempts {
		o.logged[attempt.ID] = true
	}
	for _, e := range r.saved.environments {
		id := o.ofEnvironment(e)
		r.checkOwner(e.place, o, id)
		for _, attempt := range o.listed[id] {
			attempt.Settings, attempt.Profiles = e.settings, e.profiles
		}
		for _, key := range siblingKeys(e.file) {
			o.beside[key] = append(o.beside[key], id)
		}
	}
	for _, list := range r.saved.executors {
		id := o.ofExecutors(list)
		if r.checkOwner(list.place, o, id); len(o.listed[id]) > 0 && !list.giveTo(o.listed[id]) {
			r.found.Refuse("%s: these executors did not come while application %.80q ran; put them in a folder named by their application's ID", list.place, id)
		}
	}
	return r.saved.attempts
}

func (r *Reader) checkOwner(at place, o owners, id string) {
	switch {
	case len(o.listed[id]) > 0 || o.logged[id] && id != "":
	case len(o.listed) == 0 && len(o.logged) == 0:
		r.found.Refuse("%s: nothing says when its application ran; add the History Server's list of applications", at)
	case id == "":
		r.found.Refuse("%s: nothing says which application this belongs to; put it in a folder named by the application's ID", at)
	default:
		r.found.Refuse("%s: application %.80q is in no list of applications, so its end is unknown; save the list again", at, id)
	}
}

// owners finds out which application an answer is about.
type owners struct {
	listed map[string][]*Attempt
	logged map[string]bool
	// beside holds the IDs of the environments under each of their siblingKeys.
	beside map[string][]string
}

func (o owners) ofEnvironment(e *environment) string {
	return cmp.Or(e.settings["spark.app.id"], o.inPath(e.file), o.only())
}

func (o owners) ofExecutors(list *executorList) string {
	if list.follows != nil {
		return o.ofEnvironment(list.follows)
	}
	if id := o.inPath(list.file); id != "" {
		return id
	}
	for _, key := range siblingKeys(list.file) {
		if ids := o.beside[key]; len(ids) == 1 {
			return ids[0]
		}
	}
	return o.only()
}

func (o owners) only() (id string) {
	if len(o.listed) == 1 {
		for id = range o.listed {
			break
		}
	}
	return id
}

// inPath returns the longest known ID that a path holds between separators, in its last part that holds any.
func (o owners) inPath(path string) (id string) {
	for _, part := range slices.Backward(strings.Split(filepath.ToSlash(path), "/")) {
		isEdge := func(at int) bool { return at < 0 || at == len(part) || strings.IndexByte("-_. ", part[at]) >= 0 }
		for from := range len(part) {
			for to := len(part); to > from+len(id) && isEdge(from-1); to-- {
				if word := part[from:to]; isEdge(to) && (len(o.listed[word]) > 0 || o.logged[word]) {
					id = word
				}
			}
		}
		if id != "" {
			break
		}
	}
	return id
}

var endpoints = strings.NewReplacer("environment", "", "env", "", "allexecutors", "", "executors", "")

// siblingKeys returns what two answers about one application may share: a name but for the endpoint, or a folder.
func siblingKeys(file string) []string {
	return []string{filepath.Join(filepath.Dir(file), "*"+endpoints.Replace(filepath.Base(file))), filepath.Dir(file)}
}

// giveTo gives the executors to the attempt in which they came, and reports whether there is one.
func (l *executorList) giveTo(attempts []*Attempt) (given bool) {
	first := slices.MinFunc(l.byID, func(a, b identified) int { return a.Added.Compare(b.Added) }).Added
	var owner *Attempt
	for _, attempt := range attempts {
		if !attempt.Start.After(first) && (owner == nil || attempt.Start.After(owner.Start)) {
			owner = attempt
		}
	}
	for _, attempt := range attempts {
		if owner == nil || !attempt.Start.Equal(owner.Start) || !attempt.Unfinished && first.After(attempt.End) {
			continue
		}
		given, attempt.Executors = true, []Executor{}
		for _, each := range l.byID {
			if each.id != driverID {
				attempt.Executors = append(attempt.Executors, each.Executor)
			}
			if attempt.Unfinished {
				attempt.End = later(attempt.End, later(each.Added, each.Removed))
			}
		}
	}
	return given
}
