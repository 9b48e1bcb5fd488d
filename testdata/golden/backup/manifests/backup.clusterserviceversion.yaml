# OwnNamespace only and no cluster rights: its Roles can be labelled without knowing the namespace.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  labels:
    example.com/team: payments
  name: backup.v1.0.0
spec:
  displayName: Backup
  description: Copies a namespace's volumes every night.
  version: 1.0.0
  provider:
    name: Example
  installModes:
  - supported: true
    type: OwnNamespace
  - supported: false
    type: AllNamespaces
  install:
    spec:
      deployments:
      - name: backup-operator
        label:
          example.com/team: payments
        spec:
          selector:
            matchLabels: &app
              app: backup
          template:
            metadata:
              labels:
                <<: *app
                example.com/team: payments
            spec:
              containers:
              - image: example.com/backup/operator:1.0.0
                name: operator
              serviceAccountName: backup-operator
      permissions:
      - rules:
        - apiGroups:
          - batch
          resources:
          - cronjobs
          verbs:
          - get
          - create
        serviceAccountName: backup-operator
      - labels:
          app.kubernetes.io/component: worker
        rules:
        - apiGroups:
          - ""
          resources:
          - persistentvolumeclaims
          verbs:
          - list
        serviceAccountName: backup-worker
    strategy: deployment
