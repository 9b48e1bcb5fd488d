apiVersion: v1
kind: Service
metadata:
  labels:
    # The dashboards group by this.
    app.kubernetes.io/part-of: monitoring
    app.kubernetes.io/version: "1.0.0"
    example.com/team: payments
  name: shop-metrics
spec:
  ports:
  - name: metrics
    port: 8080
  selector:
    app: shop-manager
