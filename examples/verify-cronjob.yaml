# Audits every operator each night. The Job fails on any error or warning, and its log says which.
#
#   olmlabel verify --all --print-rbac | kubectl apply -f -
#   kubectl -n olmlabel create configmap olmlabel --from-file=olmlabel.yaml
#   kubectl apply -f verify-cronjob.yaml
#
# That role cannot read Secrets. To let the Job mend too, add --fix here and to --print-rbac.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: olmlabel-verify
  namespace: olmlabel
spec:
  schedule: "17 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          serviceAccountName: olmlabel-verify
          restartPolicy: Never
          containers:
          - name: verify
            image: example.com/olmlabel # yours: the binary is static, and needs nothing beside it
            command: [/olmlabel]
            args: [verify, --all, --strict, --config=/config/olmlabel.yaml]
            volumeMounts:
            - {name: config, mountPath: /config, readOnly: true}
            securityContext:
              runAsNonRoot: true
              runAsUser: 65532
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
              seccompProfile: {type: RuntimeDefault}
          volumes:
          - name: config
            configMap: {name: olmlabel}
