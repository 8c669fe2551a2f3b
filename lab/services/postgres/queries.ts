import type { Table } from "./rows.js";

export interface BackendRow {
  session: string;
  xid: string | null;
  isWaiting: boolean;
}

export interface PostgresState {
  held: { key: string; session: string }[];
  backends: BackendRow[];
  tables: (Table & { isLocked: boolean })[];
}

/** Any object with a lower number came with the server. */
const FIRST_USER_OID = 16384;

export const BACKENDS = `
  SELECT pid::text AS session, backend_xid::text AS xid, coalesce(wait_event_type IN ('Lock', 'Timeout'), false) AS "isWaiting"
  FROM pg_stat_get_activity(NULL) WHERE backend_type = 'client backend'`;

/**
 * What goes with a connection. Row locks are not listed anywhere, but whoever has one holds its own transaction's id,
 * and that is what others wait for. A lock that several can hold has an entry for each.
 */
const HELD = `
  SELECT pid::text AS session, CASE locktype
      WHEN 'advisory' THEN 'advisory lock ' || CASE objsubid
        WHEN 1 THEN ((classid::bigint << 32) | objid::bigint)::text ELSE classid::int || ',' || objid::int END
      WHEN 'relation' THEN 'table ' || relation::regclass
      ELSE 'transaction ' || transactionid
    END || CASE WHEN mode LIKE 'Share%' THEN ', shared by ' || pid ELSE '' END AS key
  FROM locks WHERE granted AND pid IS NOT NULL AND (
    locktype = 'advisory'
    OR locktype = 'transactionid' AND transactionid::text IN (SELECT xid FROM backends)
    OR locktype = 'relation' AND relation >= ${FIRST_USER_OID} AND mode IN ('ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock'))`;

/** To read a table that `isLocked`, the lab would have to wait for a client. */
const TABLES = `
  SELECT oid::regclass::text AS name,
    (SELECT array(SELECT attname FROM pg_attribute WHERE attrelid = indrelid AND attnum = ANY (indkey) ORDER BY attnum)
      FROM pg_index WHERE indrelid = pg_class.oid AND indisunique AND indexprs IS NULL AND indpred IS NULL
      ORDER BY indisprimary DESC, indexrelid LIMIT 1) AS "keyColumns",
    oid IN (SELECT relation FROM locks WHERE mode = 'AccessExclusiveLock' AND locktype = 'relation') AS "isLocked"
  FROM pg_class WHERE oid >= ${FIRST_USER_OID} AND relkind = 'r' AND relpersistence <> 't'`;

const asList = (query: string): string => `(SELECT coalesce(json_agg(found), '[]') FROM (${query}) found)`;

export const STATE = `
  WITH locks AS (SELECT * FROM pg_lock_status()), backends AS (${BACKENDS})
  SELECT ${asList(HELD)} AS held, ${asList("TABLE backends")} AS backends, ${asList(TABLES)} AS tables`;

const CELLS = "(SELECT coalesce(json_object_agg(key, value), '{}') FROM json_each_text(to_json(locklab_row)))";

export const rowsOf = (table: string): string =>
  `SELECT ctid::text AS place, xmin::text AS xid, ${CELLS} AS cells FROM ONLY ${table} locklab_row`;

/** A row that a transaction has locked is left: an operator would have to wait for it too. */
export const deleteRow = (table: string): string =>
  `DELETE FROM ONLY ${table} WHERE ctid = (SELECT ctid FROM ONLY ${table} WHERE ctid = $1 FOR UPDATE SKIP LOCKED)`;
