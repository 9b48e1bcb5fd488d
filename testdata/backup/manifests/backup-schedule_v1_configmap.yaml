apiVersion: v1
data:
  schedule: "0 3 * * *"
kind: ConfigMap
metadata:
  labels: {}
  name: backup-schedule
