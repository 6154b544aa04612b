//go:build cluster

package processnode

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

const clusterDomain = "cluster.local"

// record is what the cluster's DNS would answer.
type record struct{ name, ip string }

func serviceName(namespace, service string) string {
	return service + "." + namespace + ".svc." + clusterDomain
}

func (p *pod) hostname() string {
	name := cmp.Or(p.spec().Hostname, p.name)
	return strings.TrimRight(name[:min(len(name), 63)], "-.")
}

func (p *pod) hostsPath() string { return filepath.Join(p.folder, "hosts") }

// publishNames brings every pod's hosts file up to date.
func (n *Node) publishNames() {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	records := []record{{serviceName("default", "kubernetes"), hostIP}}
	for _, object := range n.services.List() {
		for _, p := range n.pods {
			records = append(records, p.records(object.(*corev1.Service))...)
		}
	}
	slices.SortFunc(records, func(a, b record) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.ip, b.ip)) })
	for _, p := range n.pods {
		if !p.ended() {
			warn(p, "write the hosts file", p.writeHosts(records))
		}
	}
}

// records returns the names under which a Service leads to this pod.
func (p *pod) records(service *corev1.Service) []record {
	selected := service.Namespace == p.namespace && len(service.Spec.Selector) > 0 &&
		labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(p.object.Load().Labels))
	serves := service.Spec.PublishNotReadyAddresses || p.ready() && p.wanted.Err() == nil
	if !selected || !serves || p.ended() {
		return nil
	}
	name := serviceName(service.Namespace, service.Name)
	records := []record{{name, p.ip}}
	if p.spec().Subdomain == service.Name {
		records = append(records, record{p.hostname() + "." + name, p.ip})
	}
	return records
}

func (p *pod) writeHosts(records []record) error {
	spec := p.spec()
	searches := []string{p.namespace + ".svc." + clusterDomain, "svc." + clusterDomain, clusterDomain}
	if spec.DNSConfig != nil {
		searches = append(searches, spec.DNSConfig.Searches...)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s localhost\n%s ", hostIP, p.ip)
	if spec.Subdomain != "" {
		fmt.Fprintf(&text, "%s.%s ", p.hostname(), serviceName(p.namespace, spec.Subdomain))
	}
	fmt.Fprintln(&text, p.hostname())
	for _, alias := range spec.HostAliases {
		fmt.Fprintln(&text, alias.IP, strings.Join(alias.Hostnames, " "))
	}
	for _, r := range records {
		// A hosts file has no search list, so it needs every short form.
		fmt.Fprint(&text, r.ip, " ", r.name)
		for _, domain := range searches {
			if short, found := strings.CutSuffix(r.name, "."+domain); found {
				fmt.Fprint(&text, " ", short)
			}
		}
		fmt.Fprintln(&text)
	}
	return p.overwriteHosts(text.String())
}

// overwriteHosts writes in place, because a bind mount keeps the old file, and pads instead of
// truncating, so that a reader never finds the file empty.
func (p *pod) overwriteHosts(content string) error {
	content += strings.Repeat("\n", max(0, len(p.hosts)-len(content)))
	if content == p.hosts {
		return nil
	}
	if err := os.MkdirAll(p.folder, 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(p.hostsPath(), os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	p.hosts = content
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
