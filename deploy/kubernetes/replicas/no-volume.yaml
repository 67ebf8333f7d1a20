$patch: delete
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: rj-router
