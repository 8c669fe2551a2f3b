import { expect, it } from "vitest";
import { withoutPasswords } from "../../lab/model/secrets.js";

it.each([
  "MY_SECRET=hunter2 ./lock",
  "CONSUL_HTTP_TOKEN=hunter2 python3 lock.py",
  "CONSUL_HTTP_AUTH='hunter2' ./lock",
  "REDISCLI_AUTH=hunter2 sh lock.sh",
  "ETCDCTL_USER=root:hunter2 sh lock.sh",
  "PUT {url}/v1/kv/stock?acquire=s1&token=hunter2&dc=one",
])("masks the login in %s", (text) => {
  expect(withoutPasswords(text)).toBe(text.replace("hunter2", "any"));
});

it.each(["FENCING_TOKEN=on ./lock", '{"type":"acquired","token":7}', "stale token=7", "ETCDCTL_USER=root ./lock"])(
  "leaves %s alone",
  (text) => expect(withoutPasswords(text)).toBe(text),
);
