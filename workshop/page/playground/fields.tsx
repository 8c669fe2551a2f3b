import { useId } from "preact/hooks";
import { duration } from "../../../lab/model/words.js";

interface SliderProps {
  label: string;
  ms: number;
  min: number;
  max: number;
  onChange(ms: number): void;
}

export function Slider({ label, ms, min, max, onChange }: SliderProps) {
  const id = useId();
  return (
    <div class="field slider">
      <label for={id}>{label}</label>
      <input
        id={id}
        type="range"
        min={min}
        max={Math.max(max, ms)}
        step={50}
        value={ms}
        aria-valuetext={duration(ms)}
        onInput={({ currentTarget }) => onChange(currentTarget.valueAsNumber)}
      />
      <span>{duration(ms)}</span>
    </div>
  );
}

interface PickerProps<Value> {
  label: string;
  value: Value;
  options: readonly Value[];
  wordsFor?(value: Value): string;
  onChange(value: Value): void;
}

/** Options are told apart by their words. A value that is not among them is offered too. */
export function Picker<Value>({ label, value, options, wordsFor = String, onChange }: PickerProps<Value>) {
  const id = useId();
  const all = options.some((option) => wordsFor(option) === wordsFor(value)) ? options : [value, ...options];
  const pick = (index: number): void => onChange(all[index] as Value);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} value={wordsFor(value)} onChange={({ currentTarget }) => pick(currentTarget.selectedIndex)}>
        {all.map(wordsFor).map((words) => (
          <option key={words} value={words}>
            {words}
          </option>
        ))}
      </select>
    </div>
  );
}

export const Toggle = ({ label, isOn, onChange }: { label: string; isOn: boolean; onChange(isOn: boolean): void }) => (
  <label class="toggle">
    <input type="checkbox" checked={isOn} onChange={({ currentTarget }) => onChange(currentTarget.checked)} /> {label}
  </label>
);
