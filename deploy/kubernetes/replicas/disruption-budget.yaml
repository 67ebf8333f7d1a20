apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rj-router
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: rj-router
