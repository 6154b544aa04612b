package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

// These flag values read the syntax. The simulator's options judge what they say.

// waitTargets is a repeatable [QUEUE:]STATISTIC=DURATION flag.
type waitTargets struct{ values *[]simulator.Target }

func (waitTargets) String() string { return "" }
func (waitTargets) Type() string   { return "stringArray" }

func (w waitTargets) Set(value string) error {
	name, limit, found := strings.Cut(value, "=")
	colon := strings.LastIndex(name, ":")
	if !found || colon == 0 || strings.Contains(limit, "=") {
		return errors.New("write one target as p95=10m or QUEUE:p95=10m, and repeat the flag for more")
	}
	wait, err := time.ParseDuration(limit)
	if err != nil {
		return fmt.Errorf("%q is not a duration; write it in s, m and h, as in 90s, 10m or 1h30m", limit)
	}
	*w.values = append(*w.values, simulator.Target{Queue: name[:max(0, colon)], Statistic: strings.ToLower(name[colon+1:]), Limit: wait})
	return nil
}

// prices is a repeatable flag of RESOURCE=PRICE pairs with commas between them.
type prices struct{ values *map[string]float64 }

func (prices) String() string { return "" }
func (prices) Type() string   { return "stringArray" }

func (p prices) Set(value string) error {
	if *p.values == nil {
		*p.values = map[string]float64{}
	}
	for pair := range strings.SplitSeq(value, ",") {
		resource, text, _ := strings.Cut(strings.TrimSpace(pair), "=")
		price, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return errors.New("write it as cpu=0.04,memory=0.005, with decimal points and no currency")
		}
		if _, repeated := (*p.values)[resource]; repeated {
			return fmt.Errorf("%s has two prices; keep one", resource)
		}
		(*p.values)[resource] = price
	}
	return nil
}

// percentage insists on the sign, since 1.3 could be 1.3%, 30% or 130%.
type percentage struct{ share *float64 }

func (percentage) String() string { return "" }
func (percentage) Type() string   { return "string" }

func (p percentage) Set(value string) error {
	number, signed := strings.CutSuffix(value, "%")
	percent, err := strconv.ParseFloat(number, 64)
	if !signed || err != nil {
		return errors.New("write it as a percentage, such as 30%")
	}
	*p.share = percent / 100
	return nil
}
