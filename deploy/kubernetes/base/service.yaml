apiVersion: v1
kind: Service
metadata:
  name: rj-router
spec:
  selector:
    app.kubernetes.io/name: rj-router
  ports:
    - {name: webhook, port: 8080, targetPort: webhook}
    - {name: admin, port: 8081, targetPort: admin}
