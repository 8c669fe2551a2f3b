import { count } from "../../../lab/model/words.js";
import type { ClientView } from "./clients.js";
import type { Recording } from "./recording.js";
import { type KeyView, leftWords, type ServerView, type StockView, serversAt, stockAt } from "./servers.js";
import type { TrafficView } from "./traffic.js";

const STATES: Record<ClientView["state"], string> = {
  idle: "idle",
  asking: "… asking",
  inside: "● inside",
  releasing: "releasing",
  paused: "❚❚ paused",
  dead: "✝ dead",
};

const ARROWS: Record<TrafficView["state"], string> = { request: "↓ ", reply: "↑ ", exchange: "", blocked: "✕ " };

const Client = ({ client: { name, state, believes, truth, isMistaken, carries } }: { client: ClientView }) => (
  <section class={`actor client ${state}${isMistaken ? " mistaken" : ""}`} aria-label={`Client ${name}`}>
    <header>
      <b>{name}</b>
      <span class="state">{STATES[state]}</span>
      <span class="quiet carries">{carries.join(", ")}</span>
    </header>
    <dl>
      <dt>Believes</dt>
      <dd>
        {believes} {isMistaken && <b class="wrong">✗ wrong</b>}
      </dd>
      <dt>True</dt>
      <dd>{truth}</dd>
    </dl>
  </section>
);

const Key = ({ entry, ttlMs }: { entry: KeyView; ttlMs: number }) => (
  <div class="entry" title={`${entry.name} = ${entry.value}`}>
    <code>
      {entry.name} <span class="value">= {entry.value}</span>
    </code>
    {(entry.owners || entry.leftMs !== null) && (
      <>
        <span class="left">
          <b>{entry.owners && `${entry.owners}'s key`}</b> <span class="quiet">{leftWords(entry)}</span>
        </span>
        <span class={entry.leftMs === null ? "drain endless" : "drain"}>
          <span style={{ width: `${Math.min(100, (100 * (entry.leftMs ?? ttlMs)) / ttlMs)}%` }} />
        </span>
      </>
    )}
  </div>
);

const Server = ({ server: { name, keys, troubles }, ttlMs }: { server: ServerView; ttlMs: number }) => (
  <section class="actor server" aria-label={name}>
    <b>{name === "server" ? "Redis" : name}</b>
    {keys.map((entry) => (
      <Key key={entry.name} entry={entry} ttlMs={ttlMs} />
    ))}
    {keys.length === 0 && <span class="quiet">no keys</span>}
    {troubles.length > 0 && <span class="trouble">↯ {troubles.join(", ")}</span>}
  </section>
);

const Stock = ({ stock: { left, sales, lost, highestToken } }: { stock: StockView }) => (
  <section class={lost > 0 ? "actor stock mistaken" : "actor stock"} aria-label="Stock">
    <b>Stock</b>
    <span class="amount">{left}</span>
    <span class="quiet">
      {sales} sold{highestToken && `, token ≥ ${highestToken}`}
    </span>
    {lost > 0 && <b class="wrong">✗ {count(lost, "sale")} lost</b>}
  </section>
);

/** The middle of one of several equal columns. */
const middle = (index: number, all: number): string => `${(100 * (index + 0.5)) / all}%`;

interface Props {
  recording: Recording;
  time: number;
  clients: { client: ClientView; wires: TrafficView[] }[];
}

/** The system at one moment: clients above, servers and the stock below, and what passes between them. */
export function Stage({ recording, time, clients }: Props) {
  const servers = serversAt(recording, time);
  return (
    <div class={servers.length > 2 ? "stage many" : "stage"}>
      <div class="row">
        {clients.map(({ client }) => (
          <Client key={client.name} client={client} />
        ))}
      </div>
      <div class="row wires">
        <svg aria-hidden="true">
          {clients.flatMap(({ client, wires }, index) =>
            wires.map(({ to, state }) => (
              <line
                key={`${client.name} ${to}`}
                class={state}
                x1={middle(index, clients.length)}
                x2={middle(to === "stock" ? servers.length : to, servers.length + 1)}
                y1="30%"
                y2="100%"
              />
            )),
          )}
        </svg>
        {clients.map(({ client, wires }) => {
          const latest = wires.filter((wire) => wire.time === wires.at(-1)?.time);
          const words = new Set(latest.map((wire) => ARROWS[wire.state] + wire.words));
          return <div key={client.name}>{words.size > 0 && <code>{[...words].reverse().join(" · ")}</code>}</div>;
        })}
      </div>
      <div class="row">
        {servers.map((server) => (
          <Server key={server.name} server={server} ttlMs={recording.trial.ttlMs} />
        ))}
        <Stock stock={stockAt(recording, time)} />
      </div>
    </div>
  );
}
