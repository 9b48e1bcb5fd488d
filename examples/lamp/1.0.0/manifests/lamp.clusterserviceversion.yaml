apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: lamp.v1.0.0
spec:
  displayName: Lamp
  version: 1.0.0
  minKubeVersion: 1.30.0
  installModes:
  - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
    - {name: bulbs.lamp.example.com, kind: Bulb, version: v1}
  install:
    strategy: deployment
    spec:
      clusterPermissions:
      - serviceAccountName: lamp
        rules:
        - {apiGroups: [lamp.example.com], resources: [bulbs], verbs: [get, list, watch]}
      deployments:
      - name: lamp
        spec:
          selector:
            matchLabels: {app: lamp}
          template:
            metadata:
              labels: {app: lamp}
            spec:
              serviceAccountName: lamp
              containers:
              - {name: lamp, image: "example.com/lamp:1.0.0"}
