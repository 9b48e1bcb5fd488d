formatVersion: 1
spread: none
pods: true
labels:
  example.com/cost-centre: "4711"
  example.com/operator: "{{.Package}}"
  example.com/version: "{{.Version}}"
skipKinds: [Secret]
objects:
- {kind: Secret, name: "*-cert", skip: false}
- {kind: Service, labels: {example.com/exposed: "yes"}}
namespaces:
  docs: {labels: {example.com/cost-centre: "200"}}
packages:
  lamp: {namespace: lamp, extension: light, pods: false, labels: {example.com/cost-centre: "300"}}
