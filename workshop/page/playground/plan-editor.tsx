import { useState } from "preact/hooks";
import { LASTING_ERRORS_OF } from "../../../lab/model/deployment.js";
import type { FaultKind } from "../../../lab/model/fault-kinds.js";
import type { Fault } from "../../../lab/model/faults.js";
import { clientName, type Plan, type Task } from "../../../lab/model/plan.js";
import { after, at, client as clientWith } from "../../../lab/model/verbs.js";
import { LIMITS } from "../../protocol.js";
import { freshFaults, nodeChoices, nodesWords, type RedisFaultKind, triggersFor, triggerWords } from "./faults.js";
import { Picker, Slider, Toggle } from "./fields.js";

/** Where the sliders end. A plan from elsewhere may go further. */
const LONGEST_MS = 6000;
const SHORTEST_TTL_MS = 300;

interface FaultProps {
  fault: Fault;
  clients: string[];
  nodes: number;
  onChange(fault: Fault): void;
  onRemove(): void;
}

function FaultEditor({ fault, clients, nodes, onChange, onRemove }: FaultProps) {
  const edit = (fields: object): void => onChange({ ...fault, ...fields });
  const slider = (label: string, field: string, ms: number, min = 50) => (
    <Slider label={label} ms={ms} min={min} max={LONGEST_MS} onChange={(value) => edit({ [field]: value })} />
  );
  const hitsServers = !("client" in fault) || ["delay", "partition", "reset", "error-reply"].includes(fault.kind);
  const aimed = "nodes" in fault ? fault.nodes : undefined;
  return (
    <fieldset class="fault" aria-label={fault.kind}>
      <header>
        <b>↯ {fault.kind}</b>
        <button type="button" aria-label={`Remove the ${fault.kind}`} onClick={onRemove}>
          Remove
        </button>
      </header>
      {"client" in fault && (
        <Picker label="Of" value={fault.client} options={clients} onChange={(client) => edit({ client })} />
      )}
      {fault.kind === "delay" && (
        <Picker
          label="Holds"
          value={fault.direction}
          options={["requests", "replies"]}
          onChange={(direction) => edit({ direction })}
        />
      )}
      {fault.kind === "server-error" && (
        <Picker
          label="Error"
          value={fault.error}
          options={LASTING_ERRORS_OF.standalone}
          onChange={(error) => edit({ error })}
        />
      )}
      {hitsServers && (nodes > 1 || aimed) && (
        <Picker
          label="Servers"
          value={aimed}
          options={nodeChoices(clients[0] ?? "", nodes)}
          wordsFor={nodesWords}
          onChange={(chosen) => edit({ nodes: chosen })}
        />
      )}
      <Picker
        label="When"
        value={fault.when}
        options={triggersFor(clients)}
        wordsFor={triggerWords}
        onChange={(when) => edit({ when })}
      />
      {"ms" in fault && slider("Lag", "ms", fault.ms)}
      {"forMs" in fault && fault.forMs !== undefined && slider("Lasts", "forMs", fault.forMs)}
      {"byMs" in fault && slider("By", "byMs", fault.byMs, -LONGEST_MS)}
    </fieldset>
  );
}

interface Props {
  plan: Plan;
  /** The most servers that a lock on show has. */
  nodes: number;
  onChange(plan: Plan): void;
}

export function PlanEditor({ plan, nodes, onChange }: Props) {
  const [kind, setKind] = useState<RedisFaultKind>("pause");
  const clients = plan.clients.map(({ name }) => name);
  const [first = ""] = clients;
  const fresh = freshFaults(first, plan.ttlMs);
  const edit = (fields: Partial<Plan>): void => onChange({ ...plan, ...fields });
  const editTasks = (change: (task: Task) => Task) =>
    plan.clients.map((client) => ({ ...client, tasks: client.tasks.map(change) }));

  const setFaults = (faults: Fault[]): void => {
    const has = (wanted: FaultKind): boolean => faults.some((fault) => fault.kind === wanted);
    // A client that waited for a removed fault would come only when all else is over.
    const freed = (task: Task): Task =>
      task.start?.on === "fault" && !has(task.start.kind)
        ? { ...task, start: after(first, "enter", { orAtMs: plan.ttlMs }) }
        : task;
    edit({ faults, clients: editTasks(freed), replicas: has("failover") || has("replication-lag") || plan.replicas });
  };
  // The clients' patience keeps its share of the TTL. Their work and the faults keep their lengths.
  const setTtl = (ttlMs: number): void => {
    const scaled = (ms: number): number => Math.round((ms * ttlMs) / plan.ttlMs);
    const patient = (task: Task): Task => ({ ...task, persistMs: task.persistMs && scaled(task.persistMs) });
    edit({ ttlMs, waitMs: scaled(plan.waitMs), clients: editTasks(patient) });
  };
  const addClient = (): void => {
    const name = Array.from({ length: clients.length + 1 }, (_, index) => clientName(index)).find(
      (free) => !clients.includes(free),
    );
    if (name)
      edit({ clients: [...plan.clients, clientWith(name, { holdMs: 100, start: at(100), persistMs: plan.waitMs })] });
  };

  return (
    <>
      <Slider
        label="TTL"
        ms={plan.ttlMs}
        min={Math.max(LIMITS.minTtlMs, SHORTEST_TTL_MS)}
        max={Math.min(LIMITS.maxTtlMs, LONGEST_MS)}
        onChange={setTtl}
      />
      {plan.clients.flatMap(({ name, tasks }) =>
        tasks.map((task, index) => (
          <Slider
            key={`${name} ${index}`}
            label={`${name} works`}
            ms={task.holdMs}
            min={0}
            max={LONGEST_MS}
            onChange={(holdMs) =>
              edit({ clients: editTasks((other) => (other === task ? { ...task, holdMs } : other)) })
            }
          />
        )),
      )}
      {plan.faults.map((fault, index) => (
        <FaultEditor
          key={index}
          fault={fault}
          clients={clients}
          nodes={nodes}
          onChange={(changed) => setFaults(plan.faults.with(index, changed))}
          onRemove={() => setFaults(plan.faults.toSpliced(index, 1))}
        />
      ))}
      <div class="adder">
        <Picker label="Fault" value={kind} options={Object.keys(fresh) as RedisFaultKind[]} onChange={setKind} />
        <button
          type="button"
          disabled={plan.faults.length >= LIMITS.faults}
          onClick={() => setFaults([...plan.faults, { kind, ...fresh[kind] } as Fault])}
        >
          Add fault
        </button>
      </div>
      <Toggle
        label="The stock checks its version"
        isOn={plan.guard === "version"}
        onChange={(isOn) => edit({ guard: isOn ? "version" : undefined })}
      />
      <Toggle
        label="Work stops when isValid() is false"
        isOn={plan.heed === true}
        onChange={(heed) => edit({ heed })}
      />
      <button type="button" disabled={clients.length >= LIMITS.clients} onClick={addClient}>
        Add a client
      </button>
    </>
  );
}
