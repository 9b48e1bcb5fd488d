# Written by olmlabel, which needs it to undo its last run. Commit it; do not edit it.
# If it conflicts in a merge, leave both sides in it, and run "olmlabel expand".
csv: backup.v1.0.0
edits:
- {file: manifests/backup-schedule_v1_configmap.yaml, kind: ConfigMap, name: backup-schedule, path: metadata.labels, added: {example.com/team: payments}, was: " {}"}
- {file: manifests/backup.clusterserviceversion.yaml, kind: ClusterServiceVersion, name: backup.v1.0.0, path: metadata.labels, added: {example.com/team: payments}, created: 1}
- {file: manifests/backup.clusterserviceversion.yaml, kind: ClusterServiceVersion, name: backup.v1.0.0, deployment: backup-operator, path: spec.install.spec.deployments.0.label, added: {example.com/team: payments}, created: 1}
- {file: manifests/backup.clusterserviceversion.yaml, kind: ClusterServiceVersion, name: backup.v1.0.0, deployment: backup-operator, path: spec.install.spec.deployments.0.spec.template.metadata.labels, added: {example.com/team: payments}, unshared: true}
formatVersion: 4
options: {labels: {example.com/team: payments}, pods: true}
standIns:
- {file: manifests/olmlabel_backup-worker_1-serviceaccount.yaml, fingerprint: "sha256:c8f83723c6f05e363587e2555f7d0eed6d475a752c7f50041f55464db3b61775", digest: pnjjicnc}
- {file: manifests/olmlabel_backup-operator_2-role.yaml, fingerprint: "sha256:ff9184959d1d7ced574a09abdc4e63bab140c17b3b55365f7d94a2f26a2e1fc3", digest: goehgidi}
- {file: manifests/olmlabel_backup-operator_3-rolebinding.yaml, fingerprint: "sha256:a5b40db715b54cafd6a0669b3029f41e35f209b54e8234762bf752d2e6ed593f", digest: opakmege}
- {file: manifests/olmlabel_backup-worker_2-role.yaml, fingerprint: "sha256:a9f389872e357e740a06047b5430bfc598d9db5260b06d6d6f68db842a9cbf10", digest: ehokibdh}
- {file: manifests/olmlabel_backup-worker_3-rolebinding.yaml, fingerprint: "sha256:80453d5da83bbdcca5186ea65b1cf1d7c9bb794d9a88ad676616150b0e04feb3", digest: llamipgj}
