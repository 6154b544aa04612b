//go:build cluster

package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

const auditLog = "audit.log"

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: None, users: [` + adminName + `, "system:apiserver", "system:anonymous"]}
- {level: Metadata}
`

// Request is one answered API request. Resource is empty for discovery and other plain paths.
type Request struct {
	Verb, Group, Resource, Subresource, Namespace, Name, URI string
	Code                                                     int
}

func (r Request) String() string { return fmt.Sprintf("%s %s: %d", r.Verb, r.URI, r.Code) }

// Requests is a list of requests, in the order in which they were answered.
type Requests []Request

// Requests returns all that an identity other than Admin has asked so far, from the audit log.
// A watch counts once, when it starts. An entry can trail its answer by a moment.
func (c *Cluster) Requests(t TB, who Identity) Requests {
	t.Helper()
	if who.Name == adminName {
		t.Fatalf("the requests of %s are not recorded", adminName)
	}
	content, err := os.ReadFile(c.file(auditLog))
	must(t, err, "read the audit log")
	var requests Requests
	name := fmt.Appendf(nil, `"username":%q`, who.Name)
	for line := range bytes.Lines(content) {
		if !bytes.HasSuffix(line, []byte("\n")) || !bytes.Contains(line, name) {
			continue
		}
		var entry struct {
			Stage, Verb, RequestURI string
			ObjectRef               struct{ APIGroup, Resource, Subresource, Namespace, Name string }
			ResponseStatus          struct{ Code int }
		}
		must(t, json.Unmarshal(line, &entry), "parse the audit log")
		if entry.Verb == "watch" && entry.Stage != "ResponseStarted" {
			continue
		}
		object := entry.ObjectRef
		requests = append(requests, Request{
			Verb: entry.Verb, URI: entry.RequestURI, Code: entry.ResponseStatus.Code, Group: object.APIGroup,
			Resource: object.Resource, Subresource: object.Subresource, Namespace: object.Namespace, Name: object.Name,
		})
	}
	return requests
}

// Where keeps the requests for which keep is true.
func (rs Requests) Where(keep func(Request) bool) Requests {
	return slices.DeleteFunc(slices.Clone(rs), func(r Request) bool { return !keep(r) })
}

// In keeps the requests that name a namespace.
func (rs Requests) In(namespace string) Requests {
	return rs.Where(func(r Request) bool { return r.Namespace == namespace })
}

// Writes keeps the attempts to change something other than events, refused ones too.
func (rs Requests) Writes() Requests {
	return rs.Where(func(r Request) bool {
		return r.Resource != "events" && slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, r.Verb)
	})
}

func (rs Requests) String() string {
	var text strings.Builder
	for _, r := range rs {
		fmt.Fprintln(&text, r)
	}
	return text.String()
}
