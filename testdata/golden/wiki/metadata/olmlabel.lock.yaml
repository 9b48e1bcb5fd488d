# Written by olmlabel, which needs it to undo its last run. Commit it; do not edit it.
csv: wiki.v1.0.0
edits:
- added:
    app.kubernetes.io/version: 1.0.0
    example.com/audited: "true"
    example.com/schema: "1.10"
    example.com/tier: control
  created: 1
  file: manifests/wiki-operator-service.yaml
  kind: Service
  name: wiki-operator-service
  path: metadata.labels
- added:
    app.kubernetes.io/version: 1.0.0
    example.com/audited: "true"
    example.com/schema: "1.10"
    example.com/tier: pages
  created: 1
  file: manifests/wiki-renderer.serviceaccount.json
  kind: ServiceAccount
  name: wiki-renderer
  path: metadata.labels
- added:
    app.kubernetes.io/version: 1.0.0
    example.com/audited: "true"
    example.com/schema: "1.10"
  file: manifests/wiki.clusterserviceversion.yaml
  kind: ClusterServiceVersion
  name: wiki.v1.0.0
  path: metadata.labels
- added:
    app.kubernetes.io/version: 1.0.0
    example.com/audited: "true"
    example.com/schema: "1.10"
  deployment: wiki-operator
  file: manifests/wiki.clusterserviceversion.yaml
  kind: ClusterServiceVersion
  name: wiki.v1.0.0
  path: spec.install.spec.deployments.0.label
- added:
    app.kubernetes.io/version: 1.0.0
    example.com/schema: "1.10"
    example.com/tier: control
  deployment: wiki-operator
  file: manifests/wiki.clusterserviceversion.yaml
  kind: ClusterServiceVersion
  name: wiki.v1.0.0
  path: spec.install.spec.deployments.0.spec.template.metadata.labels
formatVersion: 1
options:
  namespace: docs
  pods: true
standIns:
- file: manifests/olmlabel_wiki-indexer_1-serviceaccount.yaml
  fingerprint: sha256:e6e054948638a2933211a70341214fa2e0569712f01b25de93bac7fe16fa8612
- file: manifests/olmlabel_wiki-operator_2-role.yaml
  fingerprint: sha256:3b3e51fe2fac8fbb398d82b016d1f5c96f3568177401c0761e5b054aced9eca0
- file: manifests/olmlabel_wiki-operator_3-rolebinding.yaml
  fingerprint: sha256:90d5387ec6ed450349429e5be1211887278de3fd9ba2dff66c4ff4f6f111cf64
- file: manifests/olmlabel_wiki-operator_2-role_2.yaml
  fingerprint: sha256:9e7042545f779b57135ba7d126b28f716efb5ca22c4f799e635d8fe421df99e7
- file: manifests/olmlabel_wiki-operator_3-rolebinding_2.yaml
  fingerprint: sha256:6ed6b7301b403263593a4045f23e560142f4504be089fcb6a2c6f08b0ebd7394
- file: manifests/olmlabel_wiki-indexer_2-role.yaml
  fingerprint: sha256:fe6b1a7e32d04dcc7449ca427585b71e4fb73e3be6251d87439d1d4c401dc214
- file: manifests/olmlabel_wiki-indexer_3-rolebinding.yaml
  fingerprint: sha256:3afbbfe6ad3ec04284c0514ac6bec2170c9f617665567801bd10d5667ed12e75
- file: manifests/olmlabel_default_2-role.yaml
  fingerprint: sha256:fb5d08024f226fd353b04c3965f2b1e11b42ccedab855e679035d3bf1bf18f40
- file: manifests/olmlabel_default_3-rolebinding.yaml
  fingerprint: sha256:f9cc6c36e483037082ecdcc1855e453ddf3ae152338e95b55c4fdf760641c6f8
- file: manifests/olmlabel_wiki-renderer_2-role.yaml
  fingerprint: sha256:348963e0c2e8218f28bdbbd9e5ceead7f33c388f2dd1ed913f6fa522cd3d99b3
- file: manifests/olmlabel_wiki-renderer_3-rolebinding.yaml
  fingerprint: sha256:6b6fec58f047d0a82a9abd81689e34a8bab840d234976813a15d64e314931ba3
- file: manifests/olmlabel_wiki-operator_4-clusterrole.yaml
  fingerprint: sha256:2647b9714fde48efa5bd6db65839fcd7076d9c8a3afae14fb1d2e3f37d103f7d
- file: manifests/olmlabel_wiki-operator_5-clusterrolebinding.yaml
  fingerprint: sha256:6d2eea67015712c8375aeb8fd3b514909370aeeb01d5dd5fcd23d00bdb21f626
- file: manifests/olmlabel_wiki-operator-auth-delegator_5-clusterrolebinding.yaml
  fingerprint: sha256:6d2eea67015712c8375aeb8fd3b514909370aeeb01d5dd5fcd23d00bdb21f626
