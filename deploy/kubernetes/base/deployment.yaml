apiVersion: apps/v1
kind: Deployment
metadata:
  name: rj-router
spec:
  # One process owns an SQLite store.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: rj-router
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rj-router
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: rj-router
          image: rj-router
          args: [serve, -c, /etc/rj-router/rj-router.conf]
          ports:
            - {name: webhook, containerPort: 8080}
            - {name: admin, containerPort: 8081}
          startupProbe:
            httpGet: {path: /healthz, port: webhook}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: webhook}
          readinessProbe:
            httpGet: {path: /readyz, port: webhook}
            periodSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # No subPath: such a mount never sees a change.
            - {name: config, mountPath: /etc/rj-router, readOnly: true}
            - {name: store, mountPath: /var/lib/rj-router}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          projected:
            defaultMode: 288 # 0440
            sources:
              - configMap: {name: rj-router}
              - secret: {name: rj-router}
        - name: store
          persistentVolumeClaim: {claimName: rj-router}
        - name: tmp
          emptyDir: {}
