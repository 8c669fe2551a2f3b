import protobuf from "protobufjs";

/** The fields of etcd's API that the lab reads. Any other passes through untouched. */
const { root } = protobuf.parse(
  `syntax = "proto3";
  message Nothing {}
  message Keyed { bytes key = 1; }
  message Named { bytes name = 1; }
  message Put { bytes key = 1; bytes value = 2; }
  message Txn { repeated Operation success = 2; repeated Operation failure = 3; }
  message Operation { Keyed request_range = 1; Keyed request_put = 2; Keyed request_delete_range = 3; Txn request_txn = 4; }
  message Watch { Keyed create_request = 1; }
  message Grant { int64 TTL = 1; }
  message OfLease { int64 ID = 1; }
  message Queueing { bytes name = 1; int64 lease = 2; }
  message Led { Leader leader = 1; }
  message Leader { bytes key = 2; }

  message Counted { int64 count = 4; }
  message Deleted { int64 deleted = 2; }
  message Decided { bool succeeded = 2; }
  message Leased { int64 ID = 2; int64 TTL = 3; }
  message LoggedIn { string token = 2; }
  message Members { bytes header = 1; repeated Member members = 2; }
  message Member { uint64 ID = 1; string name = 2; repeated string peerURLs = 3; repeated string clientURLs = 4; bool isLearner = 5; }`,
  { keepCase: true },
);

/** Any message of the schema, as the JSON gateway writes it: bytes in base64, and 64-bit numbers as strings. */
export interface EtcdMessage {
  key?: string;
  name?: string;
  value?: string;
  lease?: string;
  ID?: string;
  TTL?: string;
  count?: string;
  deleted?: string;
  succeeded?: boolean;
  token?: string;
  success?: EtcdMessage[];
  failure?: EtcdMessage[];
  request_range?: EtcdMessage;
  request_put?: EtcdMessage;
  request_delete_range?: EtcdMessage;
  request_txn?: EtcdMessage;
  create_request?: EtcdMessage;
  leader?: EtcdMessage;
  members?: { clientURLs?: string[] }[];
}

export function decode(name: string, bytes: Uint8Array): EtcdMessage {
  const type = root.lookupType(name);
  return type.toObject(type.decode(bytes), { longs: String, bytes: String });
}

export function encode(name: string, message: object): Uint8Array {
  const type = root.lookupType(name);
  return type.encode(type.fromObject(message)).finish();
}

/** The gateway takes a field under its own name or in camel case, and a number as a number or as a string. */
export function fromJson(name: string, json: string): EtcdMessage {
  // A lease's id has more digits than a double.
  const exact = json.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g, (token, number) =>
    number ? `"${number}"` : token,
  );
  const inSnakeCase = (_: string, value: unknown): unknown =>
    typeof value !== "object" || value === null || Array.isArray(value)
      ? value
      : Object.fromEntries(
          Object.entries(value).map(([field, inner]) => [
            field.replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (letter) => `_${letter.toLowerCase()}`),
            inner,
          ]),
        );
  return decode(name, encode(name, JSON.parse(exact || "{}", inSnakeCase)));
}
