# Two deployments, every webhook type and an owned APIService.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: '[{"apiVersion": "shop.example.com/v1", "kind": "Cart", "metadata": {"name": "sample"}}]'
    capabilities: Seamless Upgrades
    operatorframework.io/suggested-namespace: shop-system
  labels:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: "1.0.0"
    example.com/team: payments
  name: shop.v1.0.0
spec:
  displayName: Shop
  description: >
    Runs shopping carts,
    and reports on their sales.
  version: 1.0.0
  minKubeVersion: 1.28.0
  provider:
    name: Example
  installModes:
  - {type: OwnNamespace, supported: false}
  - {type: SingleNamespace, supported: false}
  - {type: MultiNamespace, supported: false}
  - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
    - name: carts.shop.example.com
      version: v1
      kind: Cart
      displayName: Cart
      description: A customer's cart.
  apiservicedefinitions:
    owned:
    - name: sales
      group: reports.shop.example.com
      version: v1
      kind: Sale
      displayName: Sale
      description: Sales figures, computed on request.
      deploymentName: shop-reports
      containerPort: 8443
  install:
    strategy: deployment
    spec:
      labels:
        app.kubernetes.io/part-of: shop
        app.kubernetes.io/version: 1.0.0
      permissions:
      - serviceAccountName: shop-manager
        labels:
          app.kubernetes.io/component: leader-election
        rules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          verbs: [get, create, update]
      - serviceAccountName: shop-migrator # for the Jobs that the manager starts
        labels:
          app.kubernetes.io/component: migrations
        rules:
        - apiGroups: [""]
          resources: [configmaps]
          verbs: [get, update]
      clusterPermissions:
      - serviceAccountName: shop-manager
        labels:
          app.kubernetes.io/component: controller
        rules:
        - apiGroups: [shop.example.com]
          resources: [carts, carts/status]
          verbs: [get, list, watch, update]
        - apiGroups: [batch]
          resources: [jobs]
          verbs: [create]
      - serviceAccountName: shop-reports
        labels:
          app.kubernetes.io/component: reports
        rules:
        - apiGroups: [shop.example.com]
          resources: [carts]
          verbs: [list, watch]
      deployments:
      - name: shop-manager
        label:
          app.kubernetes.io/component: controller
          app.kubernetes.io/part-of: shop
          app.kubernetes.io/version: "1.0.0"
          example.com/team: payments
        podLabels:
          sidecar.istio.io/inject: "false"
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: shop-manager
          template:
            metadata:
              labels:
                app: shop-manager
                sidecar.istio.io/inject: "false"
            spec:
              serviceAccountName: shop-manager
              containers:
              - name: manager
                image: example.com/shop/manager:1.0.0
      - name: shop-reports
        label:
          app.kubernetes.io/component: reports
          app.kubernetes.io/part-of: shop
          app.kubernetes.io/version: "1.0.0"
          example.com/team: payments
        labels:
          app.kubernetes.io/component: reports
        spec:
          selector:
            matchLabels:
              app: shop-reports
          template:
            metadata:
              labels:
                app: shop-reports
            spec:
              serviceAccountName: shop-reports
              containers:
              - name: server
                image: example.com/shop/reports:1.0.0
  webhookdefinitions:
  - type: ValidatingAdmissionWebhook
    generateName: validate.shop.example.com
    deploymentName: shop-manager
    containerPort: 443
    targetPort: 9443
    webhookPath: /validate
    admissionReviewVersions: [v1]
    failurePolicy: Fail
    sideEffects: None
    rules:
    - apiGroups: [shop.example.com]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [carts]
  - type: MutatingAdmissionWebhook
    generateName: default.shop.example.com
    deploymentName: shop-manager
    containerPort: 443
    targetPort: 9443
    webhookPath: /default
    admissionReviewVersions: [v1]
    failurePolicy: Fail
    sideEffects: None
    rules:
    - apiGroups: [shop.example.com]
      apiVersions: [v1]
      operations: [CREATE]
      resources: [carts]
  - type: ConversionWebhook
    generateName: convert.shop.example.com
    deploymentName: shop-manager
    containerPort: 9444
    webhookPath: /convert
    admissionReviewVersions: [v1]
    sideEffects: None
    conversionCRDs: [carts.shop.example.com]
