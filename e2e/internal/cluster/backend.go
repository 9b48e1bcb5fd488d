package cluster

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Called reports whether the API server has reached a path of a Service, with OLM's certificate.
func (c *Cluster) Called(namespace, service, path string) bool {
	_, ok := c.calls.Load(namespace + "/" + service + path)
	return ok
}

// certificateOf returns the Secret that OLM made for a Service, or nil.
func (c *Cluster) certificateOf(s *corev1.Service) *corev1.Secret {
	var secret corev1.Secret
	item, found, _ := c.stores["Secret"].GetByKey(s.Namespace + "/" + s.Name + "-cert")
	if !found ||
		runtime.DefaultUnstructuredConverter.FromUnstructured(item.(*unstructured.Unstructured).Object, &secret) != nil {
		return nil
	}
	return &secret
}

// answer serves one port of a Service as the operator would. The Service's address is on loopback.
func (c *Cluster) answer(ctx context.Context, s *corev1.Service, port corev1.ServicePort) error {
	// An APIService is available only if its Service has an endpoint. Nothing dials this address, which
	// is reserved for documentation: Kubernetes refuses a loopback one here.
	_, err := c.Kube.DiscoveryV1().EndpointSlices(s.Namespace).Create(ctx, &discoveryv1.EndpointSlice{
		ObjectMeta: metav1.ObjectMeta{
			Name:   fmt.Sprint(s.Name, "-", port.Port),
			Labels: map[string]string{discoveryv1.LabelServiceName: s.Name},
		},
		AddressType: discoveryv1.AddressTypeIPv4,
		Endpoints:   []discoveryv1.Endpoint{{Addresses: []string{"192.0.2.1"}}},
		Ports:       []discoveryv1.EndpointPort{{Name: &port.Name, Port: &port.Port}},
	}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	listener, err := tls.Listen("tcp", net.JoinHostPort(s.Spec.ClusterIP, fmt.Sprint(port.Port)), &tls.Config{
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			secret := c.certificateOf(s)
			if secret == nil {
				return nil, errors.New("the certificate is gone")
			}
			pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
			return &pair, err
		},
	})
	if err != nil {
		return err
	}
	server := &http.Server{
		ErrorLog:          c.log,
		ReadHeaderTimeout: time.Minute,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			c.calls.Store(s.Namespace+"/"+s.Name+r.URL.Path, true)
			w.Header().Set("Content-Type", "application/json")
			reply := c.discover
			if r.Method == http.MethodPost {
				reply = agree
			}
			if err := reply(w, r); err != nil {
				http.Error(w, err.Error(), http.StatusNotFound)
			}
		}),
	}
	context.AfterFunc(ctx, func() { c.log.Print("closing a backend: ", server.Close()) })
	c.running.Go(func() { c.log.Print(server.Serve(listener)) })
	return nil
}

// discover lists the kinds of an owned APIService, which OLM waits for.
func (c *Cluster) discover(w http.ResponseWriter, r *http.Request) error {
	groupVersion := strings.TrimPrefix(r.URL.Path, "/apis/")
	for _, csv := range typed[v1alpha1.ClusterServiceVersion](c, "ClusterServiceVersion") {
		for _, api := range csv.Spec.APIServiceDefinitions.Owned {
			if api.Group+"/"+api.Version == groupVersion {
				return json.NewEncoder(w).Encode(metav1.APIResourceList{
					TypeMeta:     metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"},
					GroupVersion: groupVersion,
					APIResources: []metav1.APIResource{{Name: api.Name, Kind: api.Kind, Verbs: []string{"get"}}},
				})
			}
		}
	}
	return errors.New("no such API")
}

// review is both an AdmissionReview and a ConversionReview.
type review struct {
	metav1.TypeMeta
	Request struct {
		UID               string
		DesiredAPIVersion string
		Objects           []unstructured.Unstructured
	} `json:"request,omitzero"`
	Response struct {
		UID              string                       `json:"uid"`
		Allowed          bool                         `json:"allowed"`
		Result           metav1.Status                `json:"result"`
		ConvertedObjects []*unstructured.Unstructured `json:"convertedObjects,omitempty"`
	} `json:"response"`
}

// agree admits any object, and converts one by changing its version.
func agree(w http.ResponseWriter, r *http.Request) error {
	var in, out review
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
		return err
	}
	out.TypeMeta = in.TypeMeta
	out.Response.UID = in.Request.UID
	out.Response.Allowed = true
	out.Response.Result.Status = metav1.StatusSuccess
	for _, o := range in.Request.Objects {
		o.SetAPIVersion(in.Request.DesiredAPIVersion)
		out.Response.ConvertedObjects = append(out.Response.ConvertedObjects, &o)
	}
	return json.NewEncoder(w).Encode(out)
}
