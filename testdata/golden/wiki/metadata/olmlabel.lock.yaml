# Written by olmlabel, which needs it to undo its last run. Commit it; do not edit it.
# If it conflicts in a merge, leave both sides in it, and run "olmlabel expand".
csv: wiki.v1.0.0
edits:
- {file: manifests/wiki-operator-service.yaml, kind: Service, name: wiki-operator-service, path: metadata.labels, added: {app.kubernetes.io/version: "1.0.0", example.com/audited: "true", example.com/schema: "1.10", example.com/tier: control}, created: 1}
- {file: manifests/wiki-renderer.serviceaccount.json, kind: ServiceAccount, name: wiki-renderer, path: metadata.labels, added: {app.kubernetes.io/version: "1.0.0", example.com/audited: "true", example.com/schema: "1.10", example.com/tier: pages}, created: 1}
- {file: manifests/wiki.clusterserviceversion.yaml, kind: ClusterServiceVersion, name: wiki.v1.0.0, path: metadata.labels, added: {app.kubernetes.io/version: "1.0.0", example.com/audited: "true", example.com/schema: "1.10"}}
- {file: manifests/wiki.clusterserviceversion.yaml, kind: ClusterServiceVersion, name: wiki.v1.0.0, deployment: wiki-operator, path: spec.install.spec.deployments.0.label, added: {app.kubernetes.io/version: "1.0.0", example.com/audited: "true", example.com/schema: "1.10"}}
- {file: manifests/wiki.clusterserviceversion.yaml, kind: ClusterServiceVersion, name: wiki.v1.0.0, deployment: wiki-operator, path: spec.install.spec.deployments.0.spec.template.metadata.labels, added: {app.kubernetes.io/version: "1.0.0", example.com/schema: "1.10", example.com/tier: control}}
formatVersion: 4
options: {namespace: docs, pods: true}
standIns:
- {file: manifests/olmlabel_wiki-indexer_1-serviceaccount.yaml, fingerprint: "sha256:e6e054948638a2933211a70341214fa2e0569712f01b25de93bac7fe16fa8612", versionless: lcecjcgnklnplmmbimdhkoglpmnpajfj, versionAt: [94], digest: dfakddgo}
- {file: manifests/olmlabel_wiki-operator_2-role.yaml, fingerprint: "sha256:3b3e51fe2fac8fbb398d82b016d1f5c96f3568177401c0761e5b054aced9eca0", versionless: djbfklnemhjiofllghelbmdnlnglajdj, versionAt: [110], digest: nfhhkbko}
- {file: manifests/olmlabel_wiki-operator_3-rolebinding.yaml, fingerprint: "sha256:0d3614ea6acc7cba5c726f550dde054c3435144fae0491098845f4b4f7635439", versionless: nekecgdjhakkknbdiekmdnpggfleaecd, versionAt: [117], digest: iakjllng}
- {file: manifests/olmlabel_wiki-operator_2-role_2.yaml, fingerprint: "sha256:9e7042545f779b57135ba7d126b28f716efb5ca22c4f799e635d8fe421df99e7", versionless: imlpalbhbdnhidgipiiheaaegdjaodek, versionAt: [110], digest: jlbgfhhh}
- {file: manifests/olmlabel_wiki-operator_3-rolebinding_2.yaml, fingerprint: "sha256:81d84f744682d5929534784a982f0bc91e5f93ffcc52ae343d93d099c8ae92fd", versionless: dadnbhclbmiddkekjhecmpopmgfbejfl, versionAt: [117], digest: cldkblpk}
- {file: manifests/olmlabel_wiki-indexer_2-role.yaml, fingerprint: "sha256:fe6b1a7e32d04dcc7449ca427585b71e4fb73e3be6251d87439d1d4c401dc214", versionless: ngijjpkjafjaogdjnidcenkipbpjkacn, versionAt: [110], digest: eodgpjgp}
- {file: manifests/olmlabel_wiki-indexer_3-rolebinding.yaml, fingerprint: "sha256:5c4ae1e89a4fef766bfc6ab9098b77669df0a498abfa95180f14d3692ded24a0", versionless: cemhhhbfkfjefcgfeioleobeijophpen, versionAt: [117], digest: ckdihjba}
- {file: manifests/olmlabel_default_2-role.yaml, fingerprint: "sha256:fb5d08024f226fd353b04c3965f2b1e11b42ccedab855e679035d3bf1bf18f40", versionless: linidcdnkfhkofajcjbnfpajaeaikinf, versionAt: [110], digest: hcbjobfo}
- {file: manifests/olmlabel_default_3-rolebinding.yaml, fingerprint: "sha256:912ff37cb60e038be1bf698cf4de8550852e0e4613f16e2d0610a37b45051097", versionless: jbmhimbnjilocmlnmomkaoeiknnalolg, versionAt: [117], digest: cckohegk}
- {file: manifests/olmlabel_wiki-renderer_2-role.yaml, fingerprint: "sha256:348963e0c2e8218f28bdbbd9e5ceead7f33c388f2dd1ed913f6fa522cd3d99b3", versionless: dbkdoogpmpfnmfnnkpllikaeaaiakaej, versionAt: [110], digest: ceehfdlh}
- {file: manifests/olmlabel_wiki-renderer_3-rolebinding.yaml, fingerprint: "sha256:3b5aa7269b7ed9c122bca173ce2f6cfc53c714101d27542c4cac534b26933f5d", versionless: aoofopncemekckfaklcgaogeohgpjgnl, versionAt: [117], digest: peeclppj}
- {file: manifests/olmlabel_wiki-operator_4-clusterrole.yaml, fingerprint: "sha256:2647b9714fde48efa5bd6db65839fcd7076d9c8a3afae14fb1d2e3f37d103f7d", versionless: nidcflenlgdhhmihlhiglnkcbipoohab, versionAt: [117], digest: meegccnp}
- {file: manifests/olmlabel_wiki-operator_5-clusterrolebinding.yaml, fingerprint: "sha256:b8f8ef7a46a2c6c44a34204c7c18d442392417b270951a645c6ba3cd3df03218", versionless: eholjbdfgkakddokeifimifhcnbnimpl, versionAt: [124], digest: hoilecdi}
- {file: manifests/olmlabel_wiki-operator-auth-delegator_5-clusterrolebinding.yaml, fingerprint: "sha256:ff6d5f834c755bc8851b1efadd370ddd6cc193710f7213d326a40e7efc827d68", versionless: mbajocbkkhomnhlmdmccopnldpfhoicj, versionAt: [124], digest: pmclklpc}
version:
- "1.0.0"
