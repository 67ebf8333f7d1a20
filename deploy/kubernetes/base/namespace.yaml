apiVersion: v1
kind: Namespace
metadata:
  name: rj-router
  labels:
    pod-security.kubernetes.io/enforce: restricted
