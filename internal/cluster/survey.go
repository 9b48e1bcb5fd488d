package cluster

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/olm"
)

// Survey is what one OLM has on a cluster.
type Survey struct {
	olm.Inventory
	Target olm.Target
	// Err is why the inventory is empty. Unlisted holds the error for each kind that the account may not list.
	Err      error
	Unlisted map[string]error

	client  *Client
	byPlace map[olm.Place][]*olm.Live
	byKind  map[string][]*olm.Live
}

// Having returns the given OLMs that are installed on the cluster.
func (c *Client) Having(olms []olm.Target) (present []olm.Target, err error) {
	for _, t := range olms {
		r, err := c.Serves(t.Marks().Reads[0].GroupKind)
		if err != nil {
			return nil, err
		}
		if r != nil {
			present = append(present, t)
		}
	}
	return present, nil
}

// Survey lists the objects of some kinds that have an OLM's labels, and sorts them by operator.
func (c *Client) Survey(t olm.Target, kinds []string) *Survey {
	s := &Survey{Target: t, Unlisted: map[string]error{}, client: c, byPlace: map[olm.Place][]*olm.Live{}}
	s.byKind = map[string][]*olm.Live{}
	marks := t.Marks()
	var marked []*olm.Live
	for _, kind := range kinds {
		objects, err := c.List(marks.QueryFor(kind))
		if apierrors.IsForbidden(err) {
			s.Unlisted[kind] = err
		} else if err != nil {
			s.Err = err
			return s
		}
		s.byKind[kind] = objects
		marked = append(marked, objects...)
	}
	for _, u := range marked {
		place := olm.Place{Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName()}
		s.byPlace[place] = append(s.byPlace[place], u)
	}
	s.Inventory, s.Err = t.Inventory(c, marked)
	return s
}

// Find returns a predicted object, or several if its name is generated. It makes a request only if the survey did not
// list the object.
func (s *Survey) Find(o *olm.Object) ([]*olm.Live, error) {
	if o.Name == "" {
		isOthers := func(u *olm.Live) bool {
			return !o.GeneratesName(u) || !o.Selector.AsSelector().Matches(labels.Set(u.GetLabels()))
		}
		return slices.DeleteFunc(slices.Clone(s.byKind[o.Kind]), isOthers), s.Unlisted[o.Kind]
	}
	listed := s.byPlace[o.Place()]
	if len(listed) > 0 {
		return listed, nil
	}
	u, err := s.client.Get(schema.GroupKind{Group: o.ID().Group, Kind: o.Kind}, o.Namespace, o.Name)
	if u == nil {
		return nil, err
	}
	s.byPlace[o.Place()] = []*olm.Live{u}
	return s.byPlace[o.Place()], nil
}
