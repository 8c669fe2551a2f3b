import { atWords } from "../../timeline/labels.js";
import type { Message } from "../../timeline/model.js";
import { CallSite } from "./code.js";
import { LongTable } from "./long-table.js";
import { repeatWords } from "./timeline/lane.js";

const hasSites = (messages: readonly Message[]): boolean => messages.some(({ source }) => source);

export const Commands = ({ messages }: { messages: readonly Message[] }) => (
  <LongTable class="commands" label="Commands sent">
    <thead>
      <tr>
        {["Time", "From → to", "Command", "Reply", "Effect", ...(hasSites(messages) ? ["Sent from"] : [])].map(
          (heading) => (
            <th key={heading}>{heading}</th>
          ),
        )}
      </tr>
    </thead>
    <tbody>
      {messages.map((message, index) => (
        <tr key={index} class={message.changed ? undefined : "quiet"}>
          <td>{atWords(message.time)}</td>
          <td>
            {message.client} → {message.server}
          </td>
          <td>
            <code>{message.command}</code>
          </td>
          <td>
            <code>{message.reply}</code>
          </td>
          <td>{message.changed ? "changed a key" : repeatWords(message) || "none"}</td>
          {hasSites(messages) && <td>{message.source && <CallSite source={message.source} />}</td>}
        </tr>
      ))}
    </tbody>
  </LongTable>
);
