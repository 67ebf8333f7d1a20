apiVersion: apps/v1
kind: Deployment
metadata:
  name: rj-router
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rj-router
      containers:
        - name: rj-router
          # The ingress learns a little late that a pod is ending, so the pod listens a little longer.
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
          volumeMounts:
            - {mountPath: /var/lib/rj-router, $patch: delete}
      volumes:
        - {name: store, $patch: delete}
