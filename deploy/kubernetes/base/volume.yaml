# SQLite needs a block device's file system, not NFS.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: rj-router
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 2Gi
