import { useEffect, useState } from "preact/hooks";
import type { ExerciseState } from "../../protocol.js";

/** Each exercise's state by its id, as the server tells it. The browser reconnects by itself. */
export function useGrades() {
  const [states, setStates] = useState<Record<string, ExerciseState>>({});
  const [isCutOff, setCutOff] = useState(false);
  useEffect(() => {
    const events = new EventSource("api/events");
    events.onopen = () => setCutOff(false);
    events.onerror = () => setCutOff(true);
    events.onmessage = ({ data }) => {
      const state: ExerciseState = JSON.parse(data);
      setStates((known) => ({ ...known, [state.id]: state }));
    };
    return () => events.close();
  }, []);
  return { states, isCutOff };
}
