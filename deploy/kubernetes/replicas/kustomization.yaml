# Two replicas on PostgreSQL. Prepare ../base, put store.url and admin.token in this folder, and edit the
# rj-router.conf here, which takes the place of the base's. See docs/replicas.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: rj-router
resources:
  - ../base
  - disruption-budget.yaml
patches:
  - path: deployment.yaml
  - path: no-volume.yaml
configMapGenerator:
  - name: rj-router
    behavior: replace
    files: [rj-router.conf]
secretGenerator:
  - name: rj-router
    behavior: merge
    files: [store.url, admin.token]
generatorOptions:
  disableNameSuffixHash: true
