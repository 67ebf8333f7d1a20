# Anyone may reach the webhook port. The admin port is for namespaces labelled rj-router/admin=allowed.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: rj-router
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: rj-router
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {port: webhook}
    - ports:
        - {port: admin}
      from:
        - namespaceSelector:
            matchLabels:
              rj-router/admin: allowed
