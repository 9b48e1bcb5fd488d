package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// playNodes does what pods would: it runs unpack Jobs, makes Deployments available and answers on
// their Services. What fails is tried again on the next round.
func (c *Cluster) playNodes(ctx context.Context) {
	done := map[string]bool{}
	once := func(uid types.UID, generation int64, step func() error) {
		if key := fmt.Sprint(uid, generation); !done[key] {
			err := step()
			done[key] = err == nil
			if err != nil {
				c.log.Print(err)
			}
		}
	}
	for ; ctx.Err() == nil; time.Sleep(400 * time.Millisecond) {
		for _, job := range typed[batchv1.Job](c, "Job") {
			once(job.UID, 0, func() error { return c.unpack(ctx, job) })
		}
		for _, d := range typed[appsv1.Deployment](c, "Deployment") {
			once(d.UID, d.Generation, func() error { return c.rollOut(ctx, d) })
		}
		for _, s := range typed[corev1.Service](c, "Service") {
			for _, port := range s.Spec.Ports {
				// OLM names its ports by their numbers.
				if port.Name == fmt.Sprint(port.Port) && c.certificateOf(s) != nil {
					once(s.UID, int64(port.Port), func() error { return c.answer(ctx, s, port) })
				}
			}
		}
	}
}

// unpack runs the command of OLM's unpack Job, on the bundle's image or the folder that stands for it.
func (c *Cluster) unpack(ctx context.Context, job *batchv1.Job) error {
	var image string
	for _, env := range job.Spec.Template.Spec.Containers[0].Env {
		if env.Name == "CONTAINER_IMAGE" {
			image = env.Value
		}
	}
	dir, ok := c.images.Load(image)
	if !ok {
		dir = c.path("image-" + string(job.UID))
		if err := pull(image, fmt.Sprint(dir)); err != nil {
			return fmt.Errorf("job %s pulls %s: %w", job.Name, image, err)
		}
	}
	_, err := c.opm(ctx, "alpha", "bundle", "extract", "-z", "-m", fmt.Sprint(dir, "/"), "-n", job.Namespace, "-c",
		job.Name, "-k", c.path("kubeconfig"))
	if err != nil {
		return err
	}
	now := metav1.Now()
	job.Status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1, Conditions: []batchv1.JobCondition{
		{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue},
		{Type: batchv1.JobComplete, Status: corev1.ConditionTrue},
	}}
	_, err = c.Kube.BatchV1().Jobs(job.Namespace).UpdateStatus(ctx, job, metav1.UpdateOptions{})
	return err
}

// pull shares no code with olmlabel, so that it can judge the images.
func pull(image, dir string) error {
	ref, err := name.ParseReference(image)
	if err != nil {
		return err
	}
	img, err := remote.Image(ref)
	if err != nil {
		return err
	}
	untar := exec.Command("tar", "-x", "-C", dir)
	untar.Stdin = mutate.Extract(img)
	return errors.Join(os.MkdirAll(dir, 0o700), untar.Run())
}

func (c *Cluster) rollOut(ctx context.Context, d *appsv1.Deployment) error {
	n := *d.Spec.Replicas
	d.Status = appsv1.DeploymentStatus{
		ObservedGeneration: d.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n,
		Conditions: []appsv1.DeploymentCondition{{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue}},
	}
	_, err := c.Kube.AppsV1().Deployments(d.Namespace).UpdateStatus(ctx, d, metav1.UpdateOptions{})
	return err
}
