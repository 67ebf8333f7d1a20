# Put app.pem and webhook.secret in this folder; edit rj-router.conf, ingress.yaml or http-route.yaml, and the image below.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: rj-router
resources:
  - namespace.yaml
  - deployment.yaml
  - volume.yaml
  - service.yaml
  - ingress.yaml # or http-route.yaml, for the Gateway API
  - network-policy.yaml
images:
  - name: rj-router
    newName: registry.example.org/rj-router
    newTag: latest
configMapGenerator:
  - name: rj-router
    files: [rj-router.conf]
secretGenerator:
  - name: rj-router
    files: [app.pem, webhook.secret]
# With fixed names a change reaches the running pod, which reloads, and no new pod is needed.
generatorOptions:
  disableNameSuffixHash: true
