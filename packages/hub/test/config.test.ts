import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import { Sandbox } from "@fleetstat/demo/local";
import { afterAll, expect, test } from "vitest";
import { readConfig } from "../src/config/read.ts";

const sandbox = new Sandbox();
afterAll(() => sandbox.close());
const read = (content) => readConfig(sandbox.file("config.yaml", content));

const HOOK = "https://hooks.example.com/T0/hush";
const SECRET = `whsec_${Buffer.from("hush".repeat(8)).toString("base64")}`;
const SIGN_IN = "signIn:\n  issuer: https://login.example.com\n  clientId: 012345678901234567890\n  grants:\n";
const WHOLE = `notify:
  - name: pager
    selector: env=prod  # only these
    severity: critical
    after: 0
    alertmanager: { urls: [http://alertmanager:9093] }
  - { name: tickets, selector: null, webhook: { url: ${HOOK}, secret: ${SECRET} } }
${SIGN_IN}    - { group: 1234, role: viewer, selector: team=payments }
`;

test("it has its defaults, and values of digits stay as they were written", async () => {
  expect(await read(WHOLE)).toMatchObject({
    notify: [
      { name: "pager", severity: "Critical", afterMs: 0, selector: [{ key: "env" }] },
      {
        severity: "Warning",
        afterMs: 60_000,
        selector: [],
        destination: { kind: "webhook", url: HOOK, secret: SECRET },
      },
    ],
    signIn: { clientId: "012345678901234567890", groupsClaim: "groups", grants: [{ group: "1234" }] },
  });
});

test.for([
  ["with a byte order mark and CRLF", `\ufeff${WHOLE.replaceAll("\n", "\r\n")}`],
  ["with a comment and lone carriage returns", `# receivers\n${WHOLE}`.replaceAll("\n", "\r")],
  ["in UTF-16", Buffer.from(`\ufeff${WHOLE}`, "utf16le")],
  ["between document markers", `---\n${WHOLE}...\n`],
])("a file %s reads like a clean one", async ([, content]) => {
  expect(await read(content)).toEqual(await read(WHOLE));
});

test.for(["", "# nothing yet\n", "notify:\n#  - name: chat\nsignIn: null\n"])("%j configures nothing", async (text) => {
  expect(await read(text)).toEqual({ notify: [] });
});

test("a secret's file is found beside the configuration, whatever it ends in", async () => {
  const file = sandbox.path("slack");
  writeFileSync(file, `\ufeff${HOOK}\r\n`);
  const { notify } = await read(`notify: [{ name: chat, slack: { urlFile: ${basename(file)} } }]`);
  expect(notify[0].destination.url).toBe(HOOK);
});

const chat = (lines) => `notify:\n  - name: chat\n${lines}\n`;
test.for([
  [chat(`    slack: { url: ${HOOK} }\n    afer: 2m`), "line 4: notify[0].afer: is not a known key"],
  [chat(`    slack: { url: ${HOOK} }\n    after: 5`), 'line 4: notify[0].after: "5" is not a duration'],
  [chat(`    slack: { ${HOOK} }`), 'line 3: notify[0].slack["…"]: is not a known key'],
  [chat(`    slack: ${HOOK}`), "line 3: notify[0].slack: must be a map of keys"],
  [chat("    slack: { url: hooks.example.com/hush }"), "line 3: notify[0].slack.url: is not an http"],
  [chat(`    slack: { urlFile: ${HOOK} }`), "line 3: notify[0].slack.urlFile: cannot be read: no such file"],
  [chat(`    slack: { url: ${HOOK}, urlFile: x }`), "give url or urlFile, and not both"],
  [chat(`    webhook:\n      url: ${HOOK}\n      secret: hush`), "line 5: notify[0].webhook.secret: must be whsec_"],
  [chat(`    webhook:\n      url: ${HOOK}`), "line 3: notify[0].webhook.secret: is missing"],
  [chat("    after: 1m"), "line 2: notify[0]: needs exactly one of"],
  [chat(`    slack: { url: "${HOOK} }`), "not valid YAML"],
  [chat(`    slack: { url: a } ${HOOK}`), "line 3: not valid YAML"],
  [chat(`\tslack: { url: ${HOOK} }`), "line 3: not valid YAML: tab characters"],
  [chat("    name: again"), "line 3: not valid YAML: duplicated mapping key"],
  [chat("    slack: { url: *hush }"), "line 3: not valid YAML: unidentified alias"],
  [chat("    slack: { url: !hush! }"), "line 3: a value that starts with !"],
  ["notify: &all [*all]\n", "an alias contains itself"],
  [`notify:\n  - name: after\n    slack: { url: ${HOOK} }\n    after: 5\n`, "line 4: notify[0].after"],
  [Buffer.from(WHOLE, "utf16le"), "save it as UTF-8"],
  [
    chat(`    slack: { url: ${HOOK} }\n  - { name: chat, slack: { url: ${HOOK} } }`),
    "line 4: notify[1].name: is taken",
  ],
  [`${SIGN_IN}    - group: a\n      role: viewer\n      selector: !legacy\n`, "line 7: a value that starts with !"],
  [`${SIGN_IN}    - group: a\n      role: viewer\n      selector:\n`, "line 7: signIn.grants[0].selector: is empty"],
  [
    `${SIGN_IN}    - { group: a, role: admin, selector: a=b }`,
    "line 5: signIn.grants[0].selector: is only for viewers",
  ],
  [`${SIGN_IN}    - { group: a, role: viewer, selector: a=b,c=d }`, "a value with a comma needs quotes"],
  [`${SIGN_IN}    - { group: a, role: viewer, selector: null }`, "selector: is empty"],
  [chat("    alertmanager: { url: http://a }"), "url: is not a known key; those here are urls, urlsFile"],
  [chat("    selector: { env: prod }"), "selector: must be text, such as env=prod"],
  [`${SIGN_IN}    - { group: a, role: root }`, "line 5: signIn.grants[0].role: must be viewer or oncall or admin"],
  [`${SIGN_IN.replace("https", "http")}    - { group: a, role: admin }`, "line 2: signIn.issuer: must be an https"],
  ["notify: []\n---\nnotify: []\n", "line 2: a second YAML document"],
])("%j is refused with its line and cause, and no secret", async ([text, cause]) => {
  const { message } = await read(text).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).not.toMatch(/hush|hooks\.example/);
});
