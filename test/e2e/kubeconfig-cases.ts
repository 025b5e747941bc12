/** The kubeconfigs that `kubeconfigs.test.ts` gives to kubectl and to fleetstat. */

import { randomUUID } from "node:crypto";

const V1 = "client.authentication.k8s.io/v1";
const EXPIRED = `e30.${Buffer.from('{"exp":1}').toString("base64url")}.SECRET`;

export const printing = (status, apiVersion = V1) =>
  `echo '${JSON.stringify({ apiVersion, kind: "ExecCredential", status }).replaceAll("\\", "\\\\")}'`;
export const exec = (script, more) => ({
  exec: { apiVersion: V1, interactiveMode: "IfAvailable", command: "sh", args: ["-c", script], ...more },
});
const oidc = (w, config) => ({
  "auth-provider": {
    name: "oidc",
    config: {
      "idp-issuer-url": `https://127.0.0.1:${w.issuer}`,
      "idp-certificate-authority-data": btoa(w.ca.root.cert),
      "client-id": "k8s",
      "client-secret": "hush",
      "id-token": EXPIRED,
      ...config,
    },
  },
});
const certificate = ({ ca }) => ({
  "client-certificate-data": btoa(ca.client.cert),
  "client-key-data": btoa(ca.client.key),
});
// Nothing listens at this address, so only a proxy leads anywhere.
const byProxy = (w, proxy, more) => ({
  cluster: { ...w.gateway, server: "https://127.0.0.1:1", "proxy-url": proxy, ...more },
});

const proxyEnv = (port, password = "sesame") => ({ HTTPS_PROXY: `http://jo:${password}@127.0.0.1:${port}` });
const refusedBy = (port) =>
  new RegExp(`the proxy http://127.0.0.1:${port} \\(HTTPS_PROXY\\): it refused a tunnel with HTTP 403`);

// A proxy is never used for loopback, so these rows need a name that leads there.
const HOSTS = { "/etc/hosts": "127.0.0.1 localhost api.corp.test\n" };
const byName = (w, env) => ({
  cluster: { ...w.gateway, server: `https://api.corp.test:${w.port}` },
  mounts: HOSTS,
  env,
});
export const renewing = (w, config) => ({
  cluster: w.gateway,
  user: oidc(w, { "refresh-token": randomUUID(), ...config }),
});
const issuerByName = (w, port, env) => ({
  ...renewing(w, { "idp-issuer-url": `https://api.corp.test:${port}` }),
  mounts: HOSTS,
  env,
});
const inPod = (w, port, env) => ({
  mounts: {
    ...HOSTS,
    "/var/run": {
      "secrets/kubernetes.io/serviceaccount/token": w.token,
      "secrets/kubernetes.io/serviceaccount/ca.crt": w.ca.root.cert,
    },
  },
  env: { KUBECONFIG: "missing", KUBERNETES_SERVICE_HOST: "api.corp.test", KUBERNETES_SERVICE_PORT: port, ...env },
});

/** A machine whose only CAs are in this bundle, as in the images. */
const store = (bundle) => ({ "/etc/ssl": { "certs/ca-certificates.crt": bundle } });
const NARROWED = { SSL_CERT_FILE: "missing", SSL_CERT_DIR: "missing" };
const NO_ISSUER = { fails: /unable to get local issuer/, kubectlSays: /unknown authority\n/ };
const NOT_SENT = /no credentials are sent to an http:\/\/ server/;

/**
 * Each row gives what differs from an admin's token for the API server itself. `fails` is what fleetstat must say.
 * `mounts` replace files and folders of the machine, in a mount namespace.
 */
export const TABLE = {
  "an intermediate CA": (w) => ({
    cluster: { ...w.gateway, "certificate-authority-data": btoa(w.ca.intermediate.cert) },
  }),
  "no CA, and the root in SSL_CERT_FILE": (w) => ({
    cluster: { server: w.gateway.server },
    files: { "root.pem": w.ca.root.cert },
    env: { SSL_CERT_FILE: "root.pem" },
  }),
  "no CA, and the root in SSL_CERT_DIR": (w) => ({
    cluster: { server: w.gateway.server },
    files: { "root.pem": w.ca.root.cert },
    env: { SSL_CERT_DIR: "missing:." },
  }),
  "another CA, though the root is in SSL_CERT_FILE": (w) => ({
    cluster: { ...w.direct, server: w.gateway.server },
    files: { "root.pem": w.ca.root.cert },
    env: { SSL_CERT_FILE: "root.pem" },
    fails: /certificate/,
  }),
  "an empty CA file": (w) => ({
    cluster: { server: w.gateway.server, "certificate-authority": "../empty" },
    files: { empty: "", "root.pem": w.ca.root.cert },
    env: { SSL_CERT_FILE: "root.pem" },
  }),
  "the root in the machine's store": (w) => ({ cluster: { server: w.gateway.server }, mounts: store(w.ca.root.cert) }),
  "the root in the machine's store, and SSL_CERT_FILE alone": (w) => ({
    cluster: { server: w.gateway.server },
    mounts: store(w.ca.root.cert),
    env: { SSL_CERT_FILE: "missing" },
  }),
  "the root in the machine's store, and SSL_CERT_DIR alone": (w) => ({
    cluster: { server: w.gateway.server },
    mounts: store(w.ca.root.cert),
    env: { SSL_CERT_DIR: "missing" },
  }),
  "the root in the machine's store, and both SSL_CERT_FILE and SSL_CERT_DIR": (w) => ({
    cluster: { server: w.gateway.server },
    mounts: store(w.ca.root.cert),
    env: NARROWED,
    fails: /certificate/,
  }),
  "a public CA that the machine's store has": (w) => ({
    cluster: { server: w.namingPublicCa },
    mounts: store(w.publicCa),
    fails: /certificate signature failure/,
    kubectlSays: /candidate authority certificate "ISRG Root X2"/,
  }),
  "a public CA that the machine's store lacks": (w) => ({
    cluster: { server: w.namingPublicCa },
    mounts: store(w.ca.root.cert),
    ...NO_ISSUER,
  }),
  "a public CA that SSL_CERT_FILE and SSL_CERT_DIR lack": (w) => ({
    cluster: { server: w.namingPublicCa },
    env: NARROWED,
    ...NO_ISSUER,
  }),
  "a CA beside insecure-skip-tls-verify": (w) => ({
    cluster: { ...w.direct, "insecure-skip-tls-verify": true },
    fails: /both a certificate-authority and insecure-skip-tls-verify/,
  }),
  "a CA both as a file and as data": (w) => ({
    cluster: { ...w.gateway, ...w.direct },
    fails: /both certificate-authority and certificate-authority-data/,
  }),
  "an HTTP proxy-url to an IP address": (w) => byProxy(w, `http://jo:sesame@localhost:${w.httpProxy}`),
  "no CA, and a root that nobody trusts": (w) => ({ cluster: { server: w.gateway.server }, fails: /certificate/ }),
  "insecure-skip-tls-verify": (w) => ({ cluster: { server: w.gateway.server, "insecure-skip-tls-verify": true } }),
  "a tls-server-name": (w) => ({
    cluster: { ...w.gateway, server: `https://localhost:${w.port}`, "tls-server-name": "api.corp.test" },
  }),
  "a wrong tls-server-name": (w) => ({ cluster: { ...w.gateway, "tls-server-name": "other.test" }, fails: /altnames/ }),
  "an HTTPS proxy-url": (w) => byProxy(w, `https://jo:sesame@127.0.0.1:${w.httpsProxy}`),
  "an HTTPS proxy-url that the kubeconfig's CA did not certify": (w) => ({
    cluster: { ...w.direct, "proxy-url": `https://jo:SECRET@127.0.0.1:${w.httpsProxy}` },
    files: { "root.pem": w.ca.root.cert },
    env: { SSL_CERT_FILE: "root.pem" },
    // Had the proxy been trusted, it would have refused this password.
    fails: /through the proxy https:.*certificate/,
    kubectlSays: /proxyconnect tcp: tls/,
  }),
  "a proxy-url that refuses": (w) => ({
    ...byProxy(w, `http://jo:SECRET@127.0.0.1:${w.httpProxy}`),
    fails: /refused a tunnel with HTTP 403\n/,
  }),
  "a proxy-url to an address that the certificate lacks": (w) => ({
    ...byProxy(w, `http://jo:sesame@127.0.0.1:${w.httpProxy}`, { server: "https://127.0.0.3:1" }),
    fails: /altnames/,
  }),
  "a socks5 proxy-url, and a name that only it knows": (w) =>
    byProxy(w, `socks5://127.0.0.1:${w.socksProxy}`, { server: "https://api.corp.test" }),
  "HTTPS_PROXY, and a name that only it knows": (w) => ({
    cluster: { ...w.gateway, server: "https://api.corp.test" },
    env: { HTTPS_PROXY: `http://jo:sesame@127.0.0.1:${w.httpProxy}` },
  }),
  "an HTTPS_PROXY that refuses, though the server is in reach": (w) => ({
    ...byName(w, proxyEnv(w.httpProxy, "SECRET")),
    fails: refusedBy(w.httpProxy),
  }),
  "an HTTPS_PROXY that is down, though the server is in reach": (w) => ({
    ...byName(w, proxyEnv(1, "SECRET")),
    fails: /the proxy http:\/\/127.0.0.1:1 \(HTTPS_PROXY\): .*ECONNREFUSED/,
  }),
  "an HTTPS_PROXY that is down, and the server in NO_PROXY": (w) =>
    byName(w, { ...proxyEnv(1), NO_PROXY: ".corp.test" }),
  "HTTPS_PROXY, for a pod's own API server": (w) => inPod(w, 1, proxyEnv(w.httpProxy)),
  "an HTTPS_PROXY that refuses, in a pod": (w) => ({
    ...inPod(w, w.port, proxyEnv(w.httpProxy, "SECRET")),
    fails: refusedBy(w.httpProxy),
  }),
  "NO_PROXY, for a pod's own API server": (w) => inPod(w, w.port, { ...proxyEnv(1), NO_PROXY: "api.corp.test" }),
  "a pod whose API server is on port 8080": (w) => inPod(w, 8080, proxyEnv(w.httpProxy)),
  "HTTPS_PROXY, for an OIDC issuer": (w) => issuerByName(w, 1, proxyEnv(w.issuerProxy)),
  "an HTTPS_PROXY that refuses, though the OIDC issuer is in reach": (w) => ({
    ...issuerByName(w, w.issuer, proxyEnv(w.issuerProxy, "SECRET")),
    fails: refusedBy(w.issuerProxy),
  }),
  "an http:// server and a token": (w) => ({ cluster: { server: w.plain }, fails: NOT_SENT }),
  "an http:// server and a tokenFile": (w) => ({
    cluster: { server: w.plain },
    user: { tokenFile: "../token" },
    files: { token: w.token },
    fails: NOT_SENT,
  }),
  "an http:// server and a password": (w) => ({
    cluster: { server: w.plain },
    user: { username: "jo", password: "sesame" },
    fails: NOT_SENT,
  }),
  "an http:// server and an OIDC token": (w) => ({
    cluster: { server: w.plain },
    user: oidc(w, { "id-token": w.jwt }),
    fails: NOT_SENT,
  }),
  "an http:// server with a password in its address": (w) => ({
    cluster: { server: w.plain.replace("//", "//jo:sesame@") },
  }),
  "an http:// server, for which a broken plugin is not run": (w) => ({
    cluster: { server: w.kubectlProxy },
    user: exec("exit 1"),
  }),
  "an http:// server, and as": (w) => ({
    cluster: { server: w.kubectlProxy },
    user: { as: "jo" },
    fails: /User "jo" cannot/,
  }),
  "a server with no scheme": (w) => ({
    cluster: { ...w.gateway, server: `127.0.0.1:${w.port}` },
    fails: /http or https server/,
  }),
  "an empty KUBECONFIG": () => ({ env: { KUBECONFIG: "" } }),
  "a KUBECONFIG with gaps": () => ({ env: { KUBECONFIG: ":missing::.kube/config" } }),
  "a wrong token": () => ({ user: { token: "SECRET" }, fails: /credentials were rejected/ }),
  "a relative tokenFile": (w) => ({ user: { tokenFile: "../token" }, files: { token: `${w.token}\n` } }),
  "a tokenFile beside a stale token": (w) => ({
    user: { token: "stale", tokenFile: "../token" },
    files: { token: w.token },
  }),
  "a client certificate": (w) => ({ cluster: w.gateway, user: certificate(w) }),
  "a user name and password": (w) => ({ cluster: w.gateway, user: { username: "jo", password: "sesame" } }),
  "a token beside a user name": (w) => ({
    user: { token: w.token, username: "jo", password: "SECRET" },
    fails: /both a token and a username/,
  }),
  "a client certificate without its key": (w) => ({
    user: { token: w.token, "client-certificate-data": btoa(w.ca.client.cert) },
    fails: /without its key/,
  }),
  "a client certificate both as a file and as data": (w) => ({
    cluster: w.gateway,
    user: { ...certificate(w), "client-certificate": "../crt" },
    files: { crt: w.ca.client.cert },
    fails: /both client-certificate and/,
  }),
  "a client key both as a file and as data": (w) => ({
    cluster: w.gateway,
    user: { ...certificate(w), "client-key": "../key" },
    files: { key: w.ca.client.key },
    fails: /both client-key and/,
  }),
  "as, of somebody with no rights": (w) => ({ user: { token: w.token, as: "jo" }, fails: /User "jo" cannot/ }),
  "as-groups, as-uid and as-user-extra": (w) => ({
    user: {
      token: w.token,
      as: "jo",
      "as-uid": "7",
      "as-groups": ["other", "läsare"],
      "as-user-extra": { "corp.test/team": ["a", "b"] },
    },
  }),
  "as-uid, without as": (w) => ({ user: { token: w.token, "as-uid": "7" }, fails: /without impersonating a user/ }),
  "as-user-extra, without as": (w) => ({
    user: { token: w.token, "as-user-extra": { "corp.test/team": ["a"] } },
    fails: /corp.test\/team/,
  }),
  "a plugin with a relative path, and env": (w) => ({
    user: exec("", { command: "../plugin", args: null, env: [{ name: "WHO", value: "jo" }] }),
    files: { plugin: `#!/bin/sh\n[ "$WHO" = jo ] && ${printing({ token: w.token })}` },
  }),
  "a plugin that gives a client certificate": (w) => ({
    cluster: w.gateway,
    user: exec(printing({ clientCertificateData: w.ca.client.cert, clientKeyData: w.ca.client.key })),
  }),
  "a plugin that gives half of one": (w) => ({
    user: exec(printing({ clientKeyData: "SECRET", token: w.token })),
    fails: /only one of/,
  }),
  "a plugin that gives nothing": () => ({ user: exec(printing({})), fails: /neither a token nor/ }),
  "a plugin that prints no JSON": () => ({ user: exec("echo SECRET"), fails: /did not print JSON/ }),
  "a plugin that prints YAML": (w) => ({
    user: exec(`printf 'apiVersion: ${V1}\\nkind: ExecCredential\\nstatus:\\n  token: ${w.token}\\n'`),
  }),
  "a plugin of another apiVersion": (w) => ({
    user: exec(printing({ token: w.token }, `${V1}beta1`)),
    fails: /v1beta1, and the kubeconfig asks for/,
  }),
  "a plugin with no apiVersion": (w) => ({
    user: exec(printing({ token: w.token }), { apiVersion: undefined }),
    fails: /no apiVersion; set it to/,
  }),
  "a plugin of v1alpha1": (w) => ({
    user: exec(printing({ token: w.token }, `${V1}alpha1`), { apiVersion: `${V1}alpha1` }),
    fails: /v1alpha1; set it to/,
  }),
  "a plugin of v1 with no interactiveMode": (w) => ({
    user: exec(printing({ token: w.token }), { interactiveMode: undefined }),
    fails: /no interactiveMode; set it to/,
  }),
  "a plugin of v1beta1 with no interactiveMode": (w) => ({
    user: exec(printing({ token: w.token }, `${V1}beta1`), { apiVersion: `${V1}beta1`, interactiveMode: undefined }),
  }),
  "a plugin beside an auth-provider": (w) => ({
    user: { ...exec(printing({ token: w.token })), ...oidc(w, { "id-token": w.jwt }) },
    fails: /both exec and auth-provider/,
  }),
  "a plugin that fails": () => ({ user: exec("echo Session over >&2; exit 3"), fails: /Session over\n.*status 3/ }),
  "a plugin that is not installed": () => ({
    user: exec("", { command: "corp-login", installHint: "Ask IT\nfor it" }),
    fails: /corp-login was not found; Ask IT for it/,
  }),
  "a plugin that must have a terminal": (w) => ({
    user: exec(printing({ token: w.token }), { interactiveMode: "Always" }),
    fails: /not a terminal/,
  }),
  "a token beside a broken plugin": (w) => ({ user: { token: w.token, ...exec("exit 1") } }),
  "a client certificate beside a broken plugin": (w) => ({
    cluster: w.gateway,
    user: { ...certificate(w), ...exec("exit 1") },
  }),
  "an OIDC token": (w) => ({ user: oidc(w, { "id-token": w.jwt }) }),
  "an expired OIDC token that can be renewed": (w) => renewing(w),
  "an OIDC issuer that takes the secret only in a header": (w) => renewing(w, { "client-id": "basic" }),
  "an OIDC client with no secret": (w) => renewing(w, { "client-id": "public", "client-secret": undefined }),
  "a wrong OIDC client-secret": (w) => ({
    ...renewing(w, { "client-secret": "SECRET" }),
    fails: /has expired.*invalid_client/,
  }),
  "an expired OIDC token that cannot": (w) => ({ user: oidc(w), fails: /id-token has expired.*refresh-token/ }),
  "a revoked OIDC refresh token": (w) => ({
    user: oidc(w, { "refresh-token": "revoked-SECRET" }),
    fails: /has expired.*invalid_grant; sign in again/,
  }),
  "auth-provider gcp": (w) => ({
    user: { "auth-provider": { name: "gcp", config: { "access-token": w.token } } },
    fails: /use the exec plugin gke-gcloud-auth-plugin/,
  }),
  "auth-provider azure": (w) => ({
    user: { "auth-provider": { name: "azure", config: { "access-token": w.token } } },
    fails: /use the exec plugin kubelogin/,
  }),
  "an unknown auth-provider beside a token": (w) => ({
    user: { token: w.token, "auth-provider": { name: "corp" } },
    fails: /auth-provider corp, which is not supported/,
  }),
};
