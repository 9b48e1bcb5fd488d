formatVersion: 1
labels:
  example.com/cost-centre: "4711"
namespaces:
  docs: {labels: {example.com/cost-centre: "200"}}
