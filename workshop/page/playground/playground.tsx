import { useEffect, useState } from "preact/hooks";
import type { Plan } from "../../../lab/model/plan.js";
import type { Catalogue, Run, RunAnswer } from "../../protocol.js";
import { type Asked, useAnswer } from "../api.js";
import { Notice } from "../notice.js";
import { Player, RunTimeline } from "../player/player.js";
import { SavePlan } from "../save-plan.js";
import { Verdict } from "../verdict.js";
import { addressOf, type PlaygroundSetup, readAddress } from "./address.js";
import { Breaker } from "./breaker.js";
import { Picker } from "./fields.js";
import { PlanEditor } from "./plan-editor.js";

/** Browsers refuse an address that changes as often as a dragged slider does. */
const ADDRESS_DELAY_MS = 200;

const runIn = ({ answer }: Asked<RunAnswer>): Run | undefined => (answer && "plan" in answer ? answer : undefined);

function Outcome({ asked }: { asked: Asked<RunAnswer> }) {
  const { answer, error } = asked;
  if (error) return <Notice title="This plan cannot be run">{error}</Notice>;
  if (!answer) return <p class="quiet">Running the lock…</p>;
  if ("notApplicable" in answer)
    return <Notice title="This does not apply to this lock">{answer.notApplicable}</Notice>;
  return <Verdict run={answer} />;
}

export function Playground({ catalogue, query }: { catalogue: Catalogue; query: string }) {
  const [{ setup, damage }, setState] = useState(() => readAddress(query, catalogue));
  const [followsRival, setFollowsRival] = useState(false);
  const { versus, ...request } = setup;
  const { lock } = setup;
  const own = useAnswer<RunAnswer>("run", request);
  const plan = "plan" in setup ? setup.plan : runIn(own)?.plan;
  const rival = useAnswer<RunAnswer>(versus && plan && "run", { lock: versus, plan });

  useEffect(() => {
    if (damage) return;
    const timer = setTimeout(() => {
      if (location.hash.startsWith("#/playground")) history.replaceState(null, "", addressOf(setup));
    }, ADDRESS_DELAY_MS);
    return () => clearTimeout(timer);
  }, [setup, damage]);

  const change = (next: PlaygroundSetup): void => setState({ setup: next });
  const setPlan = (next: Plan): void => change({ lock, versus, plan: next });
  const names = catalogue.locks.map(({ name }) => name);
  const onShow = catalogue.locks.filter(({ name }) => name === lock || name === versus);
  const followed = runIn(versus && followsRival ? rival : own);
  const followedLock = catalogue.locks.find(({ name }) => name === followed?.lock);

  return (
    <div class="columns">
      <div class="panel editor">
        <h1>Playground</h1>
        <Picker label="Lock" value={lock} options={names} onChange={(name) => change({ ...setup, lock: name })} />
        <Picker
          label="Beside"
          value={versus}
          options={[undefined, ...names]}
          wordsFor={(name) => name ?? "no second lock"}
          onChange={(name) => change({ ...setup, versus: name })}
        />
        <Picker
          label="Plan"
          value={"scenario" in setup ? setup.scenario : undefined}
          options={catalogue.scenarios.map(({ name }) => name)}
          wordsFor={(name) => name ?? "your own"}
          onChange={(scenario) => scenario && change({ lock, versus, scenario })}
        />
        <Breaker key={lock} request={{ lock, ttlMs: plan?.ttlMs, guard: plan?.guard }} onFound={setPlan} />
        {plan && <PlanEditor plan={plan} nodes={Math.max(...onShow.map(({ nodes }) => nodes))} onChange={setPlan} />}
        {followed && <SavePlan run={followed} />}
      </div>
      <div class="results" aria-busy={own.pending || rival.pending}>
        {damage && <Notice title="This link is damaged, so the playground starts afresh">{damage}</Notice>}
        {versus ? (
          <div class="pair">
            {[own, rival].map((asked, index) => {
              const run = runIn(asked);
              const isRival = index === 1;
              return (
                <section key={index} aria-label={isRival ? "Second lock" : "First lock"}>
                  <header>
                    <h2>{isRival ? versus : lock}</h2>
                    <button
                      type="button"
                      aria-pressed={isRival === followsRival}
                      onClick={() => setFollowsRival(isRival)}
                    >
                      Show in the player
                    </button>
                  </header>
                  <Outcome asked={asked} />
                  {run && <RunTimeline run={run} />}
                </section>
              );
            })}
          </div>
        ) : (
          <Outcome asked={own} />
        )}
        {followed && followedLock && <Player run={followed} source={followedLock.source} opens="climax" />}
      </div>
    </div>
  );
}
