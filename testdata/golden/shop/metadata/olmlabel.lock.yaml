# Written by olmlabel, which needs it to undo its last run. Commit it; do not edit it.
# If it conflicts in a merge, leave both sides in it, and run "olmlabel expand".
csv: shop.v1.0.0
edits:
- {file: manifests/shop-metrics_v1_service.yaml, kind: Service, name: shop-metrics, path: metadata.labels, added: {app.kubernetes.io/version: "1.0.0", example.com/team: payments}}
- {file: manifests/shop.clusterserviceversion.yaml, kind: ClusterServiceVersion, name: shop.v1.0.0, path: metadata.labels, added: {app.kubernetes.io/part-of: shop, app.kubernetes.io/version: "1.0.0", example.com/team: payments}, created: 1}
- {file: manifests/shop.clusterserviceversion.yaml, kind: ClusterServiceVersion, name: shop.v1.0.0, deployment: shop-manager, path: spec.install.spec.deployments.0.label, added: {app.kubernetes.io/part-of: shop, app.kubernetes.io/version: "1.0.0", example.com/team: payments}}
- {file: manifests/shop.clusterserviceversion.yaml, kind: ClusterServiceVersion, name: shop.v1.0.0, deployment: shop-manager, path: spec.install.spec.deployments.0.spec.template.metadata.labels, added: {sidecar.istio.io/inject: "false"}}
- {file: manifests/shop.clusterserviceversion.yaml, kind: ClusterServiceVersion, name: shop.v1.0.0, deployment: shop-reports, path: spec.install.spec.deployments.1.label, added: {app.kubernetes.io/component: reports, app.kubernetes.io/part-of: shop, app.kubernetes.io/version: "1.0.0", example.com/team: payments}, created: 1}
- {file: manifests/shop.example.com_carts.yaml, kind: CustomResourceDefinition, name: carts.shop.example.com, path: metadata.labels, added: {app.kubernetes.io/part-of: shop, app.kubernetes.io/version: "1.0.0", example.com/team: payments}, created: 1}
formatVersion: 4
options: {labels: {example.com/team: payments}, namespace: shop-system}
standIns:
- {file: manifests/olmlabel_shop-migrator_1-serviceaccount.yaml, fingerprint: "sha256:452d49398bb1bbdb68fc05d3afac0d86f52eb607d59d832fb2c05e7af9a5ef1e", versionless: iglabpddoadiocidgplellhbiiaglmno, versionAt: [172], digest: bkecefje}
- {file: manifests/olmlabel_shop-manager_2-role.yaml, fingerprint: "sha256:148f8d4fca112695eebc10b2b2c5808c2c5e3ff4367d7f25df1eb4332df75741", versionless: dmmkjcaglkchaeicoilnnndboghcgpnm, versionAt: [193], digest: cjmopnof}
- {file: manifests/olmlabel_shop-manager_3-rolebinding.yaml, fingerprint: "sha256:f3364a0264d6b6fd0aea67850c2967d99c7b6a1e75720f32d05d60b07d57503e", versionless: mffleildjlgdblkgkmoanmohclaipefd, versionAt: [200], digest: endeialc}
- {file: manifests/olmlabel_shop-migrator_2-role.yaml, fingerprint: "sha256:615acd574df650126bd28a022dce0b8067719f813bf8bf08546e97144e3da5ad", versionless: ablmpmaimjpcianeifobhfllefemibem, versionAt: [188], digest: kkdafkoa}
- {file: manifests/olmlabel_shop-migrator_3-rolebinding.yaml, fingerprint: "sha256:4ff705e8f75f0b4062bce1d973e899f3af4ee7809b70c03369ddd3fa0f6c3adf", versionless: cgneffadccjeblkhdcbmlbblfifaoejf, versionAt: [195], digest: bdemomok}
- {file: manifests/olmlabel_shop-manager_4-clusterrole.yaml, fingerprint: "sha256:4de09ec0a021d1f87b99a4d60a1690dbf6c2aa15cd5a33e9618761b4c08511da", versionless: ogahgbbgiolppmlfpdlaopmjejmpfmpk, versionAt: [195], digest: odejnlia}
- {file: manifests/olmlabel_shop-manager_5-clusterrolebinding.yaml, fingerprint: "sha256:52c5a904e1678e355251b9f74db7eb135a67e52b9aecec1bcdcaad81fbb33992", versionless: kfglhiheicnabgdpihijicpnnlmdjhll, versionAt: [202], digest: aalkhklm}
- {file: manifests/olmlabel_shop-reports_4-clusterrole.yaml, fingerprint: "sha256:62ed9a50d95c5718eedd5186eb8ddabced9246bffcc65b3e800500f878e12041", versionless: onmjlcjcjihhokecfdelaifmalcehlmp, versionAt: [192], digest: bnlkdhnp}
- {file: manifests/olmlabel_shop-reports_5-clusterrolebinding.yaml, fingerprint: "sha256:54df0de254f294e3f78c4f92e10bf693f624730d846f121698ddb9fc64a4ae3b", versionless: akbjkjhepjldlanpigbholjjmdkncckc, versionAt: [199], digest: kcpkinfo}
- {file: manifests/olmlabel_shop-manager-service_6-service.yaml, fingerprint: "sha256:a6bf5e8a53449f8446502c302e92be1be29169301778fdacf213e143f0f72175", versionless: alohacabfnlkdindcbdnpnihoijocogc, versionAt: [165], digest: lakfdclm}
- {file: manifests/olmlabel_shop-manager-auth-delegator_5-clusterrolebinding.yaml, fingerprint: "sha256:a0cf3defa1829dce88a9fcc05f40215cffd8d91c6a2b48bff8a7da6b90a053d2", versionless: hmkofhfbpajlocepjaoalckojckmgahl, versionAt: [202], digest: nbmlidhe}
- {file: manifests/olmlabel_shop-reports-service_6-service.yaml, fingerprint: "sha256:8071a6b08f4fe7d2be22f3c0d6c3e4117655d6864fa7f42a821aa11ce134f922", versionless: oappaafnaofodofnepmfjnglfcjkoeha, versionAt: [162], digest: fffngpgh}
- {file: manifests/olmlabel_shop-reports-auth-delegator_5-clusterrolebinding.yaml, fingerprint: "sha256:a28bc524a9513efa4f3e85f1ca14a4303bcd91a8db9a469fe8023487392bfbd7", versionless: hnocnhmpmafanfhaonlaplhlpehonenb, versionAt: [199], digest: gpimkedn}
version:
- "1.0.0"
