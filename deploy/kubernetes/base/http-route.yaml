# For the Gateway API, in place of ingress.yaml. The Gateway has the certificate, and its listener must allow
# routes from the namespace rj-router.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: rj-router
spec:
  parentRefs:
    - {name: public, namespace: gateways, sectionName: https} # your Gateway, and its HTTPS listener
  hostnames: [router.example.org]
  rules:
    - matches:
        - path: {type: Exact, value: /webhook}
      backendRefs:
        - {name: rj-router, port: 8080}
