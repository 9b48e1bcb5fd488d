# This has the name of the Service that OLM makes for the webhook, and one more port.
apiVersion: v1
kind: Service
metadata:
    labels:
        app.kubernetes.io/version: "1.0.0"
        example.com/audited: "true"
        example.com/schema: "1.10"
        example.com/tier: control
    name: wiki-operator-service
    annotations:
        example.com/scrape: "true"
spec:
    ports:
        - name: metrics
          port: 8080
        - name: "443"
          port: 443
          targetPort: webhook
    selector:
        app: wiki
