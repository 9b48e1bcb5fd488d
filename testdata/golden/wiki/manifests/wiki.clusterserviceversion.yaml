# All four install modes, and the permission entries that OLM treats in a way of their own.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
    name: wiki.v1.0.0
    labels:
        app.kubernetes.io/version: "1.0.0"
        example.com/audited: "true"
        example.com/schema: "1.10"
        operatorframework.io/arch.amd64: supported
spec:
    displayName: Wiki
    description: Serves wiki pages from ConfigMaps.
    version: 1.0.0
    provider:
        name: Example
    installModes:
        - type: OwnNamespace
          supported: true
        - type: SingleNamespace
          supported: true
        - type: MultiNamespace
          supported: true
        - type: AllNamespaces
          supported: true
    install:
        strategy: deployment
        spec:
            labels:
                app.kubernetes.io/version: 1.0.0
                example.com/audited: true
                example.com/schema: 1.10
            permissions:
                # Two entries for one account.
                - serviceAccountName: wiki-operator
                  labels: {example.com/access: read, example.com/tier: control}
                  rules:
                      - apiGroups: [""]
                        resources: [configmaps]
                        verbs: [get, list, watch]
                - serviceAccountName: wiki-operator
                  labels: {example.com/access: write, example.com/tier: control}
                  rules:
                      - apiGroups: [apps]
                        resources: [deployments]
                        verbs: [get, create, update]
                # Two identical entries, of which OLM makes one Role.
                - serviceAccountName: wiki-indexer
                  labels: {example.com/access: read}
                  rules:
                      - apiGroups: [""]
                        resources: [secrets]
                        resourceNames: [wiki-search]
                        verbs: [get]
                - serviceAccountName: wiki-indexer
                  labels: {example.com/tier: batch}
                  rules:
                      - apiGroups: [""]
                        resources: [secrets]
                        resourceNames: [wiki-search]
                        verbs: [get]
                # The namespace's own account.
                - serviceAccountName: default
                  rules:
                      - apiGroups: [""]
                        resources: [events]
                        verbs: [create]
                # No rules, and an account that the bundle ships.
                - serviceAccountName: wiki-renderer
                  labels: {example.com/tier: pages}
                  rules: []
            clusterPermissions:
                - serviceAccountName: wiki-operator
                  labels: {example.com/tier: control}
                  rules:
                      - apiGroups: [storage.k8s.io]
                        resources: [storageclasses]
                        verbs: [list]
                      - nonResourceURLs: [/metrics]
                        verbs: [get]
            deployments:
                - name: wiki-operator
                  label: {app.kubernetes.io/version: "1.0.0", example.com/audited: "true", example.com/schema: "1.10", example.com/tier: control}
                  spec:
                      selector:
                          matchLabels:
                              app: wiki
                          matchExpressions:
                              - {key: example.com/audited, operator: DoesNotExist}
                      template:
                          metadata:
                              labels:
                                  app: wiki
                                  app.kubernetes.io/version: "1.0.0"
                                  example.com/schema: "1.10"
                                  example.com/tier: control
                          spec:
                              serviceAccountName: wiki-operator
                              containers:
                                  - name: operator
                                    image: example.com/wiki/operator:1.0.0
    webhookdefinitions:
        - type: ValidatingAdmissionWebhook
          generateName: pages.wiki.example.com
          deploymentName: wiki-operator
          targetPort: webhook
          webhookPath: /validate
          admissionReviewVersions: [v1]
          sideEffects: None
          objectSelector:
              matchLabels:
                  wiki.example.com/page: "true"
          rules:
              - apiGroups: [""]
                apiVersions: [v1]
                operations: [CREATE]
                resources: [configmaps]
