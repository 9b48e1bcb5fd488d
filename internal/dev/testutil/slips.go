package testutil

import (
	"fmt"
	"testing"
)

var slipsInAContainer = []string{
	"volumeMounts: [{name: cache, mountPath: /cache}]",
	"imagePullPolicy: always",
	"ports: [{containerPort: 70000}]",
	"ports: [{containerPort: 80, protocol: tcp}]",
	"ports: [{containerPort: 80, name: webhook-server-1}]",
	"ports: [{containerPort: 80, name: a}, {containerPort: 81, name: a}]",
	"ports: [{containerPort: 80, name: a}, {containerPort: 80, name: b}]",
	"env: [{name: a=b}]",
	"env: [{name: A, value: b}, {name: A, value: c}]",
	"env: [{name: A, valueFrom: {}}]",
	"env: [{name: A, value: b, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]",
	"env: [{name: A, valueFrom: {fieldRef: {fieldPath: spec.name}}}]",
	"resources: {limits: {mem: 1Gi}}",
	"resources: {requests: {mem: 1Gi}}",
	"resources: {requests: {cpu: 2}, limits: {cpu: 1}}",
	"livenessProbe: {periodSeconds: 5}",
	"livenessProbe: {tcpSocket: {port: 80}, successThreshold: 2}",
	"readinessProbe: {httpGet: {port: '80'}}",
	"readinessProbe: {httpGet: {port: 80, scheme: https}}",
	"startupProbe: {tcpSocket: {port: 0}}",
	"securityContext: {privileged: true, allowPrivilegeEscalation: false}",
	"securityContext: {seccompProfile: {type: runtime/default}}",
	"volumeMounts: [{name: webhook-cert}]",
	"volumeMounts: [{name: webhook-cert, mountPath: /a}, {name: apiservice-cert, mountPath: /a}]",
}

var slipsInAPod = []string{
	"restartPolicy: Never",
	"activeDeadlineSeconds: 5",
	"dnsPolicy: Cluster",
	"nodeSelector: {a: b c}",
	"securityContext: {seccompProfile: {type: Default}}",
	"tolerations: [{key: a, operator: Exists, value: b}]",
	"tolerations: [{value: b}]",
	"tolerations: [{key: a, effect: NoStart}]",
	"volumes: [{name: a.yaml, emptyDir: {}}]",
	"volumes: [{name: a, emptyDir: {}}, {name: a, emptyDir: {}}]",
	"volumes: [{name: a, emptyDir: {}, secret: {secretName: a}}]",
	"volumes: [{name: a, configMap: {}}]",
	"volumes: [{name: a, secret: {}}]",
	"volumes: [{name: a, secret: {secretName: a, defaultMode: 644}}]",
	"initContainers: [{name: lamp, image: a}]",
	"initContainers: [{name: Setup, image: a}]",
	"initContainers: [{name: setup}]",
	"initContainers: [{name: setup, image: a, readinessProbe: {tcpSocket: {port: 80}}}]",
}

var slipsInADeployment = []string{
	"replicas: -1",
	"strategy: {type: Rolling}",
	"strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}",
	"strategy: {rollingUpdate: {maxSurge: '1'}}",
}

var slipsInASchema = []string{
	"{description: It has no type}",
	"{type: array}",
	"{type: integer, default: five}",
	"{type: integer, x-kubernetes-validations: [{rule: self => 0}]}",
	"{type: string, pattern: '(?!a)'}",
	"{type: array, items: {type: string}, uniqueItems: true}",
	"{type: object, properties: {a: {type: string}}, x-kubernetes-validations: [{rule: self.a > 1}]}",
}

var slipsInAnObject = map[[2]string][]string{
	{"v1", "Service"}: {
		"spec: {}",
		"spec: {type: Internal, ports: [{port: 80}]}",
		"spec: {selector: {a: b c}, ports: [{port: 80}]}",
		"spec: {ports: [{name: a, port: 80}, {port: 81}]}",
		"spec: {ports: [{name: A, port: 80}]}",
		"spec: {ports: [{name: a, port: 80}, {name: a, port: 81}]}",
		"spec: {ports: [{name: a, port: 80}, {name: b, port: 80}]}",
		"spec: {ports: [{port: 0}]}",
		"spec: {ports: [{port: 80, protocol: HTTP}]}",
		"spec: {ports: [{port: 80, targetPort: '80'}]}",
		"spec: {ports: [{port: 80, nodePort: 30080}]}",
	},
	{"v1", "ConfigMap"}: {
		"data: {a/b: c}",
		"binaryData: {a b: Yw==}",
	},
	{"v1", "Secret"}: {
		"stringData: {a/b: c}",
		"type: kubernetes.io/tls",
		"type: kubernetes.io/dockerconfigjson",
		"type: kubernetes.io/ssh-auth",
		"type: kubernetes.io/service-account-token",
	},
	{"policy/v1", "PodDisruptionBudget"}: {
		"spec: {minAvailable: 1, maxUnavailable: 1}",
		"spec: {minAvailable: '1'}",
		"spec: {selector: {matchExpressions: [{key: a, operator: In}]}}",
	},
	{"scheduling.k8s.io/v1", "PriorityClass"}: {
		"value: 2000000000",
	},
	{"networking.k8s.io/v1", "NetworkPolicy"}: {
		"spec: {ingress: all}",
	},
	{"rbac.authorization.k8s.io/v1", "ClusterRole"}: {
		"aggregationRule: {}",
	},
	{"rbac.authorization.k8s.io/v1", "RoleBinding"}: {
		"roleRef: {kind: Group, name: a}",
		"roleRef: {kind: ClusterRole}",
		"roleRef: {kind: ClusterRole, name: a/b}",
		"roleRef: {apiGroup: apps, kind: ClusterRole, name: view}",
		"roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: Account, name: a}]",
		"roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User}]",
		"roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: a, apiGroup: apps}]",
		"roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: A}]",
		"roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: a, apiGroup: apps}]",
	},
	{"rbac.authorization.k8s.io/v1", "ClusterRoleBinding"}: {
		"roleRef: {kind: Role, name: a}",
		"roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: a}]",
	},
}

// Slips returns lamps that have one slip each, by that slip. The API server refuses an object of each.
func Slips(t testing.TB) map[string]Tree {
	lamp := Lamp()
	out := map[string]Tree{}
	add := func(slips []string, old, format string) {
		for _, slip := range slips {
			out[slip] = lamp.Replacing(t, old, fmt.Sprintf(format, slip, old))
		}
	}
	add(slipsInAContainer, "image: example.com/lamp", "%s, %s")
	add(slipsInAPod, "containers:", "%s\n              %s")
	add(slipsInADeployment, "selector:", "%s\n          %s")
	add(slipsInASchema, "watts:", "slip: %s\n              %s")
	add([]string{"targetPort: '9443'"}, "sideEffects:", "%s\n    %s")
	for kind, slips := range slipsInAnObject {
		for _, slip := range slips {
			text := fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: extra}, %s}", kind[0], kind[1], slip)
			out[kind[1]+" "+slip] = lamp.With(text)
		}
	}
	return out
}
