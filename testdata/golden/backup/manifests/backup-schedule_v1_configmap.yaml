apiVersion: v1
data:
  schedule: "0 3 * * *"
kind: ConfigMap
metadata:
  labels:
    example.com/team: payments
  name: backup-schedule
