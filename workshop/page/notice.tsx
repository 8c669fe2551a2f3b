import type { ComponentChildren } from "preact";

export const Notice = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <div class="notice card" role="alert">
    <h2>{title}</h2>
    <p>{children}</p>
  </div>
);
