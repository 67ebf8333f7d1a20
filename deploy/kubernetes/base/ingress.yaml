apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: rj-router
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 4m # webhook.max_body; other controllers have their own
spec:
  ingressClassName: nginx # one of those that "kubectl get ingressclass" lists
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
