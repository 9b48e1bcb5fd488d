# This has the name of the Service that OLM makes for the webhook, and one more port.
apiVersion: v1
kind: Service
metadata:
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
