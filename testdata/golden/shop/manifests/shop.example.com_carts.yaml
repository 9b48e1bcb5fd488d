---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: "1.0.0"
    example.com/team: payments
  name: carts.shop.example.com
spec:
  group: shop.example.com
  names:
    kind: Cart
    listKind: CartList
    plural: carts
    singular: cart
  scope: Namespaced
  versions:
  - name: v1beta1
    served: true
    storage: false
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
