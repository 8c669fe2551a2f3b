import { useEffect, useState } from "preact/hooks";
import type { Plan } from "../../../lab/model/plan.js";
import { count } from "../../../lab/model/words.js";
import { blameWords } from "../../../reports/words.js";
import type { BreakAnswer, BreakRequest } from "../../protocol.js";
import { useAnswer } from "../api.js";
import { Picker } from "./fields.js";

interface Props {
  request: BreakRequest;
  onFound(plan: Plan): void;
}

/** Runs the lab's search on a lock, and offers each way that it found to break it. */
export function Breaker({ request, onFound }: Props) {
  const [asked, setAsked] = useState<BreakRequest & { seed: number }>();
  const { answer, error, pending } = useAnswer<BreakAnswer>(asked && "break", asked);
  const [chosen, setChosen] = useState(0);
  const found = answer?.counterexamples ?? [];
  const show = (index: number): void => {
    setChosen(index);
    const run = found[index];
    if (run) onFound(run.plan);
  };
  useEffect(() => show(0), [answer]);
  const wordsFor = (index: number): string => {
    const finding = found[index]?.findings[0];
    return finding ? `${blameWords(finding)}: ${finding.check}, ${finding.cause}` : "";
  };
  const isSearching = asked !== undefined && pending;
  const result =
    answer && `${count(found.length, "way")} to break it in ${count(answer.trials, "trial")}. ${answer.reason ?? ""}`;
  return (
    <div class="breaker">
      <button
        type="button"
        class="primary"
        onClick={() => isSearching || setAsked({ ...request, seed: (asked?.seed ?? 41) + 1 })}
      >
        Break it for me
      </button>
      <span class="quiet" role="status">
        {isSearching ? "Searching…" : (error ?? result)}
      </span>
      {found.length > 0 && (
        <Picker label="Found" value={chosen} options={[...found.keys()]} wordsFor={wordsFor} onChange={show} />
      )}
    </div>
  );
}
