apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: rj-router
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 4m # webhook.max_body
spec:
  tls:
    - hosts: [router.example.org]
      secretName: rj-router-tls
  rules:
    - host: router.example.org
      http:
        paths:
          - path: /webhook
            pathType: Exact
            backend:
              service:
                name: rj-router
                port: {name: webhook}
