# Written by olmlabel, which needs it to undo its last run. Commit it; do not edit it.
csv: shop.v1.0.0
edits:
- added:
    app.kubernetes.io/version: 1.0.0
    example.com/team: payments
  file: manifests/shop-metrics_v1_service.yaml
  kind: Service
  name: shop-metrics
  path: metadata.labels
- added:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: 1.0.0
    example.com/team: payments
  created: 1
  file: manifests/shop.clusterserviceversion.yaml
  kind: ClusterServiceVersion
  name: shop.v1.0.0
  path: metadata.labels
- added:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: 1.0.0
    example.com/team: payments
  deployment: shop-manager
  file: manifests/shop.clusterserviceversion.yaml
  kind: ClusterServiceVersion
  name: shop.v1.0.0
  path: spec.install.spec.deployments.0.label
- added:
    sidecar.istio.io/inject: "false"
  deployment: shop-manager
  file: manifests/shop.clusterserviceversion.yaml
  kind: ClusterServiceVersion
  name: shop.v1.0.0
  path: spec.install.spec.deployments.0.spec.template.metadata.labels
- added:
    app.kubernetes.io/component: reports
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: 1.0.0
    example.com/team: payments
  created: 1
  deployment: shop-reports
  file: manifests/shop.clusterserviceversion.yaml
  kind: ClusterServiceVersion
  name: shop.v1.0.0
  path: spec.install.spec.deployments.1.label
- added:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: 1.0.0
    example.com/team: payments
  created: 1
  file: manifests/shop.example.com_carts.yaml
  kind: CustomResourceDefinition
  name: carts.shop.example.com
  path: metadata.labels
formatVersion: 1
options:
  labels:
    example.com/team: payments
  namespace: shop-system
standIns:
- file: manifests/olmlabel_shop-migrator_1-serviceaccount.yaml
  fingerprint: sha256:452d49398bb1bbdb68fc05d3afac0d86f52eb607d59d832fb2c05e7af9a5ef1e
- file: manifests/olmlabel_shop-manager_2-role.yaml
  fingerprint: sha256:148f8d4fca112695eebc10b2b2c5808c2c5e3ff4367d7f25df1eb4332df75741
- file: manifests/olmlabel_shop-manager_3-rolebinding.yaml
  fingerprint: sha256:993988a62f25abd965edb37558c28865a9659e8d905ca2e487ad76ab00bf3036
- file: manifests/olmlabel_shop-migrator_2-role.yaml
  fingerprint: sha256:615acd574df650126bd28a022dce0b8067719f813bf8bf08546e97144e3da5ad
- file: manifests/olmlabel_shop-migrator_3-rolebinding.yaml
  fingerprint: sha256:53a2ff5231a7a60584e9da5334c1daec857bfff2049375dba590cb2c2a3fdbb0
- file: manifests/olmlabel_shop-manager_4-clusterrole.yaml
  fingerprint: sha256:4de09ec0a021d1f87b99a4d60a1690dbf6c2aa15cd5a33e9618761b4c08511da
- file: manifests/olmlabel_shop-manager_5-clusterrolebinding.yaml
  fingerprint: sha256:fb871459fd6be88eb9dbb478c600bca5175018152c152097271d0586fa28a48d
- file: manifests/olmlabel_shop-reports_4-clusterrole.yaml
  fingerprint: sha256:62ed9a50d95c5718eedd5186eb8ddabced9246bffcc65b3e800500f878e12041
- file: manifests/olmlabel_shop-reports_5-clusterrolebinding.yaml
  fingerprint: sha256:59e78a4953ade35901ac5af340d1c0df46385801a9e24f3d67888e471a75237e
- file: manifests/olmlabel_shop-manager-service_6-service.yaml
  fingerprint: sha256:a6bf5e8a53449f8446502c302e92be1be29169301778fdacf213e143f0f72175
- file: manifests/olmlabel_shop-manager-auth-delegator_5-clusterrolebinding.yaml
  fingerprint: sha256:fb871459fd6be88eb9dbb478c600bca5175018152c152097271d0586fa28a48d
- file: manifests/olmlabel_shop-reports-service_6-service.yaml
  fingerprint: sha256:8071a6b08f4fe7d2be22f3c0d6c3e4117655d6864fa7f42a821aa11ce134f922
- file: manifests/olmlabel_shop-reports-auth-delegator_5-clusterrolebinding.yaml
  fingerprint: sha256:59e78a4953ade35901ac5af340d1c0df46385801a9e24f3d67888e471a75237e
