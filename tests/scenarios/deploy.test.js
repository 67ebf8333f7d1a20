import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import dockerfile from 'dockerfile-utils';
import yaml from 'js-yaml';
import { bearer, exchange } from '../github/http.js';
import { Helper, runHelper, using } from '../support/helper.js';
import { assertFitsApi } from '../support/kubernetes.js';
import { deployed } from '../support/proxy.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';
import { Supervisor } from '../support/supervisor.js';

const DEPLOY = fileURLToPath(new URL('../../deploy', import.meta.url));

scenarios('systemd', () => {
  scenario('the units verify, and the service is confined', UNSTARTED, async ({ write }) => {
    const units = [
      write('rj-router.service', deployed('systemd/rj-router.service', { '/usr/bin/rj-router': resolve(process.env.RJ_ROUTER) })),
      ...['rj-router.socket', 'rj-router-admin.socket'].map((name) => write(name, deployed(`systemd/${name}`))),
    ];
    await runHelper('chmod', ['644', ...units]);
    assert.doesNotMatch((await runHelper('systemd-analyze', ['verify', '--man=no', ...units])).stderr, /rj-router/);
    await runHelper('systemd-analyze', ['security', '--offline=true', '--threshold=15', units[0]]);
  });

  scenario('it says when it is ready, reloading and stopping', UNSTARTED, async ({ folder, router, write }) => {
    const path = join(folder, 'notify');
    await using(new Helper('systemd-socket-activate', ['--datagram', '-l', path, 'sh', '-c', 'exec cat <&3']), async (listener) => {
      const heard = () => listener.output.match(/(READY|RELOADING|STOPPING)(?==1)/g) ?? [];
      await listener.waitFor(() => existsSync(path));
      await router.start({ env: { NOTIFY_SOCKET: path } });
      router.signal('SIGHUP');
      await listener.waitFor(() => heard().length === 3);
      write('rj-router.conf', 'broken');
      router.signal('SIGHUP');
      await listener.waitFor(() => heard().length === 5);
      await router.stop();
      await listener.waitFor(() => heard().length === 6);
      assert.deepEqual(heard(), ['READY', 'RELOADING', 'READY', 'RELOADING', 'READY', 'STOPPING']);
    });
  });

  scenario('a credential stands for the file of its name', UNSTARTED, async ({ folder, router, write, deliver }) => {
    const credentials = join(folder, 'credentials');
    mkdirSync(credentials);
    renameSync(join(folder, 'webhook.secret'), join(credentials, 'webhook.secret'));
    write('webhook.secret', 'not the secret that was passed');
    await router.start({ env: { CREDENTIALS_DIRECTORY: credentials } });
    assert.equal((await deliver({ event: 'ping', payload: {} })).status, 200);
  });

  scenario('passed sockets go by name, and calls wait for the start', UNSTARTED, async (stage) => {
    await using(await Supervisor.create(stage, { names: ['admin', 'webhook'] }), async (supervisor) => {
      const { webhook, admin } = supervisor.addresses;
      const answers = await Promise.all([
        stage.deliver({ url: `http://${webhook}/webhook`, event: 'ping', payload: {} }),
        exchange(`http://${admin}/api/v1/status`, { headers: bearer(stage.adminToken) }),
        supervisor.startRouter(),
      ]);
      assert.deepEqual([answers[0].status, answers[1].status], [200, 200]);
    });
  });

  for (const [names, message] of [[['web'], /named "web"; set FileDescriptorName/], [['webhook', 'webhook'], /two passed sockets/]]) {
    scenario(`sockets named ${names} are refused`, UNSTARTED, async (stage) => {
      await using(await Supervisor.create(stage, { names }), async (supervisor) => {
        await supervisor.startRouter();
        assert.match(supervisor.holder.output, message);
        assert.equal(supervisor.pid, null);
      });
    });
  }

  scenario("another process's sockets are left alone", UNSTARTED, async ({ router, deliver }) => {
    await router.start({ env: { LISTEN_PID: '1', LISTEN_FDS: '1', LISTEN_FDNAMES: 'webhook' } });
    assert.equal((await deliver({ event: 'ping', payload: {} })).status, 200);
  });

  scenario('a connection made just before a stop is still served', async ({ router }) => {
    const socket = connect(new URL(router.webhookOrigin).port, '127.0.0.1');
    const answer = text(socket);
    await once(socket, 'connect');
    // Connections are accepted in order, so after this one the first is in.
    await exchange(`${router.webhookOrigin}/healthz`);
    const stopped = router.stop();
    await router.waitFor(() => router.logged({ event: 'stopping' })[0]);
    socket.write('GET /healthz HTTP/1.1\r\nHost: router\r\n\r\n');
    assert.match(await answer, /^HTTP\/1.1 200/);
    await stopped;
  });
});

async function renderKubernetes({ folder, router }, overlay = {}, wayIn = 'ingress.yaml') {
  const layers = Object.entries({ base: ['app.pem', 'webhook.secret'], ...overlay });
  for (const [layer, secrets] of layers) {
    cpSync(join(DEPLOY, 'kubernetes', layer), join(folder, layer), { recursive: true });
    await runHelper('chmod', ['-R', 'u+w', join(folder, layer)]);
    for (const name of secrets) cpSync(join(folder, name), join(folder, layer, name));
  }
  writeFileSync(join(folder, 'base/kustomization.yaml'), deployed('kubernetes/base/kustomization.yaml', { '- ingress.yaml': `- ${wayIn}` }));
  // Some builds of kubectl ask the cluster for its version before any command.
  const KUBECONFIG = join(folder, 'kubeconfig');
  writeFileSync(KUBECONFIG, yaml.dump({
    clusters: [{ name: 'none', cluster: { server: router.webhookOrigin } }],
    contexts: [{ name: 'none', context: { cluster: 'none' } }],
    'current-context': 'none',
  }));
  const { stdout } = await runHelper('kubectl', ['kustomize', join(folder, layers.at(-1)[0])], { KUBECONFIG, HOME: folder });
  const objects = yaml.loadAll(stdout);
  // Kustomize wraps long base64. The API server skips the line ends, and the schemas' pattern does not.
  const { data } = objects.find(({ kind }) => kind === 'Secret');
  for (const name of Object.keys(data)) data[name] = data[name].replaceAll('\n', '');
  objects.forEach(assertFitsApi);
  return Object.fromEntries(objects.map((object) => [object.kind, object]));
}

/** The Debian packages of the libraries that the program names itself, without the sanitizers' runtimes. */
async function neededPackages(program) {
  const { stdout: section } = await runHelper('readelf', ['--dynamic', program], { LC_ALL: 'C' });
  const libraries = [...section.matchAll(/\(NEEDED\).*\[(.*)\]/g)].map(([, name]) => name).filter((name) => !/^lib(a|ub)san\./.test(name));
  const { stdout: owners } = await runHelper('dpkg', ['--search', ...libraries.map((name) => `*-linux-gnu*/${name}`)]);
  return [...new Set(owners.match(/^[^:\s]+(?=:)/gm))];
}

scenarios('Containers', () => {
  it('the Dockerfile passes its linter', () => {
    const problems = dockerfile.validate(deployed('docker/Dockerfile'));
    assert.deepEqual(problems.map(({ range, message }) => `line ${range.start.line + 1}: ${message}`), []);
  });

  it('the image installs each library that the program needs', async (context) => {
    const lastStage = deployed('docker/Dockerfile').replaceAll('\\\n', ' ').split(/^FROM /m).at(-1);
    const [, release] = /^debian:([a-z]+)/.exec(lastStage);
    if (!readFileSync('/etc/os-release', 'utf8').includes(`VERSION_CODENAME=${release}`)) {
      context.skip(`the packages have the names of Debian ${release}`);
      return;
    }
    const installed = ['libc6', .../apt-get install ([^&]*)/.exec(lastStage)[1].split(/\s+/)];
    const needed = await neededPackages(process.env.RJ_ROUTER);
    assert.ok(needed.includes('libc6'), `the packages found are ${needed}`);
    assert.deepEqual(needed.filter((name) => !installed.includes(name)), []);
  });

  it('the Compose file is valid, and fits the image', async () => {
    const { stdout } = await runHelper('docker-compose', ['-f', join(DEPLOY, 'docker/compose.yaml'), 'config']);
    const { build, volumes } = yaml.load(stdout).services['rj-router'];
    assert.equal(resolve(build.context, build.dockerfile), join(DEPLOY, 'docker/Dockerfile'));
    const image = deployed('docker/Dockerfile');
    assert.match(image, /^USER [1-9]/m);
    for (const folder of [/^VOLUME (.*)/m, /RJ_ROUTER_CONFIG=(.*)\//]) assert.ok(JSON.stringify(volumes).includes(folder.exec(image)[1]));
  });

  scenario('the overlay has two replicas, a budget, no volume and a valid config', { engine: 'postgres' }, async (stage) => {
    const { Deployment: { spec }, PodDisruptionBudget, PersistentVolumeClaim, ConfigMap, Secret } =
      await renderKubernetes(stage, { replicas: ['store.url', 'admin.token'] });
    const { metadata: { labels }, spec: { containers: [container], volumes } } = spec.template;
    assert.deepEqual([spec.replicas, spec.strategy.type, spec.strategy.rollingUpdate.maxUnavailable], [2, 'RollingUpdate', 0]);
    assert.deepEqual(PodDisruptionBudget.spec, { maxUnavailable: 1, selector: { matchLabels: labels } });
    assert.equal(PersistentVolumeClaim, undefined);
    for (const list of [volumes, container.volumeMounts]) assert.deepEqual(list.map(({ name }) => name), ['config', 'tmp']);
    assert.deepEqual(volumes[0].projected.sources, [{ configMap: { name: ConfigMap.metadata.name } }, { secret: { name: Secret.metadata.name } }]);

    const mount = join(stage.folder, 'pod');
    mkdirSync(mount);
    for (const [name, content] of Object.entries(Secret.data)) writeFileSync(join(mount, name), content, 'base64');
    writeFileSync(join(mount, 'rj-router.conf'), ConfigMap.data['rj-router.conf']);
    assert.match(ConfigMap.data['rj-router.conf'], /url_file/);
    assert.match((await runHelper(resolve(process.env.RJ_ROUTER), ['check', '-c', join(mount, 'rj-router.conf')])).stdout, /is valid/);
  });

  scenario('the Gateway API route leads to the webhook alone', async (stage) => {
    const { HTTPRoute, Service, Ingress } = await renderKubernetes(stage, {}, 'http-route.yaml');
    const { port } = Service.spec.ports.find(({ name }) => name === 'webhook');
    assert.deepEqual(HTTPRoute.spec.rules, [
      { matches: [{ path: { type: 'Exact', value: '/webhook' } }], backendRefs: [{ name: Service.metadata.name, port }] },
    ]);
    assert.deepEqual([HTTPRoute.metadata.namespace, Ingress], [Service.metadata.namespace, undefined]);
  });

  scenario("the manifests render, and the pod's command, config and probes work", async (stage) => {
    const { Deployment, ConfigMap, Secret, Service, Ingress, NetworkPolicy, PersistentVolumeClaim } = await renderKubernetes(stage);
    const { metadata: { labels }, spec: { containers: [container], volumes } } = Deployment.spec.template;
    assert.deepEqual(Service.spec.selector, labels);
    assert.deepEqual(NetworkPolicy.spec.podSelector.matchLabels, labels);
    assert.deepEqual(NetworkPolicy.spec.ingress.filter(({ from }) => !from), [{ ports: [{ port: 'webhook' }] }]);
    assert.deepEqual(volumes[0].projected.sources, [{ configMap: { name: ConfigMap.metadata.name } }, { secret: { name: Secret.metadata.name } }]);
    assert.equal(volumes[1].persistentVolumeClaim.claimName, PersistentVolumeClaim.metadata.name);

    const root = join(stage.folder, 'pod');
    const [mount] = container.volumeMounts.map(({ mountPath }) => root + mountPath).map((path) => (mkdirSync(path, { recursive: true }), path));
    const config = container.ports.reduce(
      (content, { containerPort }) => content.replace(`0.0.0.0:${containerPort}`, '127.0.0.1:0'),
      ConfigMap.data['rj-router.conf'].replace('"/var', `"${root}/var`)
        .replace('app_id = "1";', `app_id = "${stage.github.auth.app.id}"; api_url = "${stage.github.url}"; pacing = false;`),
    );
    assert.doesNotMatch(config, /0\.0\.0\.0/);
    assert.ok(config.includes(stage.github.url));
    for (const [name, content] of Object.entries(Secret.data)) writeFileSync(join(mount, name), content, 'base64');
    const project = (version, content) => {
      mkdirSync(join(mount, version));
      writeFileSync(join(mount, version, 'rj-router.conf'), content);
      symlinkSync(version, join(mount, '..next'));
      renameSync(join(mount, '..next'), join(mount, '..data'));
    };
    project('..1', config);
    symlinkSync('..data/rj-router.conf', join(mount, 'rj-router.conf'));

    await stage.router.stop();
    const args = container.args.map((word) => word.replace(/^\//, `${root}/`));
    await using(new Helper(resolve(process.env.RJ_ROUTER), args), async (pod) => {
      await pod.waitFor(() => pod.output.includes('"ready"'));
      const origin = (port) => `http://${new RegExp(`"listener":"${port}","address":"(.*?)"`).exec(pod.output)[1]}`;
      for (const { httpGet: { port, path } } of [container.startupProbe, container.livenessProbe, container.readinessProbe]) {
        assert.equal((await exchange(origin(port) + path)).status, 200);
      }
      const [{ path, pathType, backend }, ...others] = Ingress.spec.rules.flatMap(({ http }) => http.paths);
      assert.deepEqual([pathType, others, Ingress.spec.ingressClassName], ['Exact', [], 'nginx']);
      stage.hook.url = origin(Service.spec.ports.find(({ name }) => name === backend.service.port.name).targetPort) + path;
      project('..2', config.replace('Thanks', 'Welcome'));
      await pod.waitFor(() => pod.output.includes('"reloaded"'));
      const thread = stage.maintainer.createDiscussion(stage.plane, { title: 'Hello', body: 'A first post.' });
      assert.match((await pod.waitFor(() => thread.comments[0])).body, /Welcome/);
    });
  });
});
